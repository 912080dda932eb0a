"""Stops an endless loop in code that runs in this very process: a notebook's, or a mutant."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ..sandbox import Limits
from ..sandbox.contract import too_slow
from .surroundings import one_thread

RETRY_SECONDS = 1  # for code that swallows the first interruption


class _OutOfTime(KeyboardInterrupt):
    pass


@contextmanager
def cpu_limit(limits: Limits) -> Iterator[None]:
    """Raises Stopped at the CPU limit. Windows has no such timer: only the user can interrupt."""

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
