"""Which kinds of edit a wrong answer's symptoms make likelier, and which less likely."""

from contextlib import suppress
from typing import Any

import numpy as np

from ..edits.rule import EditKind
from ..judge.credit import is_finite
from ..judge.standard import Check
from .state import State

_OF_VALUES = {
    EditKind.SIGN: 2,
    EditKind.FACTOR: 2,
    EditKind.TERM: 1,
    EditKind.UPDATE: 2,
    EditKind.COMPARISON: 2,
}
_OF_SHAPES = {
    EditKind.AXIS: -1.5,
    EditKind.SHAPE: -1.5,
    EditKind.INDEX: -1,
    EditKind.ORDER: -1,
} | _OF_VALUES
_OF_NAMES = dict.fromkeys(EditKind, 4.0) | {
    EditKind.VARIABLE: -2,
    EditKind.FUNCTION: -2,
    EditKind.NEVER_CALLED: 0,
    EditKind.INDENTATION: 1,
}
# An edit of a formula would spoil the cases that are right, unless they take another branch.
_OF_SOME_CASES = {
    EditKind.SIGN: 2,
    EditKind.OPERATOR: 1.5,
    EditKind.OPERATION: 1.5,
    EditKind.BRACKETS: 1,
} | {
    EditKind.NUMBER: 1,
    EditKind.SHAPE: 1,
    EditKind.VARIABLE: -0.5,
}
_OF_PATTERNS: dict[str | None, dict[EditKind, float]] = {
    "sign-flipped": {EditKind.SIGN: -3, EditKind.ORDER: -2, EditKind.FACTOR: 3},
    "constant-factor": {
        EditKind.FACTOR: -3,
        EditKind.FUNCTION: -2,
        EditKind.EXTRA: -2,
        EditKind.NUMBER: -1.5,
    },
    "constant-offset": {EditKind.TERM: -2, EditKind.EXTRA: -2, EditKind.NUMBER: -2},
    "wrong-order": {EditKind.ORDER: -4},
    "returns-none": {EditKind.RETURN: -2, EditKind.INDENTATION: -2},
}


def odds_of(state: State, case: int) -> dict[EditKind, float]:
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
        return {EditKind.TERM: -1.5, EditKind.AXIS: -1.5}
    arguments = standard.arguments[case]
    if any(_lacks(check, arguments) for check in wrong if check.case == case):
        return {EditKind.FACTOR: -2.5, EditKind.TERM: -1.5, EditKind.SHAPE: 1.5}
    names = {check.name for check in wrong}
    cases = standard.key.cases
    if any(
        c.right and c.name in names and not cases[c.case].effortless[c.position] for c in checks
    ):
        return _OF_SOME_CASES
    return {EditKind.SHAPE: 1.5, EditKind.INDEX: 0.5}


def _lacks(check: Check, arguments: tuple[Any, ...]) -> bool:
    """Whether the right value is this one times an argument, or plus one."""
    if not isinstance(yours := check.yours, np.ndarray):
        return False
    for argument in (each for each in arguments if isinstance(each, np.ndarray | float)):
        with suppress(ValueError):  # their shapes do not fit
            if any(check.matches(np.asarray(v)) for v in (yours * argument, yours + argument)):
                return True
    return False
