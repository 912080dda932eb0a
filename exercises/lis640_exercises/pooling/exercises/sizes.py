"""The shape that pooling gives."""

from collections.abc import Iterator

from lis640_grader import Case, Draw, exercise
from lis640_solutions import shapes

from ... import sliding
from .common import (
    LAYERS,
    NEGATIVE,
    STRIDE_IS_KERNEL,
)


@exercise(
    shapes.pool_output_shape, returns="N C H_out W_out", weights={"N": 1, "H_out": 2, "W_out": 2}
)
def pool_output_shape(draw: Draw) -> Iterator[Case]:
    r"""Pooling slides a window just as a convolution does, so along each axis

    $$\text{size}_\text{out} = \left\lfloor \frac{\text{size} - k + 2p}{s} \right\rfloor + 1$$

    It treats each channel by itself, so their number stays the same.
    """
    yield Case("halving an image", (1, 3, 8, 8), (2, 2), 2)
    for label, ((n, c, height, width), values, kernel, stride, *padding) in LAYERS.items():
        if values != NEGATIVE or padding == [2]:
            grown = stride * draw.integer(1, 9)
            shape = n, c * draw.integer(3, 9), height + grown, width + grown
            yield Case(label.partition(" around")[0], shape, kernel, stride, *padding)


pool_output_shape.slip(
    *sliding.NOT_FLOORED, {"// stride": "/ stride"}, {") //": " + stride - 1) //"}
)
pool_output_shape.slip(
    *sliding.MIXED_UP,
    {"kernel[1]": "kernel[0]"},
    {"(width, kernel[1]": "(height, kernel[0]"},
    {"(height, kernel[0]": "(height, kernel[1]", "(width, kernel[1]": "(width, kernel[0]"},
)
pool_output_shape.slip(
    *STRIDE_IS_KERNEL,
    {"// stride": "// kernel"},
    {"(size - kernel + 2 * padding) // stride + 1": "size // kernel"},
    {"(size - kernel + 2 * padding) // stride + 1": "size // stride"},
    {"(size - kernel + 2 * padding) // stride + 1": "(size + 2 * padding) // stride"},
)
pool_output_shape.slip(
    "padding-one-sided",
    "The padding counts once, or not at all. It is added on both sides.",
    {"2 * padding": "padding"},
    {" + 2 * padding": ""},
)
