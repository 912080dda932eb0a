"""`lis640.check`: the grader's own feedback on a function or class, while it is being written."""

import inspect
import sys
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

from lis640.student.checking import exercises_named
from lis640.student.notebook import session
from lis640.student.notebook.display import GOOD, WAITING, say, show_results, without_traceback
from lis640.student.notebook.live_code import LiveStudent
from lis640.student.public import Public
from lis640_grader.errors import InputError
from lis640_grader.result import ExerciseResult, SubmissionResult


class Checked(SubmissionResult):
    """True if everything passed. Its feedback has been shown already."""

    @property
    def results(self) -> tuple[ExerciseResult, ...]:
        return self.exercises

    @property
    def passed(self) -> bool:
        return all(result.status == "passed" for result in self.results)

    @property
    def status(self) -> str:
        """That of the first exercise that did not pass, as `mistake` is."""
        return next((r.status for r in self.results if r.status != "passed"), "passed")

    @property
    def mistake(self) -> str | None:
        return next((r.mistake for r in self.results if r.status != "passed"), None)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<{self.status}: {self.score:g} / {self.max_score:g}>"

    def _ipython_display_(self) -> None:
        pass


def check(*answers: object) -> Checked:
    """Checks functions and classes on the public cases, and shows the grader's feedback.

    An exercise or a topic may also be given by name. With nothing, the whole assignment is checked.
    """
    caller = sys._getframe(1)
    scope = ChainMap(caller.f_locals, caller.f_globals)
    with without_traceback():
        found = [r for answer in answers for r in results_for(answer, scope)]
        checked = Checked("", tuple(found) if answers else _all_results(scope))
    show_results(checked.results)
    left = [] if answers else list(_left_to_answer())
    if len(checked.results) > 2:
        total = f"{checked.score:g} / {checked.max_score:g} on the public cases."
        is_done = checked and not left
        say(f"{total} Well done!" if is_done else total, GOOD if is_done else WAITING)
    for reminder in left:
        say(reminder, WAITING)
    return checked


def _left_to_answer() -> Iterator[str]:
    questions, written = session.unanswered()
    if questions:
        yield f"No readable answer yet, or its cell has not been run: {', '.join(questions)}."
    if written:
        yield (
            f"Nothing was run between the quotes of: {', '.join(written)}. "
            "That is fine if you wrote in text cells below."
        )


def results_of(
    public: Public, names: Sequence[str], scope: Mapping[str, Any]
) -> tuple[ExerciseResult, ...]:
    student = LiveStudent(scope)
    reached = {other for name in names if (found := student.find(name)) for other in found.reaches}
    scheme = public.scheme_for(names, sorted(reached & public.topics.keys()))
    with closing(student):
        return scheme.grader.results(student, names)


def results_for(answer: object, scope: Mapping[str, Any]) -> tuple[ExerciseResult, ...]:
    if isinstance(answer, str):
        public = session.public(answer)
        return results_of(public, exercises_named(public, answer), scope)
    if not callable(answer):
        raise InputError("Give check the function itself, without calling it: check(relu_forward).")
    own = getattr(answer, "__qualname__", "").rpartition("<locals>.")[2]
    aliases = [own, *(name for name, value in scope.items() if value is answer)]
    public = session.public(" ".join(aliases))
    known = {*public.topics, *(name.partition(".")[0] for name in public.topics)}
    name = next((alias for alias in aliases if alias in known), own)
    home = getattr(inspect.unwrap(answer), "__globals__", None) or _module_of(answer)
    return results_of(public, exercises_named(public, name), {**scope, **home, name: answer})


def _module_of(answer: object) -> dict[str, Any]:
    module = sys.modules.get(answer.__module__) if isinstance(answer, type) else None
    return vars(module) if module else {}


def _all_results(scope: Mapping[str, Any]) -> tuple[ExerciseResult, ...]:
    public, student = session.public(" ".join(scope)), LiveStudent(scope)
    names = public.assigned or [name for name in public.topics if student.find(name)]
    if not names and not public.title:
        raise InputError("No exercise is defined yet. Run the cells that hold them first.")
    return results_of(public, names, scope)
