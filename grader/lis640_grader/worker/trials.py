"""Runs edited versions of a student's code, for the search that looks for its fault."""

import marshal
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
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
    def run(version: bytes, cases: Sequence[int], watch: AbstractContextManager[None]) -> Run:
        with watch:
            found, *_ = runner.calls(partial(load, marshal.loads(version)), trial.setting, cases)
        return replace(found, tables={})

    with runner.conditions(trial.setting):
        if not trial.observe:
            limit = partial(line_limit, trial.max_lines) if trial.max_lines else nullcontext
            return Tried(tuple(run(version, trial.cases, limit()) for version in trial.versions))
        (version,), observers = trial.versions, [Observer(trial.max_lines) for _ in trial.cases]
        for case, observer in zip(trial.cases, observers, strict=True):
            run(version, [case], observer.watching())
        return Tried((), tuple(observer.observation() for observer in observers))
