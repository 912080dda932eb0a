"""Partial credit.

The score is the share of returned values that are right, leaving out those that doing nothing gets
right too. A near miss (an extra axis, a gradient that fits a wrong forward) counts three quarters.
The score is never more than that share among the values that a replay of the public outputs misses.
"""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from ..key import FLOOR, Key
from ..wire import Value, leaves
from .standard import Check, agree, by_output

NEAR_MISS = 0.75


def is_effortless(value: Value | None, args: Any, floor: float = FLOOR) -> bool:
    """Whether a value is zeros, or one of the inputs handed back."""
    if value is None or isinstance(value, str):
        return False
    # As wide as the widest tolerance, so that what agrees with an idle answer is idle too.
    size = np.where(np.isfinite(value), np.abs(value), 0)
    allowed = 1e-3 * (size + 0.1 * size.max(initial=0) + floor)
    inputs = (leaf for leaf in leaves(args) if isinstance(leaf, np.ndarray | int | float))
    numbers = (array for array in map(np.asarray, inputs) if array.dtype.kind in "biuf")
    idle = [np.zeros(value.shape), *(array.astype(np.float64) for array in numbers)]
    return any(agree(answer, value, allowed) for answer in idle)


def share_earned(key: Key, checks: list[Check], near_misses: Collection[Check]) -> float:
    """The share of the points for an answer that did not pass. It is never 1."""
    constant = {name for name, own in by_output(checks).items() if _is_constant(own)}
    sound = sound_checks(key, checks)
    credits: dict[tuple[int, int], float] = {}
    for check in checks:
        idle = key.cases[check.case].effortless[check.position]
        idle |= check.name in constant and not key.measure
        if check not in sound:
            is_near = check in near_misses and not idle
            credits[check.case, check.position] = NEAR_MISS if is_near else 0
        elif not idle:
            credits[check.case, check.position] = 1
    groups = [credits.keys() - replayed for replayed in [(), *key.replayed]]
    share = min(sum(credits[place] for place in group) / max(len(group), 1) for group in groups)
    return math.floor(round(100 * share, 6)) / 100


def sound_checks(key: Key, checks: list[Check]) -> set[Check]:
    """The right values. A random function's properties fail together, as zeros have some too."""
    spoilt = {check.case for check in checks if not check.right} if key.measure else set()
    return {check for check in checks if check.right and check.case not in spoilt}


def _is_constant(checks: list[Check]) -> bool:
    """Whether a value that should vary is one number, whatever the input."""
    numbers = [c.yours.ravel() for c in checks if isinstance(c.yours, np.ndarray)]
    words = {c.yours for c in checks if isinstance(c.yours, str)}
    different = len(words) + len(np.unique(np.concatenate([np.empty(0), *numbers])))
    return different == 1 and any(c.yours is not None and not c.right for c in checks)
