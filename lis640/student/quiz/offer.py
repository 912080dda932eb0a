"""The questions on offer: the course's templates or, in a student kit, its bank."""

from collections.abc import Iterable
from pathlib import Path

from lis640.student.kits import BANK_FILE, has_course, installed_kits
from lis640.student.quiz.bank import Source, decode_bank
from lis640_grader.errors import InputError


def offered_questions(files: Iterable[Path] = ()) -> list[Source]:
    if has_course():
        from lis640.course.questions import all_templates

        return list(all_templates(files).values())
    if list(files):
        raise InputError("A student kit asks ready-made questions only, and cannot use a file.")
    banks = (decode_bank((kit / BANK_FILE).read_bytes()) for kit in installed_kits())
    stocks: dict[str, Source] = {stock.name: stock for bank in banks for stock in bank}
    if not stocks:
        raise InputError("This assignment comes with no practice questions.")
    return list(stocks.values())


def for_assignment(
    path: Path, names: tuple[str, ...], files: tuple[Path, ...]
) -> tuple[tuple[str, ...], tuple[Path, ...]]:
    """Adds the assignment's own files and, if no names are given, its topics."""
    if not has_course():
        raise InputError("A student kit knows its own assignment, and needs no file for it.")
    from lis640.assessment.source import Assignment

    assignment = Assignment(path)
    files = tuple(dict.fromkeys([*assignment.course.files, *map(Path.resolve, files)]))
    topics = {assignment.course.listings[name].topic for name in assignment.names}
    topics |= {question.topic for question in assignment.questions.values()}
    names = names or tuple(sorted(topics & {source.topic for source in offered_questions(files)}))
    if not names:
        raise InputError(f"The topics of {path} have no questions.")
    return names, files
