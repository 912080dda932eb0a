"""Grades one submission, from its path to its result."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from lis640.storage.folders import cache_folder, data_folder
from lis640.student.kits import PREFIX
from lis640.student.sandbox import may_run_unconfined
from lis640_grader.errors import InputError
from lis640_grader.result import SubmissionResult
from lis640_grader.sandbox import Sandbox

if TYPE_CHECKING:  # A student kit has no assignments.
    from lis640.assessment.source import Assignment
    from lis640.student.scheme import Scheme
    from lis640_grader.reading import Submission

WORKER = "lis640_grader.worker"


@dataclass(frozen=True)
class Graded:
    result: SubmissionResult
    basis: str  # which list of exercises was used


@dataclass(frozen=True)
class _Hardware:
    gpu: bool = False


def asks_for_gpu(assignment: Path | None) -> bool:
    """Reads this one key, because the sandbox starts before the rest is read."""
    if assignment is None:
        return False
    from lis640.storage.files import read_toml

    return read_toml(assignment, _Hardware).gpu


def start_sandbox(trust: bool, gpu: bool = False) -> Sandbox:
    """Call this first: the worker imports torch while keys and submissions are being read."""
    sandbox = Sandbox(WORKER, trust=trust if gpu else may_run_unconfined(trust), gpu=gpu)
    sandbox.hide(cache_folder(), data_folder())
    return sandbox


def chosen_exercises(assignment: "Assignment", only: Sequence[str]) -> tuple[list[str], str] | None:
    """The list that the user asked for, and words for it. None leaves it to the submissions."""
    if only:
        names = list(dict.fromkeys(each for name in only for each in assignment.members(name)))
        if assignment.path:
            names = [name for name in names if name in {*assignment.names, *assignment.questions}]
            if not names:
                raise InputError(f"--only names no exercise of {assignment.path}.")
        return names, "the exercises named by --only"
    if assignment.path:
        return [
            *assignment.names,
            *assignment.questions,
        ], f"the exercises of {assignment.file.title}"
    return None


def handout_advice(submission: "Submission") -> list[str]:
    """For work that is graded on what it defines, although it was handed out with a kit."""
    code = "\n".join(cell.text for file in submission.files for cell in file.cells)
    if f"{PREFIX}exam_" in code and "# Paper " in code:
        return ["This is an exam paper, so its questions are left out. Use `lis640 exam grade`."]
    lacking = "its points, its questions and the instructor's own exercises are left out"
    return [f"This is released homework. Without --assignment, {lacking}."] * (PREFIX in code)


def grade_submission(
    path: Path, assignment: "Assignment", only: Sequence[str], seed: int | None, sandbox: Sandbox
) -> Graded:
    from lis640_grader.reading import read_submission

    def scheme_for(names: Sequence[str], called: Sequence[str]) -> "Scheme":
        return assignment.scheme(names, seed, called)

    known, chosen = assignment.course.listings, chosen_exercises(assignment, only)
    sandbox.hide(path, *assignment.private_paths)
    return grade_chosen(read_submission(path, known), known, chosen, scheme_for, sandbox)


def grade_chosen(
    submission: "Submission",
    known: Collection[str],
    chosen: tuple[list[str], str] | None,
    scheme_for: Callable[[Sequence[str], Sequence[str]], "Scheme"],
    sandbox: Sandbox,
) -> Graded:
    """`scheme_for` takes the names to grade, and the exercises that their code calls."""
    from lis640_grader.reading import Code

    code = Code(submission)
    defined = {name: found for name in known if (found := code.find(name))}
    names, basis = chosen or ([*defined], "the exercises it defines")
    called = [other for name in names if name in defined for other in defined[name].reaches]
    scheme = scheme_for(names, [name for name in called if name in known])
    advice = [] if chosen else handout_advice(submission)
    submission = replace(submission, notes=(*submission.notes, *code.notes, *advice))
    sandbox.prepare(scheme.grader.plans())
    return Graded(scheme.grade(submission, sandbox.lane()), basis)
