"""What an assignment's lists stood for at release, so that students are graded on what they got."""

import json
from pathlib import Path

import msgspec
from msgspec import Struct

from lis640.assessment.settings import SectionTable, listed
from lis640.render.images import Images
from lis640.storage.files import write_atomically
from lis640.storage.stored import json_format
from lis640_grader.errors import InputError
from lis640_grader.questions import Question

FORMAT = 2


class Frozen(Struct, frozen=True):
    """Each part is filed under the list that it was made from, so a changed list finds none."""

    exercises: dict[str, list[str]] = {}
    questions: dict[str, dict[str, Question]] = {}
    images: dict[str, Images] = {}  # as an outline has them
    format: int = FORMAT


class _Format1(Struct):
    listed_exercises: list[str]
    exercises: list[str]
    listed_questions: list[str]
    questions: dict[str, Question]


def exercises_key(table: SectionTable) -> str:
    return json.dumps(listed(table.exercises))


def questions_key(table: SectionTable, number: int) -> str:
    """Two sections that draw alike still draw different questions."""
    drawn = [listed(table.topics), table.draw, number] if table.topics else []
    return json.dumps([*listed(table.questions), *drawn])


def frozen_file(assignment: Path) -> Path:
    return assignment.with_suffix(".released.json")


def read_frozen(assignment: Path) -> Frozen:
    path = frozen_file(assignment)
    try:
        content = path.read_bytes()
        if json_format(content, path, FORMAT) > 1:
            return msgspec.json.decode(content, type=Frozen)
        old = msgspec.json.decode(content, type=_Format1)
    except FileNotFoundError:
        return Frozen()
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"{path} cannot be read: {error}. Restore it from a copy.") from error
    table = SectionTable(exercises=old.listed_exercises, questions=old.listed_questions)
    return Frozen({exercises_key(table): old.exercises}, {questions_key(table, 1): old.questions})


def write_frozen(assignment: Path, frozen: Frozen) -> None:
    content = msgspec.json.format(msgspec.json.encode(frozen)) + b"\n"
    write_atomically(frozen_file(assignment), content, mode=0o600)
