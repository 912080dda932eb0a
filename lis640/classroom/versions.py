"""An exercise's version, which changes whenever grading the same code again could differ."""

import functools
import hashlib
import inspect
from pathlib import Path

import msgspec

import lis640_grader
from lis640.classroom.records import Item
from lis640.homework.answers import Asked
from lis640.homework.scheme import Scheme


def items_of(scheme: Scheme) -> tuple[Item, ...]:
    keys = {key.name: key for key in scheme.keys}
    questions = {asked.name: asked for asked in scheme.questions}
    own = {name: key.version for name, key in keys.items()}

    def version(name: str) -> str:
        if name in questions:
            return _digest(judging_code(), msgspec.json.encode(questions[name]).decode())
        key = keys[name]
        leaned_on = {name, *key.plan.needs, *([key.gradient.forward] if key.gradient else [])}
        versions = [own[other] for other in sorted(leaned_on) if other in own]
        return _digest(judging_code(), repr(scheme.limits), *versions)

    return tuple(Item(name, points, version(name)) for name, points in scheme.points.items())


@functools.cache
def judging_code() -> str:
    """A digest of our own code that reads, runs and judges."""
    files = [
        *sorted(Path(lis640_grader.__file__).parent.rglob("*.py")),
        *(Path(inspect.getfile(ours)) for ours in (Scheme, Asked)),
    ]
    return _digest(*(file.read_text(encoding="utf-8") for file in files))


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
