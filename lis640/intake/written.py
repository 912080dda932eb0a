"""Reads what stands under a notebook's written tasks: text cells, code cells and their plots."""

import base64
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from lis640.assessment.written import read_label
from lis640.gradebook.receipts import ELSEWHERE, Attachment, Response
from lis640.student.answers import answers_in

MAX_IMAGES = 50  # under one task
_SUFFIXES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/svg+xml": "svg"}
_COMMENT = re.compile(r"#(?!\s*Paper ) *(.+)")

Bundle = dict[str, Any]  # one picture or output, by media type


class _Output(Struct):
    data: Bundle = {}


class _Cell(Struct):
    cell_type: str = "code"
    source: str | list[str] | None = None
    outputs: list[_Output] | None = None
    attachments: dict[str, Bundle] | None = None

    @property
    def images(self) -> Iterator[tuple[str, bytes]]:
        """Each with its suffix."""
        bundles = [*(out.data for out in self.outputs or ()), *(self.attachments or {}).values()]
        for bundle in bundles:
            for kind in [kind for kind in _SUFFIXES if kind in bundle][:1]:
                with suppress(TypeError, ValueError):
                    text, is_svg = "".join(bundle[kind]), kind.endswith("xml")
                    is_text = is_svg and "<" in text
                    yield _SUFFIXES[kind], text.encode() if is_text else base64.b64decode(text)


def written_responses(notebook: bytes, keep: Callable[[bytes], str]) -> dict[str, Response]:
    """By task, without what its answer cell says. `keep` files an image, and gives its digest."""
    try:
        cells = msgspec.convert(json.loads(notebook)["cells"], list[_Cell])
    except (ValueError, msgspec.ValidationError):
        return {}
    texts: dict[str, list[str]] = {}
    images: dict[str, list[tuple[str, bytes]]] = {}
    for task, text, cell in _under_tasks(cells):
        texts.setdefault(task, []).append(text.encode(errors="replace").decode())
        images.setdefault(task, []).extend(cell.images)
    found = {
        task: Response(
            "\n\n".join(filter(None, texts[task])),
            tuple(
                Attachment(f"figure-{number}.{suffix}", keep(image))
                for number, (suffix, image) in enumerate(images[task][:MAX_IMAGES], 1)
            ),
        )
        for task in texts
    }
    return {task: response for task, response in found.items() if response != Response()}


def _under_tasks(cells: list[_Cell]) -> Iterator[tuple[str, str, _Cell]]:
    """Each cell from a task's prompt, or its answer cell, down to the handout's next text.

    The student's prose and plots elsewhere come under ELSEWHERE.
    """
    task = ELSEWHERE
    for cell in cells:
        text = "".join(cell.source or "").replace("\r\n", "\n").strip()
        if cell.cell_type != "code":
            task, text = read_label(text) or (task, text)
        elif answered := list(answers_in(text)):
            task, typed = answered[-1]
            text = "\n".join(_COMMENT.findall(text.replace(typed.text, "")))
        elif task == ELSEWHERE and "lis640.show(" in text:
            continue
        else:
            text = f"```python\n{text}\n```" if text and task != ELSEWHERE else ""
        yield task, text, cell
