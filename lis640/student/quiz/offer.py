"""The questions on offer: the course's templates or, in a student kit, its bank."""

from collections.abc import Iterable
from pathlib import Path

from lis640.student.kits import BANK_FILE, has_course, installed_kits
from lis640.student.quiz.bank import decode_bank
from lis640_grader.errors import InputError
from lis640_grader.questions import QuestionSource


def offered_questions(files: Iterable[Path] = ()) -> list[QuestionSource]:
    if has_course():
        from lis640.course.questions import all_templates

        return list(all_templates(files).values())
    if list(files):
        raise InputError("A student kit asks ready-made questions only, and cannot use a file.")
    banks = (decode_bank((kit / BANK_FILE).read_bytes()) for kit in installed_kits())
    stocks: dict[str, QuestionSource] = {stock.name: stock for bank in banks for stock in bank}
    if not stocks:
        raise InputError("This assignment comes with no practice questions.")
    return list(stocks.values())
