"""Runs one function over many inputs on every core, with a progress bar."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from lis640.classroom.pool import cores, serve_parent
from lis640.classroom.summary import progress

A = TypeVar("A")
B = TypeVar("B")
WORTH_A_PROCESS = 8
_function: Callable[[Any], Any]  # in a process of the pool


def each(title: str, function: Callable[[A], B], inputs: Sequence[A]) -> list[B]:
    if not inputs:
        return []
    results = []
    with progress(title, len(inputs)) as advance:
        for result in _results(function, inputs):
            results.append(result)
            advance()
    return results


def _results(function: Callable[[A], B], inputs: Sequence[A]) -> Iterator[B]:
    processes = min(cores(), len(inputs) // WORTH_A_PROCESS)
    if processes < 2:
        yield from map(function, inputs)
        return
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(processes, context, _start, (function,))
    try:
        yield from pool.map(_call, inputs)
    finally:
        pool.shutdown(cancel_futures=True)


def _start(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    os.environ.setdefault("RAYON_NUM_THREADS", "1")  # Typst's threads: the cores are taken
    serve_parent()


def _call(given: Any) -> Any:
    return _function(given)
