"""Cutout, which is random, and so is judged by its properties."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from torch import Tensor

from lis640_grader import Case, Draw, exercise
from lis640_solutions import augmentation

from .common import HEIGHT_AND_WIDTH, NOT_SQUARE, READY_MADE


def call_cutout(cutout: Any, images: Any, size: int) -> list[Any]:
    """Makes 30 squares for each place that one can be, or 1500 for a large batch."""
    n, _, height, width = images.shape
    squares = 1500 if n >= 100 else 30 * (height - size + 1) * (width - size + 1)
    return [cutout(images.clone(), size) for _ in range(max(15, -(-squares // n)))]


def measure_cutout(returned: list[Any], images: Any, size: int) -> dict[str, Any]:
    """A property that an earlier failure makes meaningless counts as held, so one fault shows once.

    A right answer misses one of at most 10 places with probability 10 * exp(-30) = 1e-12. It
    repeats itself along an axis with probability 3^-70 at most. Its chi-square statistic, with 8
    degrees of freedom, passes 60 with probability 5e-10.
    """
    outs = np.stack(returned)
    hidden = outs == 0
    alike = (hidden == hidden[:, :, :1]).all()
    squares = np.lib.stride_tricks.sliding_window_view(hidden[:, :, 0], (size, size), axis=(2, 3))
    corners = squares.all(axis=(4, 5)).reshape(*outs.shape[:2], -1)
    areas = hidden[:, :, 0].sum(axis=(2, 3))
    exact = (areas == size**2).all() and corners.any(axis=2).all()
    place, counts = corners.argmax(axis=2), corners.sum(axis=(0, 1))
    random = exact and len(counts) > 1
    fresh = not random or np.diff(place, axis=0).any()
    own = not random or len(images) == 1 or np.diff(place, axis=1).any()
    independent = random and fresh and own
    everywhere = not independent or counts.all()
    chi_square = ((counts - counts.mean()) ** 2 / counts.mean()).sum()
    return {
        "images each have one square of zeros (1 = yes)": exact,
        "squares are too small (1 = yes)": areas.any() and (areas < size**2).any(),
        "squares are too large (1 = yes)": (areas > size**2).any(),
        "square is the same in all channels (1 = yes)": alike,
        "other pixels are unchanged (1 = yes)": np.allclose(outs, images * ~hidden, atol=1e-4),
        "squares change from call to call (1 = yes)": fresh,
        "squares change from image to image (1 = yes)": own,
        "squares reach every place (1 = yes)": everywhere,
        "places are equally likely (1 = yes)": (
            not (independent and everywhere and len(images) >= 100) or chi_square < 60
        ),
    }


@exercise(
    augmentation.cutout,
    banned=READY_MADE,
    driver=call_cutout,
    measure=measure_cutout,
    traits=NOT_SQUARE,
    edges=["a square as tall as the image", "a square as large as the image"],
)
def cutout(draw: Draw) -> Iterator[Case]:
    """Cutout hides a random square of each training image, so the network must learn to recognise
    an object from any part of it. It masks and does not crop: the image keeps its shape.
    """
    for label, shape, size in [
        ("a 2 x 2 square", (4, 1, 3, 3), 2),
        ("a 3 x 3 square", (8, 1, 5, 5), 3),
        ("a single pixel", (8, 1, 3, 3), 1),
        ("one image", (1, 2, 5, 5), 4),
        ("colour images", (8, 3, 4, 4), 2),
        ("wide images", (8, 2, 3, 6), 2),
        ("tall images", (8, 2, 6, 4), 3),
        ("a square as tall as the image", (6, 2, 3, 5), 3),
        ("a square as large as the image", (3, 2, 4, 4), 4),
        ("a large batch", (100, 1, 6, 6), 4),
    ]:
        yield Case(label, draw.uniform(*shape, low=0.1, high=0.9), size)


_TOP, _LEFT = "randint(height - size + 1,", "randint(width - size + 1,"
_LAST_PLACE = (
    "The square never touches the bottom or right edge. Count the places where it fits, and check "
    "whether your random function includes its upper bound."
)
_FILLED = "images.masked_fill(square, 0)"
cutout.slip(
    "crops",
    "You return the square, or the image cropped to it. Cutout hides the square and keeps the rest "
    "of the image, in its own shape.",
    {_FILLED: "images[:, :, :size, :size]"},
    {_FILLED: "0 * images[:, :, :size, :size]"},
    {"(square, 0)": "(~square, 0)"},
)
cutout.slip(
    "same-square-for-all",
    "All the images of a batch get the same square. Draw a place for each image.",
    {"(n, 1, 1, 1)": "(1, 1, 1, 1)"},
)
cutout.slip(
    "same-square-every-call",
    "Every call hides the same squares. Draw new places each time, and do not set a seed inside "
    "the function.",
    {"1), device=images.device": "1), generator=torch.Generator().manual_seed(n)"},
)
cutout.slip(
    "channels-differ",
    "The square is not hidden in all channels alike. It is one place per image, for every channel.",
    {"(n, 1, 1, 1)": "(n, images.shape[1], 1, 1)"},
    {"(square, 0)": "(square & (torch.arange(images.shape[1]) == 0)[:, None, None], 0)"},
)
cutout.slip(
    "last-place-never-chosen",
    _LAST_PLACE,
    {_TOP: "randint(height - size,", _LEFT: "randint(width - size,"},
    {_TOP: "randint(max(height - size, 1),", _LEFT: "randint(max(width - size, 1),"},
)


@cutout.mistake("last-place-never-chosen", _LAST_PLACE)
def _with_numpys_randint(images: Tensor, size: int) -> Tensor:
    for image in images:
        top, left = (np.random.randint(0, length - size) for length in image.shape[1:])
        image[:, top : top + size, left : left + size] = 0
    return images


cutout.slip(
    "square-cut-off",
    "Some squares are too small: they hang over the edge, or lose a row to size // 2. Each must be "
    "size x size and lie wholly inside.",
    {_TOP: "randint(height,", _LEFT: "randint(width,"},
    {_TOP: "randint(height - size + 2,", _LEFT: "randint(width - size + 2,"},
    {"top + size": "top + size // 2 * 2", "left + size": "left + size // 2 * 2"},
)
cutout.slip(
    "places-not-equally-likely",
    "Some places come up more often than others, as when a square is drawn anywhere and then "
    "pushed inside. Draw only among the places where it fits.",
    {  # A mild bias, since a strong one may by chance leave a place out altogether.
        _TOP: "randint(height - size + 2,",
        _LEFT: "randint(width - size + 2,",
        "    rows = ": "    top = top.clamp(max=height - size)\n    rows = ",
        "    columns = ": "    left = left.clamp(max=width - size)\n    columns = ",
    },
)
cutout.symptom("height-width-mixed-up", HEIGHT_AND_WIDTH, when="the image is not square")
