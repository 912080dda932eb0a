"""Labels the text cells of a handout, so that what students add under a written task is found.

A label is a comment in the cell's own text, because Colab drops a cell's metadata.
"""

import re

from lis640.storage.stored import digest

TOKEN = "lis640-cell"
_LABEL = re.compile(rf"<!-- {TOKEN}(?: (\w+))? ([0-9a-f]{{8}}) -->")
_IMAGE = re.compile(r"\]\(data:image/[\w;,+/=]*\)")  # the prompt's would crowd out the answer


def labelled(markdown: str, task: str = "") -> str:
    """With a `task`, the cell is its prompt. Any other of ours ends the response above it."""
    about = f"{task} {_fingerprint(markdown)}".strip()
    return f"{markdown.strip()}\n\n<!-- {TOKEN} {about} -->"


def read_label(markdown: str) -> tuple[str, str] | None:
    """The task, if this is its prompt, and the text, if the student has typed into it."""
    if not (label := _LABEL.search(markdown)):
        return None
    text = _LABEL.sub("", markdown).strip()
    typed = "" if _fingerprint(text) == label[2] else _IMAGE.sub("]()", text)
    return label[1] or "", typed


def _fingerprint(markdown: str) -> str:
    return digest("".join(markdown.split()).encode(errors="replace"))[:8]
