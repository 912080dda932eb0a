"""Which kinds of edit a wrong answer's symptoms make likelier, and which less likely."""

from contextlib import suppress
from typing import Any

import numpy as np

from ..edits.rule import Kind
from ..judge.credit import is_finite
from ..judge.standard import Check
from .state import State

_OF_VALUES = {Kind.SIGN: 2, Kind.FACTOR: 2, Kind.TERM: 1, Kind.UPDATE: 2, Kind.COMPARISON: 2}
_OF_SHAPES = {Kind.AXIS: -1.5, Kind.SHAPE: -1.5, Kind.INDEX: -1, Kind.ORDER: -1} | _OF_VALUES
_OF_NAMES = dict.fromkeys(Kind, 4.0) | {
    Kind.VARIABLE: -2,
    Kind.FUNCTION: -2,
    Kind.NEVER_CALLED: 0,
    Kind.INDENTATION: 1,
}
# An edit of a formula would spoil the cases that are right, unless they take another branch.
_OF_SOME_CASES = {Kind.SIGN: 2, Kind.OPERATOR: 1.5, Kind.OPERATION: 1.5, Kind.BRACKETS: 1} | {
    Kind.NUMBER: 1,
    Kind.SHAPE: 1,
    Kind.VARIABLE: -0.5,
}
_OF_PATTERNS: dict[str | None, dict[Kind, float]] = {
    "sign-flipped": {Kind.SIGN: -3, Kind.ORDER: -2, Kind.FACTOR: 3},
    "constant-factor": {Kind.FACTOR: -3, Kind.FUNCTION: -2, Kind.EXTRA: -2, Kind.NUMBER: -1.5},
    "constant-offset": {Kind.TERM: -2, Kind.EXTRA: -2, Kind.NUMBER: -2},
    "wrong-order": {Kind.ORDER: -4},
    "returns-none": {Kind.RETURN: -2, Kind.INDENTATION: -2},
}


def odds_of(state: State, case: int) -> dict[Kind, float]:
    standard, checks, failure = state.standard, state.checks, state.run.failures.get(case)
    if failure:
        is_name = failure.kind in ("NameError", "UnboundLocalError", "KeyError", "AttributeError")
        return _OF_NAMES if is_name else _OF_SHAPES
    found = (diagnosis.id for diagnosis in state.patterns)
    if odds := next(filter(None, map(_OF_PATTERNS.get, found)), None):
        return odds
    wrong = [check for check in checks if not check.right]
    if any(np.shape(c.yours) != np.shape(c.expected) for c in wrong if c.case == case):  # type: ignore[arg-type]
        return _OF_SHAPES
    if not all(map(is_finite, wrong)):
        return {Kind.TERM: -1.5, Kind.AXIS: -1.5}
    arguments = standard.arguments[case]
    if any(_lacks(check, arguments) for check in wrong if check.case == case):
        return {Kind.FACTOR: -2.5, Kind.TERM: -1.5, Kind.SHAPE: 1.5}
    names = {check.name for check in wrong}
    cases = standard.key.cases
    if any(
        c.right and c.name in names and not cases[c.case].effortless[c.position] for c in checks
    ):
        return _OF_SOME_CASES
    return {Kind.SHAPE: 1.5, Kind.INDEX: 0.5}


def _lacks(check: Check, arguments: tuple[Any, ...]) -> bool:
    """Whether the right value is this one times an argument, or plus one."""
    if not isinstance(yours := check.yours, np.ndarray):
        return False
    for argument in (each for each in arguments if isinstance(each, np.ndarray | float)):
        with suppress(ValueError):  # their shapes do not fit
            if any(check.matches(np.asarray(v)) for v in (yours * argument, yours + argument)):
                return True
    return False
