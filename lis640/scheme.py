"""A marking scheme: all that grading a submission takes, as data that can be sent or saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from lis640_grader.grading import Grader
from lis640_grader.key import Key
from lis640_grader.reading import Submission
from lis640_grader.result import SubmissionResult
from lis640_grader.sandbox import Lane, Limits


@dataclass(frozen=True)
class Scheme:
    names: tuple[str, ...]
    keys: tuple[Key, ...]  # also of exercises that are not graded, but may be to blame
    limits: Limits

    @cached_property
    def grader(self) -> Grader:
        return Grader(self.keys, self.limits)

    def grade(
        self, submission: Submission, lane: Lane, names: Sequence[str] | None = None
    ) -> SubmissionResult:
        """The lane's sandbox must have been prepared with `grader.plans()`."""
        return self.grader.grade(submission, self.names if names is None else names, lane)
