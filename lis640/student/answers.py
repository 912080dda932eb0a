"""Answer cells: read as text from a saved file, never executed, and marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lis640_grader.questions.model import Form, Misconception, Question
from lis640_grader.reading import SourceFile, Submission
from lis640_grader.reading.answers import SPARE
from lis640_grader.reading.exports import cells_of
from lis640_grader.reading.flaws import in_text_cell
from lis640_grader.reading.kinds import name_order
from lis640_grader.result import ExerciseResult

UNREADABLE = "unreadable-answer"
MAX_SHOWN = 2000
_NOTHING_WRITTEN = "Nothing is between the quotes. Text cells below this one count as well."
_CALL = re.compile(r"""^[ \t]*(?:lis640\.)?answer\(\s*(["'])([^"'\n]+)\1""", re.MULTILINE)
_ANSWER = re.compile(
    r"""\s*,\s*(?:[rR]?(?P<quote>\"\"\"|'''|"(?!"")|'(?!''))(?P<text>.*?)(?P=quote)"""
    r"""|(?P<number>-?\d+(?:\.\d+)?))\s*(?:,\s*)?\)""",
    re.DOTALL,
)


@dataclass(frozen=True)
class Typed:
    """What an answer cell holds. With a `problem`, `text` is what remains of a damaged cell."""

    text: str
    problem: str = ""
    text_cell: str = ""  # its place, if it stands in a Markdown or raw cell


def typed_answers(submission: Submission, blanks: bool = False) -> dict[str, Typed]:
    """Each question's last answer that is not blank. A backup yields to the file beside it.

    With `blanks`, a question whose cell is there but empty has an empty text.
    """
    answers: dict[str, Typed] = {}
    empty: dict[str, Typed] = {}
    for file in sorted(submission.files, key=preference):
        for cell in cells_of(file):
            for name, typed in answers_in(cell.text):
                if typed.text:
                    answers[name] = typed
                elif file.is_notebook and (beside := _beside_the_quotes(cell.text)):
                    empty[name] = Typed(beside, _between_the_quotes(name))
                elif blanks:
                    empty.setdefault(name, typed)
    return empty | _in_text_cells(submission) | answers


def _in_text_cells(submission: Submission) -> dict[str, Typed]:
    return {
        name: Typed(typed.text, in_text_cell(cell.place).note, cell.place)
        for file in sorted(submission.files, key=preference)
        for cell in file.text_cells
        for name, typed in answers_in(cell.text)
        if typed.text
    }


def answers_in(code: str) -> Iterator[tuple[str, Typed]]:
    calls = list(_CALL.finditer(code))
    for call, end in zip(calls, [*(c.start() for c in calls[1:]), len(code)], strict=False):
        if answer := _ANSWER.match(code, call.end(), end):
            yield call[2], Typed((answer["number"] or answer["text"]).strip())
        else:
            remains = code[call.start() : end].strip()[:MAX_SHOWN]
            yield call[2], Typed(remains, _between_the_quotes(call[2]))


def marked(name: str, question: Question, points: float, typed: Typed | None) -> ExerciseResult:
    from lis640_grader.marking import NEAR_MISS, mark

    if typed is None:
        return ExerciseResult(name, "missing", 0, points, message="No answer was given.")
    if typed.text_cell:
        doubt, shown = in_text_cell(typed.text_cell).doubt, typed.text[:MAX_SHOWN]
        return ExerciseResult(
            name, "error", 0, points, None, typed.problem, code=shown, doubt=doubt
        )
    shown, found = typed.text[:MAX_SHOWN], mark(question, typed.text)
    if typed.problem or found.status == "unreadable":
        message = _cannot_read(typed.problem or found.problem)
        return ExerciseResult(name, "error", 0, points, UNREADABLE, message, code=shown)
    if found.status == "correct":
        return ExerciseResult(name, "passed", points, points)
    verdict = "only partly right" if found.credit else "not right"
    known = found.misconception
    near_miss = f"\nIt is a near miss. {NEAR_MISS}" if found.near_miss else ""
    return ExerciseResult(
        name,
        "failed",
        round(found.credit * points, 4),
        points,
        known.id if known else None,
        f"Your answer, read as {found.reading}, is {verdict}."
        + (f"\n{in_message(known)}" if known else near_miss),
        code=shown,
        behaviour=found.reading,
    )


def in_message(known: Misconception) -> str:
    """Its explanation as a terminal or Gradescope can show it."""
    from lis640.render.unicode_math import plain

    return plain(known.explanation)


def reading_of(form: Form | None, typed: Typed | None) -> tuple[bool, str]:
    """Whether the answer can be read, and words for how. A written task has no form."""
    from lis640_grader.marking import Unreadable, how_to_answer, read

    if typed is None or not (typed.text or typed.problem):
        return False, f"No answer yet. {how_to_answer(form)}" if form else _NOTHING_WRITTEN
    if typed.problem:
        return False, _cannot_read(typed.problem)
    try:
        return True, f"Will be read as: {read(form, typed.text).shown if form else typed.text}"
    except Unreadable as error:
        return False, _cannot_read(error.problem)


def _beside_the_quotes(cell: str) -> str:
    """Whatever stands in a cell, other than comments, beside its only answer."""
    call, *others = _CALL.finditer(cell)
    if others or not (answer := _ANSWER.match(cell, call.end())):
        return ""
    return re.sub("#.*", "", cell[: call.start()] + cell[answer.end() :]).strip()[:MAX_SHOWN]


def _between_the_quotes(name: str) -> str:
    return f'Write it between the quotes: lis640.answer("{name}", r"""here""")'


def _cannot_read(problem: str) -> str:
    return f"This answer cannot be read, so it cannot be marked. {problem}"


def preference(file: SourceFile) -> tuple[bool, bool, int, tuple[str, ...]]:
    """Of two files with an answer, that which sorts last counts."""
    is_spare = SPARE.search(file.path.lower())
    return not is_spare, file.is_notebook, -file.path.count("/"), name_order(file.path)
