"""Runs edited versions of a student's code, for the search that looks for its fault."""

import marshal
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from types import CodeType
from typing import Any

from msgspec.structs import replace

from ..wire import Run, Trial, Tried
from .observing import Observer, line_limit
from .running import Runner

# Gives the objects under test, with this code for some of their functions.
LoadEdited = Callable[[Sequence[CodeType]], Sequence[Any]]


def tried(runner: Runner, load: LoadEdited, trial: Trial) -> Tried:
    def run(version: bytes, cases: Sequence[int]) -> Run:
        with line_limit(trial.max_lines) if trial.max_lines else nullcontext():
            return runner.calls(partial(load, marshal.loads(version)), trial.setting, cases)[0]

    with runner.conditions(trial.setting):
        if not trial.observe:
            return Tried(tuple(replace(run(v, trial.cases), tables={}) for v in trial.versions))
        (version,), observers = trial.versions, [Observer() for _ in trial.cases]
        for case, observer in zip(trial.cases, observers, strict=True):
            with observer.watching():
                run(version, [case])
        return Tried((), tuple(observer.observation() for observer in observers))
