"""A task's version, which changes whenever judging the same response again could differ."""

import ast
import functools
from collections.abc import Iterable, Sequence
from pathlib import Path

import lis640
import lis640_grader
from lis640.assessment.model import Assessment, ExerciseTask
from lis640.storage.files import cache_folder
from lis640.storage.stored import digest_of, read_cached, write_cached
from lis640_grader.key import Key

_GRADER, _APPLICATION = (Path(package.__path__[0]) for package in (lis640_grader, lis640))
# Authoring needs no digest: whatever it changes shows in the keys.
_NOT_JUDGING = ("audit", "authoring", "marking", "questions")
_READING_ANSWERS = (
    "gradebook/responses.py",
    "marking/typed.py",
    "student/answers.py",
    "student/stamps.py",
)


def versions_of(assessment: Assessment, keys: Iterable[Key]) -> dict[str, str]:
    outline, by_name = assessment.outline, {key.name: key for key in keys}
    own = {name: key.version for name, key in by_name.items()}
    shared = {} if outline.is_exam else assessment.papers[0].questions  # an exam's never change
    versions = {}
    for task in outline.tasks:
        parts: list[object]
        if isinstance(task, ExerciseTask):
            key = by_name[task.name]
            leaned_on = {
                key.name,
                *key.plan.needs,
                *([key.gradient.forward] if key.gradient else []),
            }
            parts = [judging_code(), assessment.limits, [own.get(n) for n in sorted(leaned_on)]]
        else:
            parts = [marking_code(), task.points, shared.get(task.name)]
        versions[task.name] = digest_of(assessment.seed, *parts)
    return versions


def judging_files() -> list[Path]:
    """Our own code that reads, runs and judges students' code."""
    files = sorted(_GRADER.rglob("*.py"))
    return [file for file in files if file.relative_to(_GRADER).parts[0] not in _NOT_JUDGING]


@functools.cache
def judging_code() -> str:
    return behaviour_of(judging_files())


@functools.cache
def marking_code() -> str:
    """Of our own code that reads and marks typed answers."""
    files = [*sorted((_GRADER / "marking").rglob("*.py")), _GRADER / "questions" / "model.py"]
    return behaviour_of([*files, *(_APPLICATION / name for name in _READING_ANSWERS)])


def text_of(files: Sequence[Path]) -> str:
    return digest_of([file.read_text(encoding="utf-8") for file in files])


def behaviour_of(files: Sequence[Path]) -> str:
    """A digest that no comment, docstring or layout changes. It is cached, as parsing is slow."""
    cached = cache_folder() / f"{text_of(files)}.behaviour"
    if known := read_cached(cached):
        return known.decode()
    behaviour = digest_of([ast.dump(_without_docstrings(file)) for file in files])
    write_cached(cached, behaviour.encode())
    return behaviour


def _without_docstrings(file: Path) -> ast.Module:
    module = ast.parse(file.read_bytes())
    waiting: list[ast.Module | ast.ClassDef | ast.FunctionDef] = [module]
    while waiting:
        node = waiting.pop()
        node.body = node.body[1:] if ast.get_docstring(node) is not None else node.body
        waiting += [part for part in node.body if isinstance(part, ast.ClassDef | ast.FunctionDef)]
    return module
