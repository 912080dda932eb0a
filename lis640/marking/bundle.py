"""Scores from private keys, with feedback that is safe for someone who may submit again."""

import stat
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lis640.storage.stored import decode_stored
from lis640.student.answers import reading_of, typed_answers
from lis640.student.sandbox import WORKER
from lis640.student.scheme import Scheme
from lis640_grader.errors import InputError
from lis640_grader.reading import Submission, folder_files, submission_from_files
from lis640_grader.result import ExerciseResult, SubmissionResult
from lis640_grader.sandbox import Sandbox

KEYS = "private/keys.lis640"
_ONLY_PRIVATELY = (
    "It passes the public cases, but not all of the private ones. Those are of the same kinds, "
    "with other numbers: make sure that it works for every input that its docstring allows."
)


@dataclass(frozen=True)
class Bundle:
    private: Scheme
    public: Scheme  # of the exercises alone


def grade_folder(
    folder: Path, keys: Path, private: Sequence[Path], trust: bool = False
) -> tuple[SubmissionResult, Sequence[ExerciseResult]]:
    """Gives what may be shown now, then the questions, which wait while answers can be changed.

    It closes the keys' folder and the `private` paths to all other users, the worker included.
    """
    hidden = [path for path in (folder, keys.parent, *private) if path.exists()]
    for path in hidden:
        path.chmod(path.stat().st_mode & ~(stat.S_IRWXG | stat.S_IRWXO))
    with Sandbox(WORKER, trust=trust, file_permissions=True) as sandbox:
        sandbox.hide(*hidden)
        bundle = decode_stored(keys.read_bytes(), Bundle, "The bundle")
        try:
            submission = submission_from_files("The submission", folder_files(folder))
        except InputError as error:
            submission = Submission("", (), (str(error),))
        return _report(bundle, submission, sandbox)


def _report(
    bundle: Bundle, submission: Submission, sandbox: Sandbox
) -> tuple[SubmissionResult, Sequence[ExerciseResult]]:
    # Public first: a worker can read every plan that was prepared before it was forked.
    sandbox.prepare(bundle.public.grader.plans())
    public = bundle.public.grade(submission, sandbox.lane())
    sandbox.prepare(bundle.private.grader.plans())
    private = {r.name: r for r in bundle.private.grade(submission, sandbox.lane()).exercises}
    typed, questions = typed_answers(submission), bundle.private.questions
    readings = (
        f"{asked.name}: {reading_of(asked.question.answer.form, typed.get(asked.name))[1]}"
        for asked in questions
    )
    by_hand = (
        f"{name} is marked by hand, and is not in this score." for name in bundle.private.written
    )
    exercises = tuple(_safe(private[shown.name], shown) for shown in public.exercises)
    shown = SubmissionResult("", exercises, (*public.notes, *readings, *by_hand))
    return shown, [private[asked.name] for asked in questions]


def _safe(private: ExerciseResult, public: ExerciseResult) -> ExerciseResult:
    """Of the private run, only the status and the score are told."""
    if private.status == "passed":
        return ExerciseResult(private.name, "passed", private.score, private.max_score)
    message = _ONLY_PRIVATELY if public.status == "passed" else public.message
    return replace(public, status=private.status, score=private.score, message=message)
