"""Shows the smallest failing case: what was called, and yours beside expected."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..result import Difference, Example, Shown
from ..wire import Array, Value, leaves
from .standard import Check, Standard, close

ROWS, COLUMNS = 6, 6
MAX_INPUTS, MAX_DIFFERENCES = 10, 4


def example_of(standard: Standard, case: int, checks: list[Check]) -> Example:
    key = standard.key
    named = list(zip(key.parameters, standard.arguments[case], strict=False))
    call = ", ".join(name if _holds_arrays(arg) else f"{name}={arg!r}" for name, arg in named)
    inputs = [shown for name, arg in named if _holds_arrays(arg) for shown in _inputs(name, arg)]
    wrong = [c for c in checks if c.case == case and not c.right and c.yours is not None]
    return Example(
        key.cases[case].label,
        key.calling.replace("{}", call),
        tuple(inputs[:MAX_INPUTS]),
        tuple(map(_difference, wrong[:MAX_DIFFERENCES])),
    )


def _holds_arrays(arg: Any) -> bool:
    return any(isinstance(leaf, np.ndarray) for leaf in leaves(arg))


def _inputs(name: str, arg: Any) -> Iterator[Shown]:
    if isinstance(arg, np.ndarray):
        yield _shown(name, arg)
    elif not _holds_arrays(arg):
        yield Shown(name, repr(arg))
    else:
        for index, part in arg.items() if isinstance(arg, dict) else enumerate(arg):
            yield from _inputs(f"{name}[{index!r}]", part)


def _difference(check: Check) -> Difference:
    yours, expected = check.yours, check.expected
    assert yours is not None
    if isinstance(yours, str) or isinstance(expected, str) or yours.shape != expected.shape:
        return Difference(_shown(check.name, yours), _shown(check.name, expected))
    wrong = ~close(yours, expected, check.allowed)
    first = tuple(int(i) for i in np.unravel_index(wrong.argmax(), wrong.shape))
    cells = np.argwhere(np.atleast_2d(wrong[_window(wrong, first)])).tolist()
    return Difference(
        _shown(check.name, yours, first),
        _shown(check.name, expected, first),
        tuple((row, column) for row, column in cells),
    )


def _shown(name: str, value: Value, focus: tuple[int, ...] | None = None) -> Shown:
    if isinstance(value, str):
        return Shown(name, value)
    if value.dtype.kind == "f" and 1e-5 < np.abs(value).max(initial=0) < 1e15:
        value = value.round(9)  # numerical gradients leave dust where the true value is zero
    if value.ndim == 0:
        return Shown(name, _number(value.item(), 7))
    if value.size == 0:
        return Shown(name, f"shape {value.shape}, empty")
    window = _window(value, focus or (0,) * value.ndim)
    part = np.atleast_2d(value[window])
    place = ", ".join(f"{i.start}:{i.stop}" if isinstance(i, slice) else str(i) for i in window)
    text = f"shape {value.shape}" + (f", part [{place}]" if part.size < value.size else "")
    return Shown(name, text, tuple(tuple(_number(n, 4) for n in row) for row in part.tolist()))


def _window(value: Array, focus: tuple[int, ...]) -> tuple[int | slice, ...]:
    """A block of the last two axes that holds the element at `focus`."""
    window: list[int | slice] = list(focus)
    for axis, span in zip(reversed(range(value.ndim)), (COLUMNS, ROWS), strict=False):
        start = focus[axis] // span * span
        window[axis] = slice(start, min(start + span, value.shape[axis]))
    return tuple(window)


def _number(number: float, digits: int) -> str:
    number += 0  # no -0
    return f"{number:.0f}" if number % 1 == 0 and abs(number) < 1e15 else f"{number:.{digits}g}"
