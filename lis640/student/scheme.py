"""A marking scheme: all that grading a submission takes, as data that can be sent or saved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from lis640.student.answers import marked, typed_answers
from lis640.student.stamps import if_same_draw, stamps_in
from lis640_grader.grading import Grader
from lis640_grader.key import Key
from lis640_grader.questions.model import Question
from lis640_grader.reading import Submission
from lis640_grader.result import ExerciseResult, SubmissionResult
from lis640_grader.sandbox import Lane, Limits

BY_HAND = "It is to be marked by hand."


@dataclass(frozen=True)
class Asked:
    name: str
    question: Question
    points: float


@dataclass(frozen=True)
class Scheme:
    names: tuple[str, ...]  # of the tasks to grade
    keys: tuple[Key, ...]  # also of exercises that are not graded, but may be to blame
    limits: Limits
    questions: tuple[Asked, ...] = ()
    written: dict[str, float] = field(default_factory=dict)  # the points of each
    for_graders: bool = False  # whether results show the edit that mends an answer
    hurry: bool = False  # see `Examination`

    @cached_property
    def grader(self) -> Grader:
        return Grader(self.keys, self.limits, self.for_graders, self.hurry)

    @property
    def points(self) -> dict[str, float]:
        known = {key.name: key.points for key in self.keys}
        known |= {asked.name: asked.points for asked in self.questions} | self.written
        return {name: known[name] for name in self.names}

    def grade(
        self, submission: Submission, lane: Lane, names: Sequence[str] | None = None
    ) -> SubmissionResult:
        """The lane's sandbox must have been prepared with `grader.plans()`."""
        names = self.names if names is None else names
        results = dict(self._marked(submission, names)) if self.questions else {}
        for name, points in self.written.items():
            results[name] = ExerciseResult(name, "pending", 0, points, message=BY_HAND)
        graded = self.grader.grade(submission, [n for n in names if n not in results], lane)
        results |= {result.name: result for result in graded.exercises}
        return replace(graded, exercises=tuple(results[name] for name in names))

    def _marked(
        self, submission: Submission, names: Sequence[str]
    ) -> Iterator[tuple[str, ExerciseResult]]:
        typed, stamps = typed_answers(submission), stamps_in(submission)
        for asked in self.questions:
            if asked.name in names:
                result = marked(asked.name, asked.question, asked.points, typed.get(asked.name))
                yield asked.name, if_same_draw(result, asked.question, stamps)
