"""Carries out a plan: the same way for a student, the reference and each mistake."""

import re
import traceback
import zlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch

from ..wire import Failure, Plan, Run, Table, Value, map_leaves, run_of, unpack
from .bans import AUTOGRAD, Bans
from .devices import GPU_ERROR, gpu_as_cpu
from .drivers import load_driver
from .outputs import Misfit, Outputs, WithTable
from .surroundings import seed_everything, surroundings

Load = Callable[[], Sequence[Any]]

_DTYPE_ERROR = re.compile(
    r"dtype|scalar type|^(?=.*float)(?=.*double)|^(?=.*float32)(?=.*float64)", re.I | re.S
)
_MEMORY_ERROR = re.compile(r"MemoryError|can't allocate memory")


class Runner:
    def __init__(self, plan: Plan, seed: int = 0) -> None:
        self.plan, self.seed = plan, seed
        self.driver = load_driver(plan.driver) if plan.driver else _plain_call

    @cached_property
    def arguments(self) -> list[tuple[Any, ...]]:
        return [unpack(call.args) for call in self.plan.calls]

    def run(self, load: Load) -> Run:
        """Runs again, on the CPU or in float32, if that is all that the code lacks."""
        float32, fake_gpu = self.plan.float32, False
        run = self._attempt(load, float32, fake_gpu)
        if _count(GPU_ERROR, run):
            fake_gpu = True
            run = self._attempt(load, float32, fake_gpu)
        if not float32 and _count(_DTYPE_ERROR, run):
            again = self._attempt(load, True, fake_gpu)
            if _count(_DTYPE_ERROR, again) < _count(_DTYPE_ERROR, run):
                return again
        return run

    def call(self, objects: Sequence[Any], args: tuple[Any, ...], float32: bool) -> Any:
        """Each call gets its own copies, since right code may work in place."""
        as_torch = self.plan.arrays == "torch"

        def fresh(leaf: Any) -> Any:
            if isinstance(leaf, np.dtype):
                name = "float32" if float32 and leaf.kind == "f" else leaf.name
                return getattr(torch if as_torch else np, name)
            if not isinstance(leaf, np.ndarray):
                return leaf
            copy = leaf.astype(np.float32) if float32 and leaf.dtype.kind == "f" else leaf.copy()
            return torch.from_numpy(copy) if as_torch else copy

        if keywords := self.plan.keywords:
            objects = [
                partial(_by_keyword, code, *keywords[name]) if name in keywords else code
                for name, code in zip(self.plan.needs, objects, strict=True)
            ]
        return self.driver(*objects, *map_leaves(fresh, args))

    def form(self, index: int, returned: Any) -> Any:
        return self.plan.calls[index].form

    def _attempt(self, load: Load, float32: bool, fake_gpu: bool) -> Run:
        plan, bans, outputs = self.plan, Bans(self.plan.banned), Outputs()
        values: list[list[Value]] = [[] for _ in plan.calls]
        failures: dict[int, Failure] = {}
        misfits: dict[int, str] = {}
        tables: dict[int, Table] = {}
        objects = None
        with (
            surroundings(float32) as printed,
            gpu_as_cpu() if fake_gpu else nullcontext(),
            bans.tripwires(),
        ):
            seed_everything(zlib.crc32(plan.calls[0].args[:4096], self.seed))
            for index, args in enumerate(self.arguments):
                try:
                    objects = objects or load()
                    with bans if index == 0 and self._watches_first_call else nullcontext():
                        returned = self.call(objects, args, float32)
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
                    if bans.used or _matches(_MEMORY_ERROR, failure):
                        failures |= dict.fromkeys(range(index, len(values)), failure)
                        break
        return run_of(
            values,
            failures=failures,
            misfits=misfits,
            tables=tables,
            float32=float32 or outputs.float32,
            printed=_encodable(printed.getvalue()),
            forbidden=bans.used,
        )

    @cached_property
    def _watches_first_call(self) -> bool:
        # Under a torch mode, a driver's own use of autograd would look like the student's.
        drives_autograd = self.plan.driver is not None and AUTOGRAD in self.plan.banned
        return any(ban != AUTOGRAD for ban in self.plan.banned) and not drives_autograd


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


def _matches(pattern: re.Pattern[str], failure: Failure) -> bool:
    return bool(pattern.search(f"{failure.kind}: {failure.text}"))


def _count(pattern: re.Pattern[str], run: Run) -> int:
    return sum(_matches(pattern, failure) for failure in run.failures.values())
