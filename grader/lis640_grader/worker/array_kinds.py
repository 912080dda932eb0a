"""Turns tensors into NumPy arrays and back, around code that is written for the other kind."""

import operator
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np
import torch

from ..wire import Library
from .own_code import is_library

Convert = Callable[[Any], Any]


def behind_conversion(code: Any, given: Library) -> Any:
    """Lets a driver that has `given` arrays use a function or class that takes the other kind."""
    if given == "torch":
        return _Converting(code, inward=_as_array, outward=_as_tensor)
    return _Converting(code, inward=_as_tensor, outward=_as_array)


def _as_array(value: Any) -> Any:
    return value.numpy(force=True) if isinstance(value, torch.Tensor) else value


def _as_tensor(value: Any) -> Any:
    if not isinstance(value, np.ndarray | np.generic) or value.dtype.kind not in "biuf":
        return value
    array = np.asarray(value)
    # Memory is shared where torch can, so that work in place shows on both sides.
    return torch.from_numpy(array.copy() if min(array.strides, default=0) < 0 else array)


class _Converting:
    """Stands for an object, and converts all that goes into it or comes out."""

    def __init__(self, target: Any, inward: Convert, outward: Convert) -> None:
        vars(self).update(_target=target, _inward=inward, _outward=outward)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._out(self._target(*self._in(args), **self._in(kwargs)))

    def __getattr__(self, name: str) -> Any:
        return self._out(getattr(self._target, name))

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._target, name, self._in(value))

    def __getitem__(self, key: Any) -> Any:
        return self._out(operator.getitem(self._target, self._in(key)))

    def __iter__(self) -> Any:
        return map(self._out, self._target)

    def __len__(self) -> int:
        return len(self._target)

    def __bool__(self) -> bool:
        return bool(self._target)

    def _in(self, value: Any) -> Any:
        return _converted(value, self._inward, self._outward)

    def _out(self, value: Any) -> Any:
        return _converted(value, self._outward, self._inward)


def _converted(value: Any, there: Convert, back: Convert) -> Any:
    if isinstance(value, _Converting):
        return value._target
    if type(value) in (tuple, list):
        return type(value)(_converted(part, there, back) for part in value)
    if type(value) is dict:
        return {name: _converted(part, there, back) for name, part in value.items()}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value)(*_converted(tuple(value), there, back))
    if _runs_own_code(value):
        return _Converting(value, inward=back, outward=there)
    return there(value)


def _runs_own_code(value: Any) -> bool:
    """A function, method or object of the student's or the driver's. A model needs tensors."""
    if isinstance(value, torch.nn.Module):
        return False
    members = [member for owner in type(value).__mro__ for member in vars(owner).values()]
    functions = [getattr(value, "__func__", value), *members]
    return any(
        isinstance(f, FunctionType) and not is_library(f.__code__.co_filename) for f in functions
    )
