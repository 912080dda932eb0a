"""What an assignment's lists stood for at release, so that students are graded on what they got."""

from pathlib import Path

import msgspec
from msgspec import Struct

from lis640_grader.errors import InputError, refuse_newer
from lis640_grader.questions import Question

FORMAT = 1


class _Versioned(Struct, frozen=True):
    format: int = FORMAT


class Frozen(_Versioned, frozen=True):
    """Each part holds only while the assignment's own list is the one that it was made from."""

    listed_exercises: list[str] | None = None
    exercises: list[str] = []
    listed_questions: list[str] | None = None
    questions: dict[str, Question] = {}


def frozen_file(assignment: Path) -> Path:
    return assignment.with_suffix(".released.json")


def read_frozen(assignment: Path) -> Frozen:
    path = frozen_file(assignment)
    try:
        data = path.read_bytes()
        refuse_newer(path, msgspec.json.decode(data, type=_Versioned).format, FORMAT)
        return msgspec.json.decode(data, type=Frozen)
    except FileNotFoundError:
        return Frozen()
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"{path} cannot be read: {error}. Restore it from a copy.") from error


def encode_frozen(frozen: Frozen) -> bytes:
    return msgspec.json.format(msgspec.json.encode(frozen)) + b"\n"
