"""Geometric and photometric distortion, and cutout."""

from collections.abc import Iterator

import numpy as np

from lis640_grader import Case, Draw, exercise
from lis640_solutions import augmentation

from .measures import call_cutout, measure_cutout

_READY_MADE = ["torchvision"]
_NOT_SQUARE = {"the image is not square": lambda case: case.images.shape[2] != case.images.shape[3]}
_HEIGHT_AND_WIDTH = "Height and width are mixed up somewhere: images are (N, C, H, W)."
_ONE_FOR_ALL = "Every image is treated like the first. Each has its own entry in the argument."


@exercise(augmentation.horizontal_flip, returns="out", banned=_READY_MADE)
def horizontal_flip(draw: Draw) -> Iterator[Case]:
    """A mirrored cat is still a cat, so flipping a random half of each batch doubles the data for
    free. An augmentation must keep the label true: do not flip digits or text.
    """
    for label, shape, flip in [
        ("one small image", (1, 2, 3), [1]),
        ("the second of two", (1, 2, 3), [0, 1]),
        ("the first of two", (1, 3, 3), [1, 0]),
        ("all of them", (1, 2, 4), [1, 1, 1]),
        ("none of them", (1, 2, 4), [0, 0]),
        ("colour images", (3, 4, 4), [1, 0, 1, 1]),
        ("one row", (2, 1, 5), [1, 0]),
        ("tall images", (2, 5, 2), [0, 1, 1]),
        ("an odd width", (3, 2, 5), [1, 0]),
        ("every axis the same length", (3, 3, 3), [0, 1, 0]),
    ]:
        yield Case(label, draw.uniform(len(flip), *shape), np.array(flip, dtype=bool))


horizontal_flip.slip(
    "flips-wrong-axis",
    "Another axis is reversed. Left and right lie along the width, the last axis; and a single "
    "image has one axis fewer than the batch.",
    *({"flip(3)": f"flip({axes})"} for axes in ("2", "1", "2, 3")),
)
horizontal_flip.slip(
    "flips-every-image",
    "Every image is mirrored. Only those whose entry in flip is True should be.",
    {"flip[:, None, None, None]": "torch.tensor(True)"},
)
horizontal_flip.slip(
    "flips-the-others",
    "The images whose entry in flip is False are mirrored, and the chosen ones are not.",
    {"flip[:, None": "~flip[:, None"},
)
horizontal_flip.slip(
    "choice-along-width",
    "An (N,) tensor broadcasts along the last axis, the width. Give flip axes of length 1, so "
    "that it lines up with the images.",
    {"flip[:, None, None, None]": "flip"},
)


@exercise(
    augmentation.translate,
    returns="out",
    banned=[*_READY_MADE, "scipy.ndimage.shift"],
    traits={
        "a shift is as large as the image": lambda case: (
            (abs(case.down) >= case.images.shape[2]) | (abs(case.right) >= case.images.shape[3])
        ).any(),
        "a shift is 0": lambda case: not (case.down.all() and case.right.all()),
        "a shift is negative": lambda case: min(*case.down, *case.right) < 0,
        **_NOT_SQUARE,
    },
)
def translate(draw: Draw) -> Iterator[Case]:
    """An object is the same wherever it is in the picture. Shifting each image by a few random
    pixels teaches that. What leaves the frame is lost, and what is uncovered is filled with zeros.
    """
    for label, shape, down, right in [
        ("down and right", (1, 3, 3), [1], [1]),
        ("down only", (1, 3, 3), [1], [0]),
        ("left only", (1, 4, 4), [0], [-2]),
        ("up and left", (1, 4, 4), [-1], [-2]),
        ("a shift per image", (1, 4, 4), [1, -2, 2], [2, 1, -1]),
        ("one image stays", (2, 3, 3), [0, 1], [0, 2]),
        ("wide colour images", (3, 3, 6), [1, 2], [4, 1]),
        ("tall images", (2, 6, 3), [4, -3], [1, 2]),
        ("out of the frame", (1, 3, 3), [4, 1], [1, 1]),
        ("out of the frame to the left", (1, 4, 4), [1, 2], [-6, 1]),
        ("right only", (2, 4, 4), [0, 0], [1, 3]),
    ]:
        yield Case(label, draw.uniform(len(down), *shape, low=0.1), np.array(down), np.array(right))


_MOVED = "torch.where(inside, moved, 0)"
translate.slip(
    "wraps-around",
    "What leaves one side comes back on the other, as with roll or a negative index. The "
    "uncovered pixels must be 0.",
    {
        "rows.clamp(0, height - 1)": "(rows % height)",
        "columns.clamp(0, width - 1)": "(columns % width)",
        _MOVED: "moved",
    },
)
translate.slip(
    "repeats-the-edge",
    "The uncovered pixels repeat the edge of the image. They must be 0.",
    {_MOVED: "moved"},
)
translate.slip(
    "moves-the-opposite-way",
    "The image moves the opposite way. To move it down, each output pixel reads from a row above.",
    {"- down[:": "+ down[:", "- right[:": "+ right[:"},
    {"- down[:": "+ down[:"},
    {"- right[:": "+ right[:"},
)
translate.slip(
    "shifts-swapped",
    "The shifts are swapped: down moves along the rows' axis (H), right along the columns' (W).",
    {"- down[:": "- right[0:][:", "- right[:": "- down[:"},
)
translate.slip(
    "one-setting-for-all", _ONE_FOR_ALL, {"- down[:,": "- down[:1,", "- right[:,": "- right[:1,"}
)
translate.symptom(
    "zero-shift-slice",
    "A shift of 0 goes wrong. A slice that ends at -0 is empty, since -0 is just 0.",
    when="a shift is 0",
)
translate.symptom(
    "shift-past-the-edge",
    "A shift larger than the image goes wrong: a slice's negative bound counts from the other "
    "end. Such an image should come out all zero.",
    when="a shift is as large as the image",
)
translate.symptom("height-width-mixed-up", _HEIGHT_AND_WIDTH, when="the image is not square")


@exercise(
    augmentation.rotate,
    points=2,
    returns="out",
    banned=[*_READY_MADE, "scipy.ndimage.rotate"],
    traits=_NOT_SQUARE,
)
def rotate(draw: Draw) -> Iterator[Case]:
    r"""To rotate an image, work backwards: for each *output* pixel, find where it came from. That
    point lies between pixels, so blend the four around it. A point $a$ rows and $b$ columns past
    pixel $(i, j)$ gets

    $$(1-a)(1-b)\,x_{i,j} + (1-a)\,b\,x_{i,j+1} + a\,(1-b)\,x_{i+1,j} + a\,b\,x_{i+1,j+1}$$
    """
    for label, shape, degrees in [
        ("a quarter turn", (1, 3, 3), [90]),
        ("a quarter turn clockwise", (1, 4, 4), [-90]),
        ("a half turn", (1, 4, 4), [180]),
        ("no turn", (1, 4, 4), [0]),
        ("a small angle", (1, 5, 5), [draw.integer(8, 20)]),
        ("an angle per image", (1, 4, 4), [25, -40, 110]),
        ("colour images", (3, 5, 5), [draw.integer(31, 44), -15]),
        ("a wide image", (1, 3, 6), [draw.integer(20, 28)]),
        ("a tall image", (2, 6, 4), [-draw.integer(48, 58)]),
        ("a quarter turn of a wide image", (1, 3, 5), [90]),
    ]:
        yield Case(label, draw.uniform(len(degrees), *shape), np.array(degrees, dtype=float))


rotate.slip(
    "turns-clockwise",
    "The image turns clockwise. Rows count downwards, and the formula maps output to input: check "
    "the signs of the sines.",
    {".deg2rad()": ".deg2rad().neg()"},
)
rotate.slip(
    "degrees-as-radians",
    "The degrees go straight into sin and cos, which take radians.",
    {".deg2rad()": ""},
    {".deg2rad()": ".neg()"},
)
rotate.slip(
    "wrong-centre",
    "The image turns about the wrong point. Pixels are numbered from 0, so the middle of H rows is "
    "at (H - 1) / 2.",
    *(
        {
            "[:, None] - (height - 1) / 2": f"[:, None] - {row}",
            "precise) - (width - 1) / 2": f"precise) - {column}",
            "y * angles.cos()": f"y * angles.cos() + {row} - (height - 1) / 2",
            "y * angles.sin()": f"y * angles.sin() + {column} - (width - 1) / 2",
        }
        for row, column in [("height / 2", "width / 2"), ("height // 2", "width // 2"), (0, 0)]
    ),
)
rotate.slip(
    "stretches-oblong-images",
    "The turn is made in coordinates from -1 to 1 on both axes, as affine_grid has them, which "
    "distorts an image that is not square. Turn in pixels, and scale afterwards.",
    {
        "x * angles.sin()": "x * angles.sin() * height / width",
        "y * angles.sin()": "y * angles.sin() * width / height",
    },
)
rotate.slip(
    "corners-misaligned",
    "The grid's scale does not fit align_corners. With True, -1 and 1 are the centres of the outer "
    "pixels; with False, their outer edges.",
    {"align_corners=False": "align_corners=True"},
    {"(width / 2), rows / (height / 2)": "((width - 1) / 2), rows / ((height - 1) / 2)"},
)
rotate.slip(
    "nearest-pixel",
    "Each output copies the nearest pixel. Bilinear interpolation blends the four around the point.",
    {"align_corners": 'mode="nearest", align_corners'},
)
rotate.slip(
    "repeats-the-edge",
    "Points outside the image take the value of its edge. They must count as 0.",
    {"align_corners": 'padding_mode="border", align_corners'},
)
rotate.symptom("height-width-mixed-up", _HEIGHT_AND_WIDTH, when="the image is not square")


def _photometric_cases(draw: Draw) -> Iterator[Case]:
    for label, shape, factors in [
        ("a factor below 1", (1, 2, 2), [0.5]),
        ("a large factor, so that values clip", (1, 3, 3), [3]),
        ("a factor of 1", (1, 2, 3), [1]),
        ("a factor of 0", (1, 2, 3), [0]),
        ("a factor per image", (1, 2, 3), [0.25, 1.5]),
        ("a colour image", (3, 2, 2), [0.75]),
        ("a batch of colour images", (3, 4, 4), [0.5, 1.25, 2, 0.125]),
        ("every axis the same length", (3, 3, 3), [1.75, 0.25, 0.75]),
        ("wide images", (2, 2, 5), [2.5, 0.5]),
        ("tall images", (2, 5, 2), [0.375, 4, 1]),
    ]:
        images = draw.distinct(len(factors), *shape, low=0, high=1)
        yield Case(label, images, np.array(factors, dtype=float))


_NOT_CLIPPED = "Values leave the range from 0 to 1, which no pixel can. Clip the result to it."
_FACTORS = "[:, None, None, None]"
_FACTORS_MISALIGNED = (
    "The factors line up with another axis than the images'. Broadcasting matches axes from the "
    "last one backwards, so they need three axes of length 1 after their own."
)


@exercise(augmentation.adjust_brightness, returns="out", banned=_READY_MADE)
def adjust_brightness(draw: Draw) -> Iterator[Case]:
    r"""Photometric distortions change the pixels' values and leave them in place. More or less light
    scales every value by one factor, $x' = f x$, up to the brightest that the sensor can record.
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
adjust_brightness.slip("one-setting-for-all", _ONE_FOR_ALL, {_FACTORS: "[0]"})


@exercise(augmentation.adjust_contrast, returns="out", banned=_READY_MADE)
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
    "The pixels themselves are scaled, which changes brightness. Scale their distance from the mean.",
    {_MEAN: "0"},
)
adjust_contrast.slip(
    "factors-along-wrong-axis", _FACTORS_MISALIGNED, {_FACTORS: ""}, {_FACTORS: "[:, None, None]"}
)


@exercise(
    augmentation.cutout,
    banned=_READY_MADE,
    driver=call_cutout,
    measure=measure_cutout,
    traits=_NOT_SQUARE,
)
def cutout(draw: Draw) -> Iterator[Case]:
    """Cutout hides a random square of each training image, so the network must learn to recognise an
    object from any part of it. It masks and does not crop: the image keeps its shape.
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
_FILLED = "images.masked_fill(square, 0)"
cutout.slip(
    "crops",
    "You return the square, or the image cropped to it. Cutout hides the square and keeps the rest "
    "of the image, in its own shape.",
    {_FILLED: "images[:, :, :size, :size]"},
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
    {
        _FILLED: "images.masked_fill(square & (torch.arange(images.shape[1]) == 0)[:, None, None], 0)"
    },
)
cutout.slip(
    "last-place-never-chosen",
    "The square never touches the bottom or right edge. Count the places where it fits, and check "
    "whether your random function includes its upper bound.",
    {_TOP: "randint(height - size,", _LEFT: "randint(width - size,"},
    {_TOP: "randint(max(height - size, 1),", _LEFT: "randint(max(width - size, 1),"},
)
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
    {
        _TOP: "randint(height,",
        _LEFT: "randint(width,",
        "    rows = torch": "    top, left = top.clamp(max=height - size), left.clamp(max=width - size)"
        "\n    rows = torch",
    },
)
cutout.symptom("height-width-mixed-up", _HEIGHT_AND_WIDTH, when="the image is not square")
