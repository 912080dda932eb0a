"""Runs one function over many inputs on every core, and shows how far it has come."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import click

from lis640_grader.errors import InputError

A = TypeVar("A")
B = TypeVar("B")
WORTH_A_PROCESS = 8
_function: Callable[[Any], Any]  # in a process of the pool


def cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    """Shows a bar on standard error, and gives the function that moves it on."""
    if not (total and sys.stderr.isatty()):
        yield lambda: None
        return
    # Click's bar needs no thread, so that the process may still fork.
    with click.progressbar(length=total, label=title, show_pos=True, file=sys.stderr) as bar:
        yield lambda: bar.update(1)


def each(title: str, function: Callable[[A], B], inputs: Sequence[A]) -> list[B]:
    """The results in order, for work that is all or nothing. A few inputs need no pool."""
    processes, results = min(cores(), len(inputs) // WORTH_A_PROCESS), {}
    here = ((at, function(given)) for at, given in enumerate(inputs))
    found = spread(function, inputs, processes) if processes > 1 else here
    with progress(title, len(inputs)) as advance, closing(found):
        for at, result in found:
            if result is None:
                raise InputError(f"{title} stopped: a process died, twice. Is memory short?")
            results[at] = result
            advance()
    return [results[at] for at in range(len(inputs))]


def spread(
    function: Callable[[A], B], inputs: Sequence[A], processes: int
) -> Generator[tuple[int, B | None], None, None]:
    """Each input's index with its result, as they finish.

    If a process dies, whatever was under way is tried again alone. None marks the cause.
    """
    waiting = deque(range(len(inputs)))
    while waiting:
        for at in (yield from _until_one_dies(function, inputs, waiting, processes)):
            if (yield from _until_one_dies(function, inputs, deque([at]), 1)):
                yield at, None


def _until_one_dies(
    function: Callable[[A], B], inputs: Sequence[A], waiting: deque[int], processes: int
) -> Generator[tuple[int, B], None, list[int]]:
    """Returns what was under way at that moment."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    processes = min(processes, len(waiting))
    gc.freeze()  # so that the collector neither scans nor copies what the forks share
    others = {*multiprocessing.active_children()}
    pool = ProcessPoolExecutor(processes, context, _start, (function,))
    running: dict[Future[B], int] = {}
    try:
        while waiting or running:
            while waiting and len(running) < 2 * processes:
                future = pool.submit(_call, inputs[waiting[0]])
                running[future] = waiting.popleft()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                result = future.result()
                yield running.pop(future), result
        pool.shutdown()
    except BrokenProcessPool:
        pass
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for process in {*multiprocessing.active_children()} - others:
            process.kill()  # or Ctrl-C would wait for the work that is under way
    return list(running.values())


def _start(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    gc.set_threshold(50_000)  # syntax trees are many objects, and hold no cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    """A pool's processes would otherwise wait for ever for a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(given: Any) -> Any:
    return _function(given)
