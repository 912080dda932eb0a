"""How the random regularizers are called, and which properties of their results are judged.

These functions travel as text, so each stands alone.
"""

from typing import Any

import numpy as np

SHARE = "share dropped"


def call_dropout(dropout: Any, x: Any, p: float, training: bool) -> list[Any]:
    """At least 6000 elements in training, and enough at test time for any dropping to show."""
    calls = -(-(6000 if training else 100) // x.numel())
    return [dropout(x.clone(), p, training) for _ in range(calls)]


def measure_dropout(returned: list[Any], x: Any, p: float, training: bool) -> dict[str, Any]:
    """A property that an earlier failure makes meaningless counts as held, so one fault shows once."""
    outs = np.stack(returned[::2])
    kept = outs != 0
    factors = (outs / x)[kept] if kept.any() else np.zeros(1)
    extremes = [factors.min(), factors.max()]
    if not training:
        return {
            "drops elements at test time (1 = yes)": 0 < kept.mean() < 1,
            "least and greatest factor at test time": extremes if kept.all() else [kept.any()] * 2,
        }
    # Along each axis there are 3000 or more pairs of neighbours, and each pair differs with
    # probability 2s(1 - s) >= 0.18. Half as often, or half as often again, is over 9 standard
    # deviations away.
    usual = 2 * kept.mean() * (1 - kept.mean())
    calls, *axes = (
        np.diff(kept, axis=axis).mean() if size > 1 else usual
        for axis, size in enumerate(kept.shape)
    )
    own = not usual or all(axes)
    fresh = not (usual and own) or calls > 0
    fair = not (own and fresh) or all(abs(share - usual) <= usual / 2 for share in (calls, *axes))
    masks = zip(returned[1::2], kept, strict=True)
    return {
        "share dropped": 1 - kept.mean() if own and fresh else p,
        "least and greatest factor on a survivor": extremes,
        "each element has its own draw (1 = yes)": own,
        "a new mask on each call (1 = yes)": fresh,
        "the draws are independent (1 = yes)": fair,
        "mask is nonzero just where out is (1 = yes)": not own
        or all(mask is not None and np.array_equal(mask != 0, keep) for mask, keep in masks),
    }


def call_dropblock(dropblock: Any, x: Any, p: float, block_size: int, training: bool) -> list[Any]:
    """A large input is there to measure the share dropped, which takes 36,000 elements."""
    elements = 36_000 if x.numel() >= 900 else 3000 if training else 600
    calls = -(-elements // x.numel())
    return [dropblock(x.clone(), p, block_size, training) for _ in range(calls)]


def measure_dropblock(
    returned: list[Any], x: Any, p: float, block_size: int, training: bool
) -> dict[str, Any]:
    outs = np.stack(returned[::2])
    dropped = outs == 0
    if not training:
        return {
            "drops elements at test time (1 = yes)": 0 < dropped.mean() < 1,
            "out is x at test time (1 = yes)": np.allclose(outs, x, rtol=1e-4),
        }
    rows, columns = (size - block_size + 1 for size in x.shape[2:])
    offsets = [np.s_[..., i : i + rows, j : j + columns] for i, j in np.ndindex(*[block_size] * 2)]
    corners = np.all([dropped[offset] for offset in offsets], axis=0)
    covered, places = np.zeros_like(dropped), np.zeros(x.shape[2:])
    for offset in offsets:
        covered[offset] |= corners
        places[offset] += 1
    # Every case expects at least 50 squares, so a right answer drops none, or the same ones all
    # along an axis, with probability under exp(-25).
    whole = np.array_equal(covered, dropped)
    same = dropped.all() or not dropped.any()
    varies = [
        dropped.shape[axis] < 2 or same or np.diff(dropped, axis=axis).any() for axis in range(3)
    ]
    alone = dropped[..., 1:-1] & ~dropped[..., :-2] & ~dropped[..., 2:]
    kept = np.mean(~dropped, axis=(1, 2, 3, 4), keepdims=True)
    masks = zip(returned[1::2], dropped, strict=True)
    found = {
        "drops something (1 = yes)": dropped.any(),
        "drops whole squares only (1 = yes)": whole,
        "drops single elements (1 = yes)": block_size > 1 and alone.any(),
        "a new mask on each call (1 = yes)": varies[0],
        "each image and channel has its own mask (1 = yes)": all(varies[1:]),
        "survivors are scaled by all / kept (1 = yes)": (
            np.allclose(outs * kept, x * ~dropped, rtol=1e-3) and not dropped.all()
        ),
        "mask is nonzero just where out is (1 = yes)": all(
            mask is not None and np.array_equal(mask == 0, drop) for mask, drop in masks
        ),
    }
    if x.size >= 900:
        gamma = p * places.size / (block_size**2 * rows * columns)
        sound = whole and all(varies)  # otherwise the share says nothing about gamma
        found["share dropped"] = dropped.mean() if sound else np.mean(1 - (1 - gamma) ** places)
        found["squares reach every edge (1 = yes)"] = same or dropped.any(axis=(0, 1, 2)).all()
    return found
