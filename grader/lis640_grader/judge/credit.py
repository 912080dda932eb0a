"""Partial credit.

Each returned value earns all if it is right, three quarters if it is wrong only on edge cases, half
if it is one slip from right, or else nothing. The first counts double, and doing nothing earns 0.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..key import FLOOR, Key
from ..wire import Array, Value, leaves
from .standard import Check, Standard, agree

NEAR_MISS = 0.75
ONE_SLIP = 0.5
MAIN_WEIGHT = 2

Place = tuple[int, int]  # of an argument, and of an item in it, from the front or from the back
ZEROS: Place = (-1, 0)


@dataclass(frozen=True)
class Slips:
    """The evidence that wrong outputs are close to right."""

    near: Collection[Check] = ()  # right but for an extra axis, or fitting a wrong forward pass
    named: Sequence[tuple[str, str]] = ()  # an output and its mistake or pattern, the best first
    mended: Collection[str] = ()  # by one edit
    by_added_work: bool = False  # whether that edit does a part of the exercise
    is_idle: bool = False  # for a random function, whose measures do not show it


def is_effortless(value: Value | None, args: Any, floor: float = FLOOR) -> bool:
    """Whether a value is zeros, or one of the inputs handed back."""
    return bool(_idle_answers(value, args, floor))


def is_always_effortless(standard: Standard, checks: list[Check]) -> bool:
    """Whether an output is zeros, or else the same input, in each of these cases."""
    floor = standard.key.floor(checks[0].name)
    each = (_idle_answers(c.yours, standard.arguments[c.case], floor) for c in checks)
    shared: set[Place] = set()
    for answers in (answers for answers in each if ZEROS not in answers):
        if not (shared := answers & (shared or answers)):
            return False
    return True


def _idle_answers(value: Value | None, args: Any, floor: float) -> set[Place]:
    """The places of the inputs that it equals, and ZEROS if it is that."""
    if value is None or isinstance(value, str):
        return set()
    # As wide as the widest tolerance, so that what agrees with an idle answer is idle too.
    size = np.where(np.isfinite(value), np.abs(value), 0)
    allowed = 1e-3 * (size + 0.1 * size.max(initial=0) + floor)
    idle = [([ZEROS], np.zeros(value.shape)), *_inputs(args)]
    return {place for places, answer in idle if agree(answer, value, allowed) for place in places}


def _inputs(args: Any) -> Iterator[tuple[list[Place], Array]]:
    """Of a list of numbers only the ends, since to choose among them may be the exercise."""
    for position, arg in enumerate(args):
        items = list(leaves(arg))
        is_choice = isinstance(arg, list) and all(isinstance(n, int | float) for n in arg)
        for index, item in enumerate(items):
            if is_choice and 0 < index < len(items) - 1:
                continue
            if isinstance(item, np.ndarray | int | float) and np.asarray(item).dtype.kind in "biuf":
                places = [(position, index), (position, index - len(items))]
                yield places, np.asarray(item, dtype=np.float64)


def is_finite(check: Check) -> bool:
    """Whether it has no NaN or infinity where a number is expected."""
    yours, expected = check.yours, check.expected
    if check.right or not isinstance(yours, np.ndarray) or isinstance(expected, str):
        return True
    return bool(np.isfinite(yours).all() or not np.isfinite(expected).all())


def returned_value(output: str) -> str:
    """`grads`, of `grads['W1']`."""
    return output.partition("[")[0]


def share_earned(standard: Standard, checks: list[Check], slips: Slips) -> float:
    """The share of the points for an answer that did not pass. It is never 1."""
    key, parts = standard.key, _parts(standard.key, checks)
    sound, siblings = sound_checks(key, checks), Counter(map(returned_value, parts))
    main = next(iter(siblings))
    earned = total = 0.0
    for name, own in parts.items():
        if (share := _share(standard, own, sound, slips)) is not None:
            value = returned_value(name)
            weight = key.weights.get(value, MAIN_WEIGHT if value == main else 1) / siblings[value]
            earned, total = earned + weight * share, total + weight
    return math.floor(round(100 * earned / total, 6)) / 100


def sound_checks(key: Key, checks: list[Check]) -> set[Check]:
    """The right values. A random function's properties fail together, as zeros have some too."""
    spoilt = {check.case for check in checks if not check.right} if key.is_one_result else set()
    return {check for check in checks if check.right and check.case not in spoilt}


def _parts(key: Key, checks: list[Check]) -> dict[str, list[Check]]:
    """What earns credit as a whole: a returned value, or an entry of a returned dict."""
    parts: dict[str, list[Check]] = {}
    for check in checks:
        name = "" if key.is_one_result else re.sub(r"\[\d+\]", "", check.name)
        parts.setdefault(name, []).append(check)
    return parts


def _share(
    standard: Standard, checks: list[Check], sound: set[Check], slips: Slips
) -> float | None:
    """None for a right value that doing nothing gets right too, which counts neither way."""
    key, wrong = standard.key, [check for check in checks if not check.right]
    if not wrong:
        return 1 if _shows_work(key, sound.intersection(checks)) else None
    beyond_edges = [check for check in wrong if not key.cases[check.case].edge]
    spoilt = {check.name for check in beyond_edges or wrong}
    ids = [id for name, id in slips.named if name in spoilt]
    is_named = spoilt <= {name for name, _ in slips.named}
    if is_named and (priced := [id for id in ids if id in key.prices]):
        return key.prices[priced[0]]
    ordinary = {check.case for check in checks if not key.cases[check.case].edge}
    if 2 * len({check.case for check in beyond_edges if not is_finite(check)}) > len(ordinary):
        return 0
    is_mended = all(check.name in slips.mended for check in wrong)
    if all(check.yours is None for check in checks):  # any code can raise what a mistake raises
        return ONE_SLIP if is_mended else 0
    if slips.is_idle or not key.is_one_result and _is_idle(standard, checks):
        return ONE_SLIP if is_mended and not slips.by_added_work else 0
    if all(c in slips.near for c in beyond_edges) and (beyond_edges or _shows_work(key, sound)):
        return NEAR_MISS
    return ONE_SLIP if is_mended or is_named else 0


def _shows_work(key: Key, right: set[Check]) -> bool:
    """Whether any of these is beyond both an idle answer and each replay of the public outputs."""
    places = {(c.case, c.position) for c in right if not key.cases[c.case].effortless[c.position]}
    return all(places - {*replayed} for replayed in [(), *key.replayed])


def _is_idle(standard: Standard, checks: list[Check]) -> bool:
    """Whether it is always zeros, an input or words, or else one number whatever the input."""
    if 2 * sum(check.yours is not None for check in checks) <= len(checks):
        return False  # a few values may look like that by chance
    returned = [check for check in checks if isinstance(check.yours, np.ndarray)]
    if not returned:
        return len({str(check.yours) for check in checks if check.yours is not None}) == 1
    if is_always_effortless(standard, returned):
        return True
    return len(np.unique(np.concatenate([np.ravel(check.yours) for check in returned]))) == 1  # type: ignore[arg-type]
