"""Which kinds of edit a wrong answer's symptoms make likelier, and which less likely."""

import numpy as np

from ..edits.rule import Kind
from ..judge.patterns import general_diagnoses
from ..judge.standard import Check, Standard
from ..wire import Failure

_OF_VALUES = {Kind.SIGN: 2, Kind.FACTOR: 2, Kind.TERM: 1, Kind.UPDATE: 2, Kind.COMPARISON: 2}
_OF_SHAPES = {Kind.AXIS: -1.5, Kind.SHAPE: -1.5, Kind.INDEX: -1, Kind.ORDER: -1} | _OF_VALUES
_OF_NAMES = dict.fromkeys(Kind, 4.0) | {
    Kind.VARIABLE: -2,
    Kind.FUNCTION: -2,
    Kind.NEVER_CALLED: 0,
    Kind.INDENTATION: 1,
}
_OF_PATTERNS: dict[str | None, dict[Kind, float]] = {
    "sign-flipped": {Kind.SIGN: -3, Kind.ORDER: -2, Kind.FACTOR: 3},
    "constant-factor": {Kind.FACTOR: -3, Kind.FUNCTION: -2, Kind.EXTRA: -2, Kind.NUMBER: -1.5},
    "constant-offset": {Kind.TERM: -2, Kind.EXTRA: -2, Kind.NUMBER: -2},
    "wrong-order": {Kind.ORDER: -4},
    "returns-none": {Kind.RETURN: -2, Kind.INDENTATION: -2},
}


def odds_of(
    standard: Standard, checks: list[Check], case: int, failure: Failure | None
) -> dict[Kind, float]:
    if failure:
        is_name = failure.kind in ("NameError", "UnboundLocalError", "KeyError", "AttributeError")
        return _OF_NAMES if is_name else _OF_SHAPES
    found = (diagnosis.id for diagnosis in general_diagnoses(standard, checks))
    if odds := next(filter(None, map(_OF_PATTERNS.get, found)), None):
        return odds
    wrong = [check for check in checks if not check.right]
    if any(np.shape(c.yours) != np.shape(c.expected) for c in wrong if c.case == case):  # type: ignore[arg-type]
        return _OF_SHAPES
    if any(isinstance(c.yours, np.ndarray) and not np.isfinite(c.yours).all() for c in wrong):
        return {Kind.TERM: -1.5, Kind.AXIS: -1.5}
    return {Kind.SHAPE: 1.5, Kind.INDEX: 0.5}
