"""Watches which of a student's lines run, and what their variables hold."""

import functools
import itertools
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from types import FrameType
from typing import Any

import numpy as np
import torch
from torch import nn

from ..wire import MAX_HELD, VARIABLE, Held, LayerUse, Observation, Sort, Spot
from .own_code import is_library

MAX_PARTS = 40  # of one dict or object
_SORTS: dict[Sort, tuple[type, ...]] = {
    "bool": (bool, np.bool_),
    "int": (int, np.integer),
    "float": (float, np.floating),
    "array": (np.ndarray, torch.Tensor),
    "layer": (nn.Module,),
    "optimizer": (torch.optim.Optimizer,),
}
_is_variable = re.compile(VARIABLE).match
_is_library = functools.cache(is_library)


class EndlessLoop(BaseException):
    pass


@contextmanager
def _tracing(trace: Callable[[FrameType, str, Any], Any]) -> Iterator[None]:
    before = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)


def line_limit(most: int) -> AbstractContextManager[None]:
    """Counts lines where a timer would make the result depend on the machine."""
    count = itertools.count()

    def trace(frame: FrameType, event: str, _: Any) -> Any:
        if event == "line" and next(count) > most:
            raise EndlessLoop
        return None if _is_library(frame.f_code.co_filename) else trace

    return _tracing(trace)


class Observer:
    def __init__(self, max_lines: int) -> None:
        self._allowed = iter(range(max_lines)) if max_lines else itertools.count()
        self._lines: Counter[Spot] = Counter()
        self._frames: dict[Spot, FrameType] = {}
        self._made: dict[int, Spot | None] = {}
        self._layers: list[LayerUse] = []
        self._elements = 0

    def watching(self) -> AbstractContextManager[None]:
        return _tracing(self._called)

    def observation(self) -> Observation:
        held = {}
        for spot, frame in self._frames.items():
            with suppress(Exception):  # The student's own objects may do anything.
                found = (each for item in frame.f_locals.items() for each in self._parts(*item, 2))
                held[spot] = dict(itertools.islice(found, MAX_HELD))
        return Observation(dict(self._lines), held, tuple(self._layers[:1000]), self._elements)

    def _called(self, frame: FrameType, event: str, _: Any) -> Any:
        code = frame.f_code
        if not _is_library(code.co_filename):
            self._frames[code.co_filename, code.co_firstlineno] = frame
            return self._ran
        if code.co_name in ("__init__", "forward") and "modules" in code.co_filename:
            layer = frame.f_locals.get("self")
            if code.co_name == "__init__":
                self._made.setdefault(id(layer), _caller(frame))
            elif isinstance(layer, nn.Module) and not layer._modules:
                self._used(layer, frame)
        return None

    def _ran(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "line":
            self._lines[frame.f_code.co_filename, frame.f_lineno] += 1
            if next(self._allowed, None) is None:
                raise EndlessLoop
        return self._ran

    def _used(self, layer: nn.Module, frame: FrameType) -> None:
        count = sum(weight.numel() for weight in layer._parameters.values() if weight is not None)
        self._layers.append(LayerUse(count, self._made.get(id(layer)), _caller(frame)))
        self._elements += _size(frame.f_locals.get("input"))

    def _parts(self, path: str, value: Any, depth: int) -> Iterator[tuple[str, Held]]:
        if not _is_variable(path):
            return
        held = _held(value)
        self._elements += _size(value) if depth == 2 else 0
        yield path, held
        parts: dict[str, Any] = {}
        if isinstance(value, dict):
            parts = {f"{path}[{key!r}]": part for key, part in value.items()}
        elif path in ("self", "ctx"):
            own = vars(value) | vars(value).get("_modules", {}) | vars(value).get("_parameters", {})
            parts = {f"{path}.{name}": part for name, part in own.items() if name[0] != "_"}
        for part in itertools.islice(parts.items(), MAX_PARTS if depth else 0):
            yield from self._parts(*part, depth - 1)


def _held(value: Any) -> Held:
    sort = next((sort for sort, types in _SORTS.items() if isinstance(value, types)), None)
    if isinstance(value, list | tuple) and value and isinstance(value[0], _SORTS["array"]):
        return Held("arrays")
    return Held(sort or "other", value.ndim if sort == "array" else 0)


def _size(value: Any) -> int:
    if isinstance(value, torch.Tensor):
        return value.numel()
    return value.size if isinstance(value, np.ndarray) else 0


def _caller(frame: FrameType | None) -> Spot | None:
    """The student's line that led here."""
    while frame and _is_library(frame.f_code.co_filename):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else None
