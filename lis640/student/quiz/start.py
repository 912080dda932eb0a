"""Starts a quiz, from the command line or from Python."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from lis640.render.images import image_names, read_image
from lis640.render.questions import question_texts
from lis640.storage.files import data_folder
from lis640.student.kits import BANK_FILE, has_course, installed_kits
from lis640.student.quiz import planning
from lis640.student.quiz.bank import decode_bank
from lis640.student.quiz.history import History
from lis640.student.quiz.session import Screen, show_solved, take
from lis640_grader.errors import InputError
from lis640_grader.marking import Mark
from lis640_grader.questions import Question, QuestionSource, select

USUAL_COUNT = 10


def start_quiz(
    names: Sequence[str],
    count: int | None,
    seed: int | None,
    files: Sequence[Path],
    solutions: bool,
) -> None:
    """With no topics or files, it reviews what is due."""
    screen, history, rng, now = _screen(), own_history(), Random(seed), datetime.now(UTC)
    known = offered_questions(files)
    names = names or [file.stem for file in files]
    sources: Sequence[QuestionSource]
    if names:
        records = {} if seed is not None or solutions else history.records()
        sources = planning.by_need(select(known, names), records, now, rng)
        count = count or (len(sources) if solutions else USUAL_COUNT)
    else:
        sources = planning.due(known, history.records(), now)
        count = min(count or len(sources), len(sources))
    if not sources:
        topics = ", ".join(dict.fromkeys(source.topic for source in known))
        screen.note(f"Nothing is due for review. Name a topic to practise: {topics}.")
    elif solutions:
        show_solved(_illustrated(planning.questions(sources, rng), files, screen), count, screen)
    else:

        def save(question: Question, mark: Mark, hinted: bool) -> None:
            history.add(question, mark, hinted, datetime.now(UTC))

        take(_illustrated(planning.questions(sources, rng), files, screen), count, screen, save)


def own_history() -> History:
    return History(data_folder() / "quiz-history.sqlite")


def own_progress(files: Sequence[Path] = ()) -> list[planning.TopicProgress]:
    sources = offered_questions(files)
    return planning.progress(sources, own_history().records(), datetime.now(UTC))


def _illustrated(
    questions: Iterable[Question], files: Sequence[Path], screen: Screen
) -> Iterator[Question]:
    """Gives the screen each one's images, from beside the file that is its topic."""
    folders = {path.stem: path.parent for path in files}
    for question in questions:
        names = image_names(question_texts(question))
        try:
            screen.images = tuple(read_image(folders.get(question.topic, Path()), n) for n in names)
        except InputError as error:
            raise InputError(f"In the question {question.template}: {error}") from error
        yield question


def _screen() -> Screen:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        from lis640.student.quiz.notebook import NotebookScreen

        return NotebookScreen()
    from lis640.student.quiz.terminal import TerminalScreen

    return TerminalScreen()


def offered_questions(files: Iterable[Path] = ()) -> list[QuestionSource]:
    """The course's templates or, in a student kit, its bank."""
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
