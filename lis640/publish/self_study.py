"""Writes one notebook or script, for use with the full package."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.source import Source
from lis640.publish.notebooks import Handout, topic_title
from lis640.publish.setup_cell import setup_cell
from lis640.render.cells import ipynb_bytes, script_bytes
from lis640.storage.files import path_from, write_atomically
from lis640_grader.errors import InputError

_WRITERS = {".ipynb": ipynb_bytes, ".py": script_bytes}


def write_notebook(targets: Sequence[str], out: Path, solved: bool, force: bool) -> Handout:
    """Targets are topics and exercises, or one assignment's file."""
    if out.suffix.lower() not in _WRITERS:
        raise InputError(f"{out} must end in .ipynb or .py.")
    handout, path = _handout(targets, solved)
    beside = path_from(path, out.parent) if path else ""
    cells = handout.cells(setup_cell(None, assignment=beside))
    content = _WRITERS[out.suffix.lower()](cells)
    if out.is_file() and out.stat().st_size and not force and out.read_bytes() != content:
        raise InputError(f"{out} exists, and may hold work. Choose another name, or pass --force.")
    with suppress(OSError):  # Writing then says what is wrong.
        out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, content)
    return handout


def _handout(targets: Sequence[str], solved: bool) -> tuple[Handout, Path | None]:
    """With the assignment's file, if that is the target."""
    if not any(target.lower().endswith(".toml") for target in targets):
        source = Source()
        if not (names := source.course.select(" ".join(targets).replace(",", " ").split())):
            raise InputError("Name a topic or an exercise. `lis640 list` shows them.")
        topics = dict.fromkeys(source.course.listings[name].topic for name in names)
        outline = replace(source.narrowed(names), title=", ".join(map(topic_title, topics)))
    elif len(targets) > 1:
        raise InputError("Give either one assignment file, or topics and exercises.")
    else:
        outline = (source := Source(Path(targets[0]))).outline
    outline = source.proofread(outline, Handout(outline, source.paper, source.course).listings)
    return Handout(outline, source.paper, source.course, solved), source.path
