"""Compares a run with a key, value by value."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..key import Key, KeyMistake
from ..wire import Array, Run, Value, unpack
from .measuring import measured

FLOAT32_SLACK = 5


@dataclass(frozen=True, eq=False)
class Check:
    """One returned value of one case. `yours` is None where the call gave no values."""

    case: int
    position: int
    name: str
    yours: Value | None
    expected: Value
    allowed: Array
    right: bool

    def matches(self, value: Value | None) -> bool:
        return agree(value, self.expected, self.allowed)


def close(yours: Array, expected: Array, allowed: Array) -> Array:
    """Compares element by element. An infinity is close only to itself."""
    with np.errstate(invalid="ignore"):
        return np.asarray((np.abs(yours - expected) <= allowed) | (yours == expected))


def agree(yours: Value | None, expected: Value, allowed: Array) -> bool:
    if yours is None or isinstance(yours, str) or isinstance(expected, str):
        return isinstance(yours, str) and isinstance(expected, str) and yours == expected
    if yours.shape != expected.shape:
        return False
    # Most wrong values show it in their last number, which takes a tenth of the time to compare.
    if yours.size and abs(yours.item(-1) - expected.item(-1)) > allowed.item(-1):
        return False
    return bool(close(yours, expected, allowed).all())


class Target:
    """A run that others are held against: an accepted one, or a mistake's."""

    def __init__(self, run: Run, standard: "Standard") -> None:
        self.run, self._standard = run, standard
        self.values = run.values()

    @cached_property
    def allowed(self) -> list[list[Array]]:
        """How far from each of its numbers another may be."""
        return [
            [self._standard.allowed(*pair) for pair in zip(case.outputs, values, strict=False)]
            for case, values in zip(self._standard.key.cases, self.values, strict=True)
        ]

    @cached_property
    def spoilt(self) -> frozenset[tuple[int, int]]:
        """The (case, position) of each value of its own that no convention accepts."""
        each = (self._standard.against(target, self.values) for target in self._standard.targets)
        wrong = ({(c.case, c.position) for c in checks if not c.right} for checks in each)
        return frozenset(set.intersection(*wrong))

    @cached_property
    def _all_allowed(self) -> Array:
        return np.concatenate([allowed.ravel() for case in self.allowed for allowed in case])

    def accepts(self, run: Run, slack: float) -> bool:
        """Whether the run is right, in one comparison for all cases, since most runs are."""
        if run.layouts != self.run.layouts or len(run.numbers) != len(self.run.numbers):
            return False
        yours, own = np.frombuffer(run.numbers), np.frombuffer(self.run.numbers)
        return bool(close(yours, own, slack * self._all_allowed).all())


class Standard:
    """A key, made ready to judge many runs."""

    def __init__(self, key: Key) -> None:
        self.key = key
        # Counts and labels are exact: a million parameters must not hide a missing bias.
        self._inexact = {
            name
            for case, values in zip(key.cases, key.accepted[0].values(), strict=True)
            for name, value in zip(case.outputs, values, strict=True)
            if not isinstance(value, str) and _may_be_rounded(value)
        }
        self.targets = [Target(run, self) for run in key.accepted]

    @cached_property
    def mistakes(self) -> list[tuple[KeyMistake, Target]]:
        return [(known, Target(known.run, self)) for known in self.key.mistakes if known.run]

    @cached_property
    def conventional(self) -> frozenset[str]:
        """The outputs on which the accepted conventions differ."""
        reference, *variants = self.targets
        checks = (check for other in variants for check in self.against(reference, other.values))
        return frozenset(check.name for check in checks if not check.right)

    @cached_property
    def arguments(self) -> list[tuple[Any, ...]]:
        return [unpack(call.args) for call in self.key.plan.calls]

    def allowed(self, name: str, value: Value) -> Array:
        if isinstance(value, str):
            return np.empty(0)
        if self.key.measure and name in self.key.measure.margins:
            return np.full(value.shape, self.key.measure.margins[name])
        if name not in self._inexact:
            return np.full(value.shape, self.key.tolerance)
        size = np.where(np.isfinite(value), np.abs(value), 0)
        # Rounding errors come from the largest terms of a sum, however small the sum is.
        return np.asarray(
            self.key.tolerance * (size + 0.1 * size.max(initial=0) + self.key.floor(name))
        )

    def slack(self, run: Run) -> float:
        return FLOAT32_SLACK if run.float32 and not self.key.measure else 1

    def comparable(self, run: Run) -> Run:
        """The run in the key's terms: measured, if the function is random."""
        return measured(self.key, run) if self.key.measure else run

    def accepts(self, run: Run) -> bool:
        with np.errstate(all="ignore"):
            return any(target.accepts(run, self.slack(run)) for target in self.targets)

    def checks(self, run: Run) -> list[Check]:
        """Each value, checked against the accepted convention that the run follows best."""
        values, slack = run.values(), self.slack(run)
        candidates = [self.against(target, values, slack) for target in self.targets]
        return max(candidates, key=lambda checks: sum(check.right for check in checks))

    def wrong_in(self, run: Run, case: int) -> set[str]:
        """The outputs that a run of this one case gets wrong. It is asked thousands of times."""
        run, names = self.comparable(run), self.key.cases[case].outputs
        values, slack = run.values()[case], self.slack(run)
        found = (
            {
                name
                for name, yours, expected, allowed in zip(
                    names, values, target.values[case], target.allowed[case], strict=True
                )
                if not agree(yours, expected, slack * allowed)
            }
            for target in self.targets
        )
        return min(found, key=len) if values else {*names}

    def against(self, target: Target, values: list[list[Value]], slack: float = 1) -> list[Check]:
        checks = []
        for index, case in enumerate(self.key.cases):
            for position, name in enumerate(case.outputs):
                yours = values[index][position] if values[index] else None
                expected = target.values[index][position]
                allowed = slack * target.allowed[index][position]
                right = agree(yours, expected, allowed)
                checks.append(Check(index, position, name, yours, expected, allowed, right))
        return checks


def _may_be_rounded(value: Array) -> bool:
    sizes = np.abs(value[np.isfinite(value)])
    return bool((sizes % 1).any() or (sizes > 2**53).any())  # such floats all look whole


def by_output(checks: list[Check]) -> dict[str, list[Check]]:
    outputs: dict[str, list[Check]] = {}
    for check in checks:
        outputs.setdefault(check.name, []).append(check)
    return outputs
