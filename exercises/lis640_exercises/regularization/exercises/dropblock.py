"""DropBlock, which is random, and so is judged by its properties."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lis640_grader import Case, Draw, exercise
from lis640_solutions import regularization

from .dropout import ALWAYS_ON, MASK_INVERTED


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
            "code drops elements at test time (1 = yes)": 0 < dropped.mean() < 1,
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
    alone = (np.diff(dropped.astype(int), n=2, prepend=0) == -2).any()  # kept, dropped, kept
    kept = np.mean(~dropped, axis=(1, 2, 3, 4), keepdims=True)
    marked = np.array([mask != 0 for mask in returned[1::2]])
    found = {
        "code drops some elements and keeps others (1 = yes)": not same,
        "code drops whole squares only (1 = yes)": whole,
        "code drops single elements (1 = yes)": block_size > 1 and alone,
        "mask changes from call to call (1 = yes)": varies[0],
        "mask changes between images and channels (1 = yes)": all(varies[1:]),
        "survivors are scaled by all / kept (1 = yes)": np.allclose(
            outs * kept, x * ~dropped, 1e-3
        ),
        "mask marks what was kept (1 = yes)": np.array_equal(marked, ~dropped),
        "mask marks what was dropped (1 = yes)": not same and np.array_equal(marked, dropped),
    }
    if x.size >= 900:
        gamma = p * places.size / (block_size**2 * rows * columns)
        sound = whole and all(varies)  # otherwise the share says nothing about gamma
        found["share dropped"] = dropped.mean() if sound else np.mean(1 - (1 - gamma) ** places)
        everywhere = same or not all(varies) or dropped.any(axis=(0, 1, 2)).all()
        found["squares reach every edge (1 = yes)"] = everywhere
    return found


# A square covers b^2 <= 16 elements and p <= 0.4, with b^2 * p <= 4.8, so two shares of 36,000
# elements each differ with a standard deviation of at most sqrt(2 * 4.8 / 36000) = 0.0163. The
# margin is 6.1 of those: a right answer misses it with probability 1e-9 per case.
@exercise(
    regularization.dropblock_forward,
    banned=["torchvision"],
    driver=call_dropblock,
    measure=measure_dropblock,
    margins={"share dropped": 0.1},
    edges=["a square as large as the map"],
)
def dropblock_forward(draw: Draw) -> Iterator[Case]:
    r"""Neighbouring values of a feature map say nearly the same thing, so dropping single ones
    hides little. DropBlock drops whole $b \times b$ squares. One square takes $b^2$ values with it,
    and fits at only some places, so each is chosen with a probability smaller than $p$:

    $$\gamma = \frac{p}{b^2} \cdot \frac{HW}{(H - b + 1)(W - b + 1)}$$
    """
    yield Case("3 x 3 squares", draw.signed(2, 3, 8, 8), 0.3, 3, True)
    yield Case("2 x 2 squares", draw.signed(3, 3, 7, 7), 0.2, 2, True)
    yield Case("a wide map", draw.signed(2, 4, 5, 10), 0.3, 3, True)
    yield Case("one image", draw.signed(1, 6, 9, 7), 0.3, 3, True)
    yield Case("a square as large as the map", draw.signed(2, 4, 3, 3), 0.3, 3, True)
    yield Case("squares of one element", draw.signed(10, 10, 6, 5), 0.3, 1, True)
    yield Case("large squares, many maps", draw.signed(6, 6, 5, 5), 0.3, 4, True)
    yield Case("oblong maps, many of them", draw.signed(14, 9, 4, 6), 0.4, 3, True)
    yield Case("test time", draw.signed(1, 2, 4, 4), 0.3, 2, False)
    yield Case("test time, oblong maps", draw.signed(2, 2, 3, 5), 0.5, 3, False)


_GAMMA = "p * height * width / (block_size**2 * rows * columns)"
_SCALE = " / share_kept"
_SQUARES = "F.max_pool2d(padded, block_size, stride=1) == 0"
dropblock_forward.slip(
    "dropout-for-dropblock",
    "Single elements are dropped, as in plain dropout. DropBlock drops the whole square that "
    "belongs to each chosen place.",
    {_SQUARES: "torch.rand(x.shape) >= p"},
)
dropblock_forward.slip(
    "square-cut-off",
    "Some dropped patches are not whole squares of the given size, as when a square hangs over "
    "the edge. Choose only among the places where it fits.",
    {"channels, rows, columns, device": "channels, height, width, device", "1] * 4": "1, 0] * 2"},
)
dropblock_forward.slip("drops-at-test-time", ALWAYS_ON, {"if not training": "if False"})
dropblock_forward.slip(
    "gamma-is-p",
    "Far too much is dropped, as when each square is chosen with probability p. A square takes "
    "many elements with it, which is why gamma is smaller.",
    {_GAMMA: "p"},
)
dropblock_forward.slip(
    "gamma-ignores-edges",
    "Too little is dropped. A square fits at fewer places than the map has elements, and gamma "
    "must make up for that.",
    {_GAMMA: "p / block_size**2"},
)
dropblock_forward.slip(
    "wrong-rescaling",
    "The survivors are not scaled as the docstring says. The factor comes from how many elements "
    "of the whole batch this call really kept.",
    {_SCALE: ""},
)
dropblock_forward.slip(
    "mask-shared",
    "Images or channels share one mask. Each channel of each image draws its own squares.",
    {"rand(n, channels,": "rand(n, 1,", "== 0\n": "== 0\n    mask = mask.expand_as(x)\n"},
    {"rand(n, channels,": "rand(1, channels,", "== 0\n": "== 0\n    mask = mask.expand_as(x)\n"},
    {"rand(n, channels,": "rand(1, 1,", "== 0\n": "== 0\n    mask = mask.expand_as(x)\n"},
)
dropblock_forward.slip(
    "last-place-never-chosen",
    "The last row or column is never dropped. Count the places where a square fits: both ends do.",
    {"    # Max-pooling": "    corners[..., max(rows - 1, 1) :, :] = False\n    #"},
)
dropblock_forward.slip("mask-inverted", MASK_INVERTED, {"0), mask": "0), ~mask"})
