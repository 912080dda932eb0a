"""Brightness and contrast."""

from collections.abc import Iterator

import numpy as np

from lis640_grader import Case, Draw, exercise
from lis640_solutions import augmentation

from .common import ONE_FOR_ALL, READY_MADE


def _photometric_cases(draw: Draw) -> Iterator[Case]:
    for label, shape, factors in [
        ("a factor below 1", (1, 2, 2), [0.5]),
        ("a large factor, so that values clip", (1, 3, 3), [3.0]),
        ("a factor of 1", (1, 2, 3), [1.0]),
        ("a factor of 0", (1, 2, 3), [0.0]),
        ("a factor per image", (1, 2, 3), [0.25, 1.5]),
        ("a colour image", (3, 2, 2), [0.75]),
        ("a batch of colour images", (3, 4, 4), [0.5, 1.25, 2, 0.125]),
        ("every axis the same length", (3, 3, 3), [1.75, 0.25, 0.75]),
        ("wide images", (2, 2, 5), [2.5, 0.5]),
        ("tall images", (2, 5, 2), [0.375, 4, 1]),
    ]:
        images = draw.distinct(len(factors), *shape, low=0, high=1)
        yield Case(label, images, np.array(factors))


_NOT_CLIPPED = "Values leave the range from 0 to 1, which no pixel can. Clip the result to it."
_FACTORS = "[:, None, None, None]"
_FACTORS_MISALIGNED = (
    "The factors line up with another axis than the images'. Broadcasting matches axes from the "
    "last one backwards, so they need three axes of length 1 after their own."
)


@exercise(augmentation.adjust_brightness, returns="out", banned=READY_MADE)
def adjust_brightness(draw: Draw) -> Iterator[Case]:
    r"""Photometric distortions change the pixels' values and leave them in place. More or less
    light scales every value by one factor, $x' = f x$, up to the brightest that the sensor can
    record.
    """
    yield from _photometric_cases(draw)


adjust_brightness.slip("not-clipped", _NOT_CLIPPED, {".clamp(0, 1)": ""})
adjust_brightness.slip(
    "adds-the-factor",
    "The factor is added to the pixels. It multiplies them, so that 1 changes nothing.",
    {"factors * images": "factors + images"},
    {"factors * images": "factors - 1 + images"},
)
adjust_brightness.slip(
    "factors-along-wrong-axis", _FACTORS_MISALIGNED, {_FACTORS: ""}, {_FACTORS: "[:, None, None]"}
)
adjust_brightness.slip("one-setting-for-all", ONE_FOR_ALL, {_FACTORS: "[0]"})


@exercise(augmentation.adjust_contrast, returns="out", banned=READY_MADE)
def adjust_contrast(draw: Draw) -> Iterator[Case]:
    r"""Contrast is how far the pixels lie from the image's mean $\mu$. Scaling that distance,
    $x' = \mu + f\,(x - \mu)$, makes the image starker or flatter without making it brighter.
    """
    yield from _photometric_cases(draw)


_MEAN = "images.mean(dim=(1, 2, 3), keepdim=True)"
adjust_contrast.slip(
    "not-clipped", _NOT_CLIPPED, *({".clamp(0, 1)": end} for end in ("", ".clamp(max=1)"))
)
adjust_contrast.slip(
    "wrong-mean",
    "The values are stretched about another centre. It is one mean per image, over all of that "
    "image's channels and pixels.",
    *({"(1, 2, 3)": axes} for axes in ("(2, 3)", "(0, 1, 2, 3)", "(0, 2, 3)", "1")),
    {_MEAN: "0.5"},
)
adjust_contrast.slip(
    "mean-not-added-back",
    "The mean is subtracted and never added back, so the image goes dark.",
    {"(mean + factors": "(factors"},
)
adjust_contrast.slip(
    "brightness-for-contrast",
    "Scaling the pixels themselves changes brightness. Scale their distance from the mean.",
    {_MEAN: "0"},
)
adjust_contrast.slip(
    "factors-along-wrong-axis", _FACTORS_MISALIGNED, {_FACTORS: ""}, {_FACTORS: "[:, None, None]"}
)
