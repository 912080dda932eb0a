"""Answers written as students write them, graded in a real worker."""

import pytest

CUTOUT = """
import random

def cutout(images, size):
    n, c, h, w = images.shape
    for image in images:
        top, left = random.randint(0, h - size), random.randint(0, w - size)
        image[:, top : top + size, left : left + size] = 0
    return images
"""
TRANSLATE = """
def translate(images, down, right):
    out = torch.zeros_like(images)
    n, c, h, w = images.shape
    for k, i, j in np.ndindex(n, h, w):
        if 0 <= i - down[k] < h and 0 <= j - right[k] < w:
            out[k, :, i, j] = images[k, :, i - down[k], j - right[k]]
    return out
"""
ROTATE = """
def rotate(images, degrees):
    out = torch.zeros(images.shape)
    n, c, h, w = images.shape
    for k, i, j in np.ndindex(n, h, w):
        t, y, x = math.radians(degrees[k]), i - (h - 1) / 2, j - (w - 1) / 2
        r = x * math.sin(t) + y * math.cos(t) + (h - 1) / 2
        s = x * math.cos(t) - y * math.sin(t) + (w - 1) / 2
        for a in (math.floor(r), math.floor(r) + 1):
            for b in (math.floor(s), math.floor(s) + 1):
                if 0 <= a < h and 0 <= b < w:
                    out[k, :, i, j] += (1 - abs(r - a)) * (1 - abs(s - b)) * images[k, :, a, b]
    return out
"""
FLIP = "def horizontal_flip(x, flip):\n    x[flip] = x[flip].flip(-1)\n    return x"
CONTRAST = """
def adjust_contrast(images, factors):
    return torch.stack([(f * x + (1 - f) * x.mean()).clip(0, 1) for x, f in zip(images, factors)])
"""


@pytest.mark.parametrize(
    "source",
    [
        CUTOUT,
        CUTOUT.replace("random.randint(0, h - size)", "np.random.randint(h - size + 1)"),
        CUTOUT.replace("return images", "return images.float()"),
        TRANSLATE,
        ROTATE,
        FLIP,
        CONTRAST,
    ],
    ids=lambda source: source[-40:],
)
def test_a_right_answer_passes(grade_function, source):
    result = grade_function(source)
    assert result.status == "passed", result.message


@pytest.mark.parametrize(
    ("source", "old", "new", "mistake"),
    [
        (CUTOUT, "random.randint", "np.random.randint", "last-place-never-chosen"),
        (CUTOUT, " - size)", " - 1)", "square-cut-off"),
        (
            CUTOUT,
            "for image in images:",
            "for image in [images.flatten(0, 1)]:",
            "same-square-for-all",
        ),
        (CUTOUT, "c, h, w = images.shape", "c, w, h = images.shape", "height-width-mixed-up"),
        (
            CUTOUT,
            "return images",
            "return images[..., top : top + size, left : left + size]",
            "crops",
        ),
        (TRANSLATE, "i - down", "i + down", "moves-the-opposite-way"),
        (TRANSLATE, "c, h, w", "c, w, h", "height-width-mixed-up"),
        (TRANSLATE, "0 <= ", "", "wraps-around"),
        (ROTATE, "math.radians", "float", "degrees-as-radians"),
        (ROTATE, " - 1) / 2", ") / 2", "wrong-centre"),
        (FLIP, "flip(-1)", "flip(2)", "flips-wrong-axis"),
        (CONTRAST, "x.mean()", "images.mean()", "wrong-mean"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_mistake_is_named(grade_function, source, old, new, mistake):
    result = grade_function(source.replace(old, new))
    assert result.mistake == mistake, result.message


@pytest.mark.parametrize("returned", ["images", "0 * images"])
def test_a_cutout_that_does_nothing_earns_nothing(grade_function, returned):
    result = grade_function(f"def cutout(images, size):\n    return {returned}")
    assert (result.score, result.mistake) == (0, None)
