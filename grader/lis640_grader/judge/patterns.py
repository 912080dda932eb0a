"""Diagnoses that need no authoring. Each must hold for every case that an output gets wrong."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from ..wire import ABSENT, Array
from .credit import is_always_effortless
from .mistakes import Diagnosis
from .standard import Check, Standard, agree, by_output

MAX_REORDERED = 5
PATTERNS = (
    *("sign-flipped", "constant-factor", "constant-offset"),
    *("transposed", "extra-axis", "wrong-shape", "wrong-order"),
)


def general_diagnoses(standard: Standard, checks: list[Check]) -> list[Diagnosis]:
    returned = [check for check in checks if check.yours is not None]
    if reordered := _wrong_order(returned):
        return [reordered]
    names: dict[tuple[str | None, str], list[str]] = {}
    for name, own in by_output(returned).items():
        if not all(check.right for check in own) and (found := _diagnose(standard, own)):
            names.setdefault(found, []).append(name)
    return [
        Diagnosis(id, f"Your {listed(same)} {_agreeing(words, len(same))}", frozenset(same))
        for (id, words), same in names.items()
    ]


def forgotten_return(misfits: Iterable[str]) -> Diagnosis | None:
    if all(misfit.startswith("None ") for misfit in misfits):
        return Diagnosis("returns-none", "Is a `return` missing?", frozenset())
    return None


def _agreeing(words: str, count: int) -> str:
    first, _, rest = words.partition(" ")
    return f"{ {'is': 'are', 'has': 'have'}.get(first, first) if count > 1 else first } {rest}"


def has_extra_axis(check: Check) -> bool:
    yours, expected = check.yours, check.expected
    if not isinstance(yours, np.ndarray) or isinstance(expected, str):
        return False
    same = yours.ndim > expected.ndim and yours.squeeze().shape == expected.squeeze().shape
    return same and check.matches(yours.reshape(expected.shape))


def _diagnose(standard: Standard, checks: list[Check]) -> tuple[str | None, str] | None:
    wrong = [check for check in checks if not check.right]
    words = [check.yours for check in wrong if isinstance(check.yours, str)]
    if words and len(words) == len(wrong) and {*words} == {"None"}:
        return "returns-none", "is None. Is a `return` missing, or a placeholder left in?"
    if any(isinstance(check.expected, str) for check in checks) or standard.key.measure:
        return None
    if words and words[0] == ABSENT:
        return None, "is missing from the dict."
    if words:
        return None, f"is {words[0]}, where numbers are expected."
    return _shape_fault(wrong) or _value_fault(standard, checks, wrong)


def _shape_fault(wrong: list[Check]) -> tuple[str | None, str] | None:
    def mended_by(mend: Callable[[Array, Array], Array]) -> bool:
        return all(c.matches(mend(*_arrays(c))) for c in wrong)

    if all(map(has_extra_axis, wrong)):
        yours, expected = _arrays(wrong[0])
        return "extra-axis", (
            f"has the right values, with an extra axis of length 1: shape {yours.shape} where "
            f"{expected.shape} is expected."
        )
    if mended_by(lambda y, _: y.T) or mended_by(lambda y, _: y.mT if y.ndim > 1 else y):
        return "transposed", "is transposed: the values are right, with the axes swapped."
    misshapen = [(y, e) for y, e in map(_arrays, wrong) if y.shape != e.shape]
    if not misshapen:
        return None
    yours, expected = min(misshapen, key=lambda pair: pair[1].size)
    shapes = f"{yours.shape} where {expected.shape} is expected."
    if mended_by(lambda y, e: y.reshape(e.shape) if y.size == e.size else y):
        return "wrong-shape", f"has the right values in the wrong shape: {shapes}"
    return None, f"has the wrong shape: {shapes}"


def _value_fault(
    standard: Standard, checks: list[Check], wrong: list[Check]
) -> tuple[str | None, str] | None:
    if any((np.isfinite(e) & ~np.isfinite(y)).any() for y, e in map(_arrays, wrong)):
        return None, "has NaN or infinity. Look for an overflow, a 0/0 or the logarithm of zero."
    if not any(_arrays(check)[0].any() for check in checks):
        return None, "is all zeros."
    if is_always_effortless(standard, checks):
        return None, "is just an input, handed back unchanged."
    # One number is always some multiple of another.
    if sum(np.count_nonzero(check.expected) for check in wrong) < 3:
        return None
    yours, expected = (np.concatenate([_arrays(c)[i].ravel() for c in wrong]) for i in (0, 1))
    factor = float(yours @ expected / (expected @ expected))
    if all(check.matches(-_arrays(check)[0]) for check in checks):
        return "sign-flipped", "has the right size with the sign flipped."
    if factor and all(check.matches(_arrays(check)[0] / factor) for check in checks):
        how = f"divided by {1 / factor:.5g}" if abs(factor) <= 0.75 else f"times {factor:.5g}"
        return "constant-factor", f"is off by a constant factor: the right value {how}."
    for name, sizes in _sizes(standard, checks):
        for power, how in ((-1, "times"), (1, "divided by")):
            if all(c.matches(_arrays(c)[0] * s**power) for c, s in zip(checks, sizes, strict=True)):
                return "constant-factor", f"is off by a factor: the right value {how} {name}."
    offset = float(np.mean(yours - expected))
    if all(check.matches(_arrays(check)[0] - offset) for check in checks):
        how = "large" if offset > 0 else "small"
        return "constant-offset", f"is always too {how} by {abs(offset):.4g}."
    return None


def _sizes(standard: Standard, checks: list[Check]) -> Iterator[tuple[str, list[float]]]:
    """The numbers that every case has, such as N, with their value in each."""
    cases = [
        dict(_numbers(standard.key.parameters, standard.arguments[check.case])) for check in checks
    ]
    for name in cases[0]:
        if all(case.get(name) for case in cases):
            yield name, [float(case[name]) for case in cases]


def _numbers(parameters: tuple[str, ...], args: tuple[Any, ...]) -> Iterator[tuple[str, float]]:
    for name, arg in zip(parameters, args, strict=False):
        if isinstance(arg, np.ndarray):
            for axis, length in enumerate(arg.shape):
                size = f"{name}.shape[{axis}]"
                yield f"N = {size}" if axis == 0 else size, length
            yield f"the number of elements in {name}", arg.size
        elif isinstance(arg, int | float):
            yield name, arg


def _wrong_order(checks: list[Check]) -> Diagnosis | None:
    outputs = by_output(checks)
    if not 1 < len(outputs) <= MAX_REORDERED or all(check.right for check in checks):
        return None
    fits = {
        (yours, expected)
        for yours, expected in itertools.product(outputs, repeat=2)
        if len(outputs[yours]) == len(outputs[expected])
        and all(
            agree(a.yours, b.expected, b.allowed)
            for a, b in zip(outputs[yours], outputs[expected], strict=True)
        )
    }
    for order in itertools.permutations(outputs):
        if fits >= {*zip(outputs, order, strict=True)}:
            message = (
                f"The values are right, but in the wrong order: you return ({', '.join(order)}) "
                f"where ({', '.join(outputs)}) is expected."
            )
            return Diagnosis("wrong-order", message, frozenset(outputs))
    return None


def _arrays(check: Check) -> tuple[Array, Array]:
    assert isinstance(check.yours, np.ndarray) and isinstance(check.expected, np.ndarray)
    return check.yours, check.expected


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
