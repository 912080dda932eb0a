"""`lis640.quiz`: practice questions, started from Python."""

from collections.abc import Sequence
from pathlib import Path

from lis640.student.notebook import session
from lis640.student.notebook.display import without_traceback
from lis640.student.quiz.start import start_quiz
from lis640_grader.errors import InputError


def quiz(
    *names: str,
    count: int | None = None,
    seed: int | None = None,
    files: Sequence[str | Path] = (),
    solutions: bool = False,
) -> None:
    """Asks practice questions on these topics, or with none, reviews what is due.

    A `seed` makes the questions the same for everyone. `files` hold an instructor's own
    templates. With `solutions`, the questions are shown solved instead of being asked.
    """
    with without_traceback():
        if session.is_exam():
            raise InputError("There are no practice questions in an exam's notebook.")
        if not all(isinstance(name, str) for name in names):
            raise InputError(
                "Give each topic in quotes, and the number of questions with count=, as in "
                'lis640.quiz("activations", count=5).'
            )
        if count is not None and not (isinstance(count, int) and count > 0):
            raise InputError(f"count must be a whole number from 1 up, not {count!r}.")
        if not isinstance(seed, int | str | None):
            raise InputError(f"seed must be a whole number, not {seed!r}.")
        paths = [Path(file) for file in ([files] if isinstance(files, str | Path) else files)]
        start_quiz(names, count, seed, paths, solutions)
