"""Says which part of an output is wrong, where that is the same in every failing case."""

from collections.abc import Iterator

import numpy as np

from ..wire import Array
from .standard import Check, by_output, close

MIN_CASES = 2
_BORDER = "wrong only on the border"
_AXES = {2: ("row", "column"), 4: ("image", "channel", "row", "column")}


def wrong_regions(checks: list[Check]) -> Iterator[str]:
    for name, own in by_output([check for check in checks if not check.right]).items():
        masks = [mask for mask in map(_wrong_elements, own) if mask is not None]
        if len(masks) == len(own) >= MIN_CASES:
            first, *others = (list(_descriptions(mask)) for mask in masks)
            shared = [words for words in first if all(words in other for other in others)]
            has_inside = any(min(mask.shape[-2:]) > 2 for mask in masks)
            for words in [words for words in shared if words != _BORDER or has_inside][:1]:
                yield f"Where your {name} fails, it is {words}."


def _wrong_elements(check: Check) -> Array | None:
    yours, expected = check.yours, check.expected
    if isinstance(yours, np.ndarray) and np.shape(expected) == yours.shape and yours.ndim > 1:
        return ~close(yours, np.asarray(expected), check.allowed)
    return None


def _descriptions(wrong: Array) -> Iterator[str]:
    for axis, noun in enumerate(_AXES.get(wrong.ndim, ())):
        slices = [bool(part.any()) for part in np.moveaxis(wrong, axis, 0)]
        for end, word in ((0, "first"), (-1, "last")) if len(slices) > 1 else ():
            if not slices[end] and sum(slices) == len(slices) - 1:
                yield f"right in the {word} {noun}, and wrong in every other"
            if slices[end] and sum(slices) == 1:
                yield f"wrong only in the {word} {noun}"
    inside = wrong[..., 1:-1, 1:-1]
    if wrong.ndim > 2 and not inside.any():
        yield _BORDER
