"""Turns an author's cases into plain data, or says what is wrong with them."""

from typing import Any

import numpy as np
import torch

from ..wire import map_leaves
from .calling import Calling
from .cases import Case, Draw


def plain_cases(calling: Calling, draw: Draw) -> list[Case]:
    drawn = calling.exercise.cases(draw) or ()
    cases = [drawn] if isinstance(drawn, Case) else list(drawn)
    if not cases or not all(isinstance(c, Case) and isinstance(c.label, str) for c in cases):
        raise calling.exercise.fault('its function must `yield Case("label", arguments...)`.')
    return [
        Case(c.label, *map_leaves(_plain, _args(calling, c)), hidden=map_leaves(_plain, c.hidden))
        for c in cases
    ]


def _args(calling: Calling, case: Case) -> tuple[Any, ...]:
    names = list(calling.signature.parameters)
    if names[:1] == ["self"]:
        raise calling.exercise.fault(
            "a method needs an object. Add `uses=[TheClass]`, and a `driver` that makes one."
        )
    try:
        return calling.by_position(case)
    except TypeError as error:
        raise calling.exercise.fault(
            f"the case {case.label!r} must give ({', '.join(names)}) after its label: {error}."
        ) from error


def _plain(leaf: Any) -> Any:
    if isinstance(leaf, torch.Tensor):
        leaf = leaf.numpy(force=True)
    if isinstance(leaf, np.ndarray) and leaf.dtype.kind != "O":
        return leaf.astype(np.float64) if leaf.dtype.kind == "f" else leaf
    if leaf is None or isinstance(leaf, np.generic | bool | int | float | str):
        return leaf.item() if isinstance(leaf, np.generic) else leaf
    if isinstance(leaf, torch.device):
        return str(leaf)
    if isinstance(leaf, torch.dtype):
        return np.dtype(str(leaf).removeprefix("torch."))
    if isinstance(leaf, np.dtype) or (isinstance(leaf, type) and issubclass(leaf, np.generic)):
        return np.dtype(leaf)
    raise TypeError(f"a case holds a {type(leaf).__name__}. Make that object in a driver instead.")
