"""Flip, translation and rotation."""

from collections.abc import Iterator

import numpy as np

from lis640_grader import Case, Draw, exercise
from lis640_solutions import augmentation

from .common import HEIGHT_AND_WIDTH, NOT_SQUARE, ONE_FOR_ALL, READY_MADE


@exercise(augmentation.horizontal_flip, returns="out", banned=READY_MADE)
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
    banned=[*READY_MADE, "scipy.ndimage.shift"],
    traits={
        "a shift is as large as the image": lambda case: (
            (abs(case.down) >= case.images.shape[2]) | (abs(case.right) >= case.images.shape[3])
        ).any(),
        "a shift is 0": lambda case: not (case.down.all() and case.right.all()),
        "a shift is negative": lambda case: min(*case.down, *case.right) < 0,
        **NOT_SQUARE,
    },
    edges=["a shift is 0", "a shift is as large as the image"],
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
    {
        "(rows >= 0) & ": "",
        "(columns >= 0) & ": "",
        "rows.clamp(0, height - 1)": "(rows % height)",
        "columns.clamp(0, width - 1)": "(columns % width)",
        "    moved = images": "    images[0, 0, rows.min()]\n    moved = images",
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
    "one-setting-for-all", ONE_FOR_ALL, {"- down[:,": "- down[:1,", "- right[:,": "- right[:1,"}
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
translate.symptom("height-width-mixed-up", HEIGHT_AND_WIDTH, when="the image is not square")


@exercise(
    augmentation.rotate,
    points=2,
    returns="out",
    banned=[*READY_MADE, "scipy.ndimage.rotate"],
    traits=NOT_SQUARE,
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
    "Each output copies the nearest pixel. Bilinear interpolation blends the nearest four.",
    {"align_corners": 'mode="nearest", align_corners'},
)
rotate.slip(
    "repeats-the-edge",
    "Points outside the image take the value of its edge. They must count as 0.",
    {"align_corners": 'padding_mode="border", align_corners'},
)
rotate.symptom("height-width-mixed-up", HEIGHT_AND_WIDTH, when="the image is not square")
