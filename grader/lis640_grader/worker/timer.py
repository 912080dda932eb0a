"""Limits code that runs in this very process: a notebook's, or a mutant."""

import mmap
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..sandbox import Limits
from ..sandbox.contract import MB, too_slow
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


def limit_memory(limits: Limits) -> None:
    """On Linux, makes any huge allocation in this process raise from now on."""
    if sys.platform == "linux":
        import resource

        reserved = int(Path("/proc/self/statm").read_text().split()[5]) * mmap.PAGESIZE
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (reserved + limits.memory_mb * MB, hard))
