"""Grades on every core. Each process judges one student at a time, in a fresh confined worker."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass

import msgspec

from lis640.homework.scheme import Scheme
from lis640_grader.reading import Submission
from lis640_grader.result import SubmissionResult
from lis640_grader.sandbox import Lane, SandboxError

Outcome = SubmissionResult | str  # or why there is none
_assigned: tuple[Scheme, Lane]  # in a process of the pool


@dataclass(frozen=True)
class Job:
    id: str
    work: bytes  # an encoded Submission
    names: tuple[str, ...]


def cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def grade_job(job: Job, scheme: Scheme, lane: Lane) -> Outcome:
    """A fault of ours with one submission leaves that one ungraded, and stops no other."""
    try:
        return scheme.grade(msgspec.msgpack.decode(job.work, type=Submission), lane, job.names)
    except SandboxError:
        raise
    except Exception as error:
        return f"lis640 failed while grading it ({type(error).__name__}: {str(error)[:200]})."


def grade_here(
    jobs: Iterable[Job], scheme: Scheme, lane: Lane, processes: int
) -> Generator[tuple[Job, Outcome], None, None]:
    """If a process dies, whatever was under way is tried again alone, to find the cause."""
    waiting = deque(jobs)
    while waiting:
        for job in (yield from _until_one_dies(waiting, scheme, lane, processes)):
            if (yield from _until_one_dies(deque([job]), scheme, lane, 1)):
                yield job, "The process that graded it died, twice."


def _until_one_dies(
    waiting: deque[Job], scheme: Scheme, lane: Lane, processes: int
) -> Generator[tuple[Job, Outcome], None, list[Job]]:
    """Returns the jobs that were under way at that moment."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    processes = min(processes, len(waiting))
    gc.freeze()  # so that the collector neither scans nor copies what the forks share
    pool = ProcessPoolExecutor(processes, context, _start, (scheme, lane))
    running: dict[Future[Outcome], Job] = {}
    try:
        while waiting or running:
            while waiting and len(running) < 2 * processes:
                future = pool.submit(_grade, waiting[0])
                running[future] = waiting.popleft()
            yield from _finished(running)
        pool.shutdown()
    except BrokenProcessPool:
        pass
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return list(running.values())


def _finished(running: dict[Future[Outcome], Job]) -> Iterator[tuple[Job, Outcome]]:
    for future in wait(running, return_when=FIRST_COMPLETED).done:
        outcome = future.result()
        yield running.pop(future), outcome


def _start(scheme: Scheme, lane: Lane) -> None:
    global _assigned
    _assigned = scheme, lane
    serve_parent()


def serve_parent() -> None:
    """For each process of a pool to call first."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    """A pool's processes would otherwise wait for ever for a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _grade(job: Job) -> Outcome:
    return grade_job(job, *_assigned)
