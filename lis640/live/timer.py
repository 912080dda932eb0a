"""Stops an endless loop in the student's own process, as grading's CPU limit would."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from lis640_grader.sandbox import Limits
from lis640_grader.sandbox.contract import too_slow
from lis640_grader.worker.surroundings import one_thread

RETRY_SECONDS = 1  # for code that swallows the first interruption


class _OutOfTime(KeyboardInterrupt):
    pass


@contextmanager
def cpu_limit(limits: Limits) -> Iterator[None]:
    """Where there is no such timer, as on Windows, the notebook's stop button does the job."""

    def stop(*_: object) -> None:
        raise _OutOfTime

    try:
        with ExitStack() as undo, one_thread():  # idle threads would spin, and use the time up
            if hasattr(signal, "SIGPROF") and threading.current_thread() is threading.main_thread():
                undo.callback(signal.signal, signal.SIGPROF, signal.signal(signal.SIGPROF, stop))
                undo.callback(signal.setitimer, signal.ITIMER_PROF, 0)
                signal.setitimer(signal.ITIMER_PROF, limits.cpu_seconds, RETRY_SECONDS)
            yield
    except _OutOfTime:
        raise too_slow(limits) from None
