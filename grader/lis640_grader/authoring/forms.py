"""Learns from the reference how an exercise's results nest, and what each is called."""

from numbers import Real
from typing import Any

import numpy as np
import torch

from ..wire import SKIP, VALUE, Plan
from ..worker.outputs import MAX_ELEMENTS, MAX_TEXT
from ..worker.running import Runner
from .declaration import Exercise


class FormLearner(Runner):
    """Runs the reference, and keeps each call's form and the names of its values."""

    swaps_arrays = False  # the reference must take what the stub promises

    def __init__(self, plan: Plan, exercise: Exercise) -> None:
        super().__init__(plan)
        self.exercise = exercise
        self.forms: dict[int, Any] = {}
        self.names: dict[int, list[str]] = {}

    def form(self, index: int, returned: Any) -> Any:
        names = self.names[index] = []
        given = self.exercise.returns.split()
        if isinstance(returned, tuple) and len(given) != 1:
            given = given or self._default_names(len(returned))
            if len(given) != len(returned):
                raise ValueError(f"`returns` has {len(given)} names for {len(returned)} values")
            form: Any = [self._form(*pair, names) for pair in zip(returned, given, strict=True)]
        elif returned is None:  # beside other results it is left out, but alone it is the answer
            names.append(given[0] if given else "result")
            form = VALUE
        else:
            form = self._form(returned, given[0] if given else "result", names)
        self.forms[index] = form
        return form

    def _default_names(self, count: int) -> list[str]:
        gradients = [f"d{name}" for name in self.exercise.gradient_of.split()][:count]
        return [f"result {number + 1}" for number in range(count - len(gradients))] + gradients

    def _form(self, returned: Any, name: str, names: list[str]) -> Any:
        if name.startswith("_") or (returned is None and not self.exercise.measure):
            return SKIP
        if isinstance(returned, dict):
            return {k: self._form(returned[k], f"{name}[{k!r}]", names) for k in sorted(returned)}
        is_vector = isinstance(returned, list) and all(
            isinstance(n, Real | np.bool_) for n in returned
        )
        if isinstance(returned, tuple | list) and not is_vector:
            return [self._form(part, f"{name}[{i}]", names) for i, part in enumerate(returned)]
        if not _can_be_judged(returned) and not self.exercise.measure:
            raise ValueError(
                f"{name}, of type {type(returned).__name__}, cannot be compared. Have a driver "
                f"give real numbers, or strings of up to {MAX_TEXT} characters, in lists or dicts."
            )
        names.append(name)
        return VALUE


def _can_be_judged(value: Any) -> bool:
    """Whether a returned value can be compared. A set, say, would arrive only as words."""
    if isinstance(value, torch.Tensor):
        return not value.is_complex() and value.numel() <= MAX_ELEMENTS
    if isinstance(value, np.ndarray | np.generic) and not isinstance(value, str):
        return value.dtype.kind in "biuf" and value.size <= MAX_ELEMENTS
    return len(value) <= MAX_TEXT if isinstance(value, str) else isinstance(value, Real | list)
