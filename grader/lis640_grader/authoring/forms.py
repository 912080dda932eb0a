"""Learns from the reference how an exercise's results nest, and what each is called."""

from typing import Any

import numpy as np

from ..wire import SKIP, VALUE, Plan
from ..worker.running import Runner
from .declaration import Exercise


class FormLearner(Runner):
    """Runs the reference, and keeps each call's form and the names of its values."""

    def __init__(self, plan: Plan, exercise: Exercise) -> None:
        super().__init__(plan)
        self.exercise = exercise
        self.forms: dict[int, Any] = {}
        self.names: dict[int, list[str]] = {}

    def form(self, index: int, returned: Any) -> Any:
        names = self.names[index] = []
        given = self.exercise.returns.replace(",", " ").split()
        if isinstance(returned, tuple) and len(given) != 1:
            given = given or [f"result {number + 1}" for number in range(len(returned))]
            if len(given) != len(returned):
                raise ValueError(f"`returns` has {len(given)} names for {len(returned)} values")
            form = [self._form(*pair, names) for pair in zip(returned, given, strict=True)]
        else:
            form = self._form(returned, given[0] if given else "result", names)
        self.forms[index] = form
        return form

    def _form(self, returned: Any, name: str, names: list[str]) -> Any:
        if name.startswith("_") or (returned is None and not self.exercise.measure):
            return SKIP
        if isinstance(returned, dict):
            return {k: self._form(returned[k], f"{name}[{k!r}]", names) for k in sorted(returned)}
        is_vector = isinstance(returned, list) and all(np.isscalar(item) for item in returned)
        if isinstance(returned, tuple | list) and not is_vector:
            return [self._form(part, f"{name}[{i}]", names) for i, part in enumerate(returned)]
        names.append(name)
        return VALUE
