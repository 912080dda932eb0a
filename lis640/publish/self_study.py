"""Writes one notebook or script, for use with the full package."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lis640.assessment.source import Assignment
from lis640.publish.notebooks import Homework, topic_title
from lis640.publish.setup_cell import setup_cell
from lis640.render.cells import ipynb_bytes, script_bytes
from lis640.storage.files import write_atomically
from lis640_grader.errors import InputError

_WRITERS = {".ipynb": ipynb_bytes, ".py": script_bytes}


def write_notebook(targets: Sequence[str], out: Path, solved: bool, force: bool) -> Homework:
    """Targets are topics and exercises, or one assignment's file."""
    if out.suffix.lower() not in _WRITERS:
        raise InputError(f"{out} must end in .ipynb or .py.")
    homework = _homework(targets)
    path = homework.assignment.path
    beside = Path(os.path.relpath(path, out.parent)).as_posix() if path else ""
    cells = homework.cells(setup_cell(None, assignment=beside), solved)
    content = _WRITERS[out.suffix.lower()](cells)
    if out.is_file() and out.stat().st_size and not force and out.read_bytes() != content:
        raise InputError(f"{out} exists, and may hold work. Choose another name, or pass --force.")
    with suppress(OSError):  # Writing then says what is wrong.
        out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, content)
    return homework


def _homework(targets: Sequence[str]) -> Homework:
    if not any(target.lower().endswith(".toml") for target in targets):
        assignment = Assignment()
        names = assignment.course.select(" ".join(targets).replace(",", " ").split())
        topics = dict.fromkeys(assignment.course.listings[name].topic for name in names)
        if not names:
            raise InputError("Name a topic or an exercise. `lis640 list` shows them.")
        return Homework(assignment, ", ".join(map(topic_title, topics)), names, {})
    if len(targets) > 1:
        raise InputError("Give either one assignment file, or topics and exercises.")
    assignment = Assignment(Path(targets[0]))
    return Homework(assignment, assignment.file.title, assignment.names, assignment.questions)
