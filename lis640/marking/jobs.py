"""Grading one student, in a fresh confined worker, as a job for a process or a cluster."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from lis640.gradebook.receipts import decoded
from lis640.parallel import cores, spread
from lis640.student.scheme import Scheme
from lis640_grader.result import SubmissionResult
from lis640_grader.sandbox import Lane, SandboxError

Outcome = SubmissionResult | str  # or why there is none


@dataclass(frozen=True)
class Job:
    id: str
    code: bytes  # an encoded Submission
    names: tuple[str, ...]


Outcomes = Generator[tuple[Job, Outcome], None, None]  # in any order


def grade_job(job: Job, scheme: Scheme, lane: Lane) -> Outcome:
    """A fault of ours with one submission leaves that one ungraded, and stops no other."""
    try:
        return scheme.grade(decoded(job.code), lane, job.names)
    except SandboxError:
        raise
    except Exception as error:
        return f"lis640 failed while grading it ({type(error).__name__}: {str(error)[:200]})."


def grade_here(jobs: Sequence[Job], scheme: Scheme, lane: Lane, processes: int | None) -> Outcomes:
    grade = partial(grade_job, scheme=scheme, lane=lane)
    with closing(spread(grade, jobs, processes or cores())) as outcomes:
        for at, outcome in outcomes:
            yield jobs[at], outcome or "The process that graded it died, twice."
