"""Scores from private keys, with feedback that is safe for someone who may submit again."""

import stat
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lis640.storage.stored import decode_stored
from lis640.student.answers import reading_of, typed_answers
from lis640.student.scheme import Scheme
from lis640_grader.errors import InputError
from lis640_grader.reading import Submission, folder_files, submission_from_files
from lis640_grader.result import ExerciseResult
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


@dataclass(frozen=True)
class Report:
    exercises: tuple[ExerciseResult, ...]
    questions: tuple[ExerciseResult, ...]  # not to be shown while answers can still be changed
    notes: tuple[str, ...]


def grade_folder(folder: Path, keys: Path, private: Sequence[Path], trust: bool = False) -> Report:
    """Closes the keys' folder and the `private` paths to all other users, the worker included."""
    hidden = [path for path in (folder, keys.parent, *private) if path.exists()]
    for path in hidden:
        path.chmod(path.stat().st_mode & ~(stat.S_IRWXG | stat.S_IRWXO))
    with Sandbox("lis640_grader.worker", trust=trust, file_permissions=True) as sandbox:
        sandbox.hide(*hidden)
        bundle = decode_stored(keys.read_bytes(), Bundle, "The bundle")
        try:
            submission = submission_from_files("The submission", folder_files(folder))
        except InputError as error:
            submission = Submission("", (), (str(error),))
        return _report(bundle, submission, sandbox)


def _report(bundle: Bundle, submission: Submission, sandbox: Sandbox) -> Report:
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
    return Report(
        tuple(_safe(private[shown.name], shown) for shown in public.exercises),
        tuple(private[asked.name] for asked in questions),
        (*public.notes, *readings),
    )


def _safe(private: ExerciseResult, public: ExerciseResult) -> ExerciseResult:
    """Of the private run, only the status and the score are told."""
    if private.status == "passed":
        return ExerciseResult(private.name, "passed", private.score, private.max_score)
    message = _ONLY_PRIVATELY if public.status == "passed" else public.message
    return replace(public, status=private.status, score=private.score, message=message)
