"""Finds the outputs that are truly tiny, which the usual allowance for rounding would swamp."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..key import FLOOR
from ..wire import Array, Run, map_leaves

Arguments = Sequence[tuple[Any, ...]]


def floors_of(
    run: Run,
    names: Sequence[Sequence[str]],
    arguments: Arguments,
    rerun: Callable[[Arguments], Run],
) -> dict[str, float]:
    """The size of each tiny output. Mere rounding errors are left out: a nudge changes them."""
    outputs = _by_name(run, names)
    sizes = {name: float(np.abs(numbers).max(initial=0)) for name, numbers in outputs.items()}
    small = {name: size for name, size in sizes.items() if 0 < size < FLOOR}
    if not small:
        return {}
    nudged = rerun([map_leaves(_nudged, args) for args in arguments])
    if nudged.layouts != run.layouts:
        return {}
    again = _by_name(nudged, names)
    return {
        n: size for n, size in small.items() if (abs(again[n] - outputs[n]) < 1e-5 * size).all()
    }


def _nudged(leaf: Any) -> Any:
    is_float = isinstance(leaf, np.ndarray) and leaf.dtype.kind == "f"
    return np.asarray(leaf * (1 + 1e-8)) if is_float else leaf


def _by_name(run: Run, names: Sequence[Sequence[str]]) -> dict[str, Array]:
    parts: dict[str, list[Array]] = {}
    for case, values in zip(names, run.values(), strict=True):
        for name, value in zip(case, values, strict=True):
            if not isinstance(value, str):
                parts.setdefault(name, []).append(np.where(np.isfinite(value), value, 0).ravel())
    return {name: np.concatenate(arrays) for name, arrays in parts.items()}
