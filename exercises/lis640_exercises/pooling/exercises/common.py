"""The cases and the mistakes that max and average pooling share."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lis640_grader import Case, Draw

from ... import sliding

MIXED, POSITIVE, NEGATIVE = (-3, 3), (0.5, 5), (-6, -0.5)
# (N, C, H, W), the range of the values, the kernel, the stride and, unless left out, the padding.
# Students' loops visit every output, so there are few: about 110 in all.
LAYERS: dict[str, tuple[Any, ...]] = {
    "several images and channels": ((2, 3, 2, 4), MIXED, (2, 2), 2),
    "overlapping windows": ((1, 1, 3, 3), MIXED, (2, 2), 1, 0),
    "3 x 3 windows with stride 2": ((1, 2, 5, 5), MIXED, (3, 3), 2),
    "a leftover row and column": ((2, 1, 5, 5), MIXED, (2, 2), 2, 0),
    "gaps between the windows": ((1, 1, 5, 5), MIXED, (2, 2), 3, 0),
    "a wide kernel": ((1, 2, 3, 3), MIXED, (2, 3), 1),
    "a tall kernel": ((1, 1, 4, 5), MIXED, (2, 1), 2, 0),
    "only negative values": ((1, 2, 6, 3), NEGATIVE, (3, 3), 3, 0),
    "a wide image, overlap and leftovers": ((2, 1, 4, 6), MIXED, (3, 3), 2),
    "one window for the whole image": ((2, 2, 2, 3), MIXED, (2, 3), 1),
    "padding 1 and overlap": ((2, 1, 3, 3), POSITIVE, (3, 3), 2, 1),
    "padding 1 and a tall kernel": ((1, 1, 4, 4), POSITIVE, (3, 2), 3, 1),
    "padding 1 around negative values": ((1, 1, 4, 4), NEGATIVE, (2, 2), 2, 1),
    "padding 2 around negative values": ((1, 1, 4, 3), NEGATIVE, (4, 5), 2, 2),
    "padding 1 around very negative values": ((1, 2, 5, 5), (-90, -50), (3, 3), 3, 1),
}
OTHER_STRIDE = "the stride differs from the kernel size"
PADDED_NEGATIVES = "negative values meet the padding"
TRAITS = sliding.traits(lambda case: case.kernel) | {
    OTHER_STRIDE: lambda case: {*case.kernel} != {case.stride},
    PADDED_NEGATIVES: lambda case: case.padding and case.x.min() < 0,
}
STRIDE_IS_KERNEL = (
    "stride-assumed-equal-to-kernel",
    "The code assumes that each window starts where the last one ended. The stride is a setting "
    "of its own: windows may overlap, or leave gaps.",
)
ACROSS_CHANNELS = (
    "pools-across-channels",
    "A window takes in several channels or images. Each channel of each image is pooled by itself.",
)


def images(draw: Draw) -> Iterator[Case]:
    x = np.array([[1.0, 5, 2, 0], [3, 7, 8, 6], [13, 4, 9, 12], [10, 11, 15, 14]])
    yield Case("small whole numbers", x[None, None], (2, 2), 2)
    for label, (shape, (low, high), *settings) in LAYERS.items():
        yield Case(label, draw.distinct(*shape, low=low, high=high), *settings)


def stride_slips(slips: sliding.LoopSlips) -> sliding.LoopSlips:
    slips.exercise.symptom(*STRIDE_IS_KERNEL, when=OTHER_STRIDE)
    by_kernel = {"i * stride, j * stride": "i * kh, j * kw"}
    slips.add(
        *STRIDE_IS_KERNEL,
        by_kernel,
        by_kernel
        | {"kh + 2 * padding) // stride": "kh + 2 * padding) // kh"}
        | {"kw + 2 * padding) // stride": "kw + 2 * padding) // kw"},
        {"top + kh": "top + stride", "left + kw": "left + stride"},
        {"kh, kw = kernel": "kh = kw = stride"},
        {"-> Tensor:\n": "-> Tensor:\n    stride = kernel[0]\n"},
    )
    return slips


def forward_slips(slips: sliding.LoopSlips, reduction: str) -> sliding.LoopSlips:
    stride_slips(slips).add_for_forward()
    height, width = (f"({n} + 2 * padding) // stride + 1" for n in ("height - kh", "width - kw"))
    tiles = "n, c, h // kernel[0], kernel[0], w // kernel[1], kernel[1]"
    slips.add(
        *STRIDE_IS_KERNEL,
        {height: "height // stride", width: "width // stride"},
        {height: "height // kh", width: "width // kw"},
        {height: "height // kh", width: "width // kw", "i * stride, j * stride": "i * kh, j * kw"},
        {"out = _": f"n, c, h, w = padded.shape; return padded.reshape({tiles}).{reduction}; _"},
    )
    return slips
