"""Carries out a plan: the same way for a student, the reference and each mistake."""

import re
import traceback
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property, partial
from types import TracebackType
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace

from ..retrying import best_run
from ..sandbox import Limits
from ..wire import (
    Arrays,
    Attempt,
    Failure,
    Plan,
    Run,
    Setting,
    Table,
    Value,
    map_leaves,
    run_of,
    unpack,
)
from . import drivers
from .array_kinds import behind_conversion
from .bans import Bans
from .devices import pretended_gpu
from .outputs import Misfit, Outputs, WithTable
from .own_code import is_library
from .surroundings import Printed, seed_everything, surroundings
from .written_for import may_be_foreign, written_for

Load = Callable[[], Sequence[Any]]

_FATAL = re.compile(
    r"MemoryError|can't allocate memory|^EndlessLoop:"
)  # for the cases after it too


class Runner:
    swaps_arrays = True

    def __init__(self, plan: Plan, seed: int = 0) -> None:
        self.plan, self.seed, self.bans = plan, seed, Bans(plan.banned)
        self.driver = drivers.load_driver(plan.driver) if plan.driver else _plain_call
        # Copies for the first attempt. They are kept after it, since to free them takes time.
        self._prepared: list[Any] = []
        self._is_unused = True

    @cached_property
    def arguments(self) -> list[tuple[Any, ...]]:
        return [unpack(call.args) for call in self.plan.calls]

    def run(self, load: Load) -> Run:
        """For trusted code, which has no CPU limit here. It gets the settings a student's does."""
        run, _ = best_run(
            lambda setting, cases, _: self.attempt(load, setting, cases),
            self.plan,
            Limits(),
            swap_arrays=self.swaps_arrays,
        )
        return run

    def prepare(self) -> None:
        """Does in the warm process what each fork would do for its first attempt."""
        self._prepared = [self._copied(args, self.plan.float32) for args in self.arguments]
        with self.bans.in_force():
            pass

    def call(self, objects: Sequence[Any], args: tuple[Any, ...], float32: bool) -> Any:
        return self.driver(*self._callable(objects), *self._copied(args, float32))

    def _callable(self, objects: Sequence[Any], arrays: Arrays = "as in the stub") -> Sequence[Any]:
        if arrays == "swapped past the driver":
            objects = [behind_conversion(code, self.plan.arrays) for code in objects]
        keywords = self.plan.keywords
        return (
            [
                partial(_by_keyword, code, *keywords[name]) if name in keywords else code
                for name, code in zip(self.plan.needs, objects, strict=True)
            ]
            if keywords
            else objects
        )

    def _copied(self, args: Any, float32: bool, arrays: Arrays = "as in the stub") -> Any:
        """Each call gets its own copies, since right code may work in place."""
        as_torch = (self.plan.arrays == "torch") != (arrays == "swapped")

        def fresh(leaf: Any) -> Any:
            if isinstance(leaf, np.dtype):
                name = "float32" if float32 and leaf.kind == "f" else leaf.name
                return getattr(torch if as_torch else np, name)
            if not isinstance(leaf, np.ndarray):
                return leaf
            copy = leaf.astype(np.float32) if float32 and leaf.dtype.kind == "f" else leaf.copy()
            return torch.from_numpy(copy) if as_torch else copy

        return map_leaves(fresh, args)

    def form(self, index: int, returned: Any) -> Any:
        return self.plan.calls[index].form

    def attempt(self, load: Load, setting: Setting, cases: Sequence[int] | None) -> Attempt:
        """Runs these cases, or all, in one setting."""
        with self.conditions(setting) as printed:
            run, progress, objects = self.calls(load, setting, cases)
        run = replace(run, printed=_encodable(printed.getvalue()))
        matters = run.failures or may_be_foreign(objects, self.plan.arrays)
        return Attempt(run, progress, written_for(objects) if matters else None)

    @contextmanager
    def conditions(self, setting: Setting) -> Iterator[Printed]:
        with (
            surroundings(setting.float32) as printed,
            pretended_gpu() if setting.gpu else nullcontext(),
            self.bans.in_force(),
        ):
            seed_everything(zlib.crc32(self.plan.calls[0].args[:4096], self.seed))
            yield printed

    def calls(
        self, load: Load, setting: Setting, cases: Sequence[int] | None
    ) -> tuple[Run, dict[int, tuple[int, ...]], Sequence[Any]]:
        """Under `conditions`. Also gives how far each case got if it raised, and the objects."""
        plan, bans, outputs = self.plan, self.bans, Outputs()
        values: list[list[Value]] = [[] for _ in plan.calls]
        failures: dict[int, Failure] = {}
        misfits: dict[int, str] = {}
        tables: dict[int, Table] = {}
        progress: dict[int, tuple[int, ...]] = {}
        objects: Sequence[Any] = ()
        called: Sequence[Any] = ()
        ready = self._prepared if self._is_unused and setting == Setting(plan.float32) else []
        self._is_unused, bans.used = False, ""
        for index in cases or range(len(values)):
            try:
                objects = objects or load()
                called = called or self._callable(objects, setting.arrays)
                args = (
                    ready[index]
                    if ready
                    else self._copied(self.arguments[index], setting.float32, setting.arrays)
                )
                returned = self.driver(*called, *args)
                if isinstance(returned, WithTable):
                    tables[index] = returned.rows
                    if returned.error:
                        raise returned.error
                    returned = returned.returned
                values[index] = outputs.take(returned, self.form(index, returned))
            except Misfit as misfit:
                misfits[index] = str(misfit)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                failures[index] = failure = _failure(error)
                if bans.used or _FATAL.search(f"{failure.kind}: {failure.text}"):
                    for rest in range(index, len(values)):
                        failures[rest], values[rest] = failure, []
                    progress.clear()  # no other setting is to get round either
                    break
                calls = list(_own_calls(error.__traceback__))[:99]
                progress[index] = (len(objects), *(call.tb_lasti for call in calls))
        run = run_of(
            values,
            failures=failures,
            misfits=misfits,
            tables=tables,
            float32=setting.float32 or outputs.float32,
            forbidden=bans.used,
        )
        return run, progress, objects


def _own_calls(call: TracebackType | None) -> Iterator[TracebackType]:
    """The driver's and the student's part of a traceback."""
    while call:
        file = call.tb_frame.f_code.co_filename
        if file == drivers.__file__ or not is_library(file):
            yield call
        call = call.tb_next


def _plain_call(function: Callable[..., Any], *args: Any) -> Any:
    return function(*args)


def _by_keyword(function: Callable[..., Any], first: int, names: Sequence[str], *args: Any) -> Any:
    return function(*args[:first], **dict(zip(names, args[first:], strict=False)))


def _failure(error: BaseException) -> Failure:
    frames = [
        (f.f_code.co_filename, line or 0) for f, line in traceback.walk_tb(error.__traceback__)
    ]
    try:
        text = str(error)
    except Exception:
        text = ""
    return Failure(type(error).__name__[:100], _encodable(text[:600]), tuple(frames[-100:]))


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
