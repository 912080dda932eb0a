"""How cutout is called, and which properties of its results are judged.

These functions travel as text, so each stands alone.
"""

from typing import Any

import numpy as np


def call_cutout(cutout: Any, images: Any, size: int) -> list[Any]:
    """Makes 30 squares for each place that one can be, or 1500 for a large batch."""
    n, _, height, width = images.shape
    squares = 1500 if n >= 100 else 30 * (height - size + 1) * (width - size + 1)
    return [cutout(images.clone(), size) for _ in range(max(15, -(-squares // n)))]


def measure_cutout(returned: list[Any], images: Any, size: int) -> dict[str, Any]:
    """A property that an earlier failure makes meaningless counts as held, so one fault shows once.

    A right answer misses one of at most 10 places with probability 10 * exp(-30) = 1e-12. It repeats
    itself along an axis with probability 3^-70 at most. Its chi-square statistic, with 8 degrees of
    freedom, passes 60 with probability 5e-10.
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
        "one size x size square of zeros per image (1 = yes)": exact,
        "some square has too few zeros (1 = yes)": areas.any() and (areas < size**2).any(),
        "some image has too many zeros (1 = yes)": (areas > size**2).any(),
        "the same square in all channels (1 = yes)": alike,
        "other pixels are unchanged (1 = yes)": np.allclose(outs, images * ~hidden, atol=1e-4),
        "new squares on each call (1 = yes)": fresh,
        "each image has its own square (1 = yes)": own,
        "every place comes up (1 = yes)": everywhere,
        "places are equally likely (1 = yes)": (
            not (independent and everywhere and len(images) >= 100) or chi_square < 60
        ),
    }
