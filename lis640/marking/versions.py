"""An item's version, which changes whenever grading the same work again could differ."""

import functools
import hashlib
from pathlib import Path

import msgspec

import lis640_grader
from lis640.gradebook.records import Item
from lis640.student import answers
from lis640.student.scheme import Scheme

_GRADER = Path(lis640_grader.__file__).parent
# Authoring needs no digest: whatever it changes shows in the keys.
_NOT_JUDGING = ("audit", "authoring", "marking", "questions")


def items_of(scheme: Scheme) -> tuple[Item, ...]:
    keys = {key.name: key for key in scheme.keys}
    questions = {asked.name: asked for asked in scheme.questions}
    own = {name: key.version for name, key in keys.items()}

    def version(name: str) -> str:
        if name in questions:
            return version_of(marking_code(), questions[name])
        key = keys[name]
        leaned_on = {name, *key.plan.needs, *([key.gradient.forward] if key.gradient else [])}
        versions = [own[other] for other in sorted(leaned_on) if other in own]
        return version_of(judging_code(), scheme.limits, versions)

    return tuple(Item(name, points, version(name)) for name, points in scheme.points.items())


@functools.cache
def judging_code() -> str:
    """A digest of our own code that reads, runs and judges students' code."""
    files = sorted(_GRADER.rglob("*.py"))
    return code_digest(*(f for f in files if f.relative_to(_GRADER).parts[0] not in _NOT_JUDGING))


@functools.cache
def marking_code() -> str:
    """A digest of our own code that reads and marks typed answers."""
    files = sorted((_GRADER / "marking").rglob("*.py"))
    return code_digest(*files, _GRADER / "questions" / "model.py", Path(answers.__file__))


def code_digest(*files: Path) -> str:
    return version_of(*(file.read_text(encoding="utf-8") for file in files))


def version_of(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]
