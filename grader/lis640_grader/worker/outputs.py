"""Takes what a call returned apart into values, in whatever container or dtype it came."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import torch

from ..wire import ABSENT, FIRST, SKIP, VALUE, Value

MAX_ELEMENTS = 4_000_000
MAX_TEXT = 400
_ABSENT = object()


@dataclass(frozen=True)
class WithTable:
    """Lets a driver add rows of text, the first a header, which feedback shows on a failure."""

    returned: Any
    rows: tuple[tuple[str, ...], ...]
    error: Exception | None = None  # if the code raised after these rows


class Misfit(Exception):
    """The result does not nest as the form says. The message says what came instead."""


class Outputs:
    """Collects a run's values, and notes whether any had less than float64's precision."""

    def __init__(self) -> None:
        self.float32 = False

    def take(self, returned: Any, form: Any) -> list[Value]:
        if form == VALUE:
            return [self._value(returned)]
        if form == SKIP:
            return []
        several = isinstance(returned, tuple | list)
        if form == FIRST:
            return [self._value(returned[0] if several and returned else returned)]
        if isinstance(form, dict):
            if not isinstance(returned, dict):
                raise Misfit(f"{describe(returned)} where a dict is expected")
            return [v for name in form for v in self.take(returned.get(name, _ABSENT), form[name])]
        if _holds_rows(returned, form):
            returned, several = list(returned), True
        if not several or len(returned) != len(form):
            raise Misfit(f"{describe(returned)} where {len(form)} values are expected")
        return [v for pair in zip(returned, form, strict=True) for v in self.take(*pair)]

    def _value(self, returned: Any) -> Value:
        if isinstance(returned, torch.Tensor):
            if returned.dtype is torch.float64 and returned.numel() <= MAX_ELEMENTS:
                return returned.numpy(force=True).copy()
            returned = (returned.float() if returned.is_floating_point() else returned).numpy(
                force=True
            )
        elif isinstance(returned, tuple | list):
            return self._stacked(returned)
        elif not isinstance(returned, np.ndarray | np.generic | Real) or isinstance(returned, str):
            return describe(returned)
        array = np.asarray(returned)
        if array.size > MAX_ELEMENTS or array.dtype.kind not in "biufO":
            return f"an array of {array.size} {array.dtype} values"
        self.float32 |= array.dtype.kind == "f" and array.itemsize < 8
        return array.astype(np.float64)

    def _stacked(self, items: tuple[Any, ...] | list[Any]) -> Value:
        parts = [self._value(item) for item in items]
        shapes = {None if isinstance(part, str) else part.shape for part in parts}
        # A tuple of arrays is several results; a list of rows is one.
        if None in shapes or len(shapes) > 1 or (isinstance(items, tuple) and shapes != {()}):
            return describe(items)
        return np.array(parts, dtype=np.float64)


def _holds_rows(returned: Any, form: list[Any]) -> bool:
    """An array of strings or of ragged rows stands for a list of them."""
    is_list = isinstance(returned, np.ndarray) and returned.dtype.kind in "UO"
    return is_list and returned.shape[:1] == (len(form),)


def describe(returned: Any) -> str:
    if returned is _ABSENT:
        return ABSENT
    if returned is None or isinstance(returned, str):
        return repr(returned and str(returned[: MAX_TEXT + 1]))
    if isinstance(returned, tuple | list):
        return f"a {type(returned).__name__} of {len(returned)} values"
    if isinstance(returned, torch.Tensor | np.ndarray | Real):
        return "a single value"
    return f"an object of type {type(returned).__name__[:100]}"
