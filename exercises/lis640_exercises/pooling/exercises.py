"""Max and average pooling, forward and backward."""

from collections.abc import Iterator

import numpy as np

from lis640_grader import Case, Draw, exercise
from lis640_solutions import pooling, shapes

from .. import sliding, sliding_loops

MIXED, POSITIVE, NEGATIVE = (-3, 3), (0.5, 5), (-6, -0.5)
# (N, C, H, W), the range of the values, the kernel, the stride and, if there is any, the padding.
# Students' loops visit every output, so there are few: about 110 in all.
LAYERS = {
    "several images and channels": ((2, 3, 2, 4), MIXED, (2, 2), 2),
    "overlapping windows": ((1, 1, 3, 3), MIXED, (2, 2), 1),
    "3 x 3 windows with stride 2": ((1, 2, 5, 5), MIXED, (3, 3), 2),
    "a leftover row and column": ((2, 1, 5, 5), MIXED, (2, 2), 2),
    "gaps between the windows": ((1, 1, 5, 5), MIXED, (2, 2), 3),
    "a wide kernel": ((1, 2, 3, 3), MIXED, (2, 3), 1),
    "a tall kernel": ((1, 1, 4, 5), MIXED, (2, 1), 2),
    "only negative values": ((1, 2, 6, 3), NEGATIVE, (3, 3), 3),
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
PADDING_WINS = (
    "padding-wins",
    "The padding beats negative values. Zeros suit a convolution, but here the padding must be "
    "lower than any value can be.",
)
ACROSS_CHANNELS = (
    "pools-across-channels",
    "A window takes in several channels or images. Each channel of each image is pooled by itself.",
)
DIVISOR = (
    "wrong-divisor",
    "The divisor is wrong or missing. It is the number of cells in a window: its height times its "
    "width.",
)
PADDING_UNCOUNTED = (
    "padding-not-counted",
    "Windows on the border are divided by their real pixels only. Here the padding's zeros count.",
)


@exercise(shapes.pool_output_shape, returns="N C H_out W_out")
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


def _images(draw: Draw) -> Iterator[Case]:
    x = np.array([[1.0, 5, 2, 0], [3, 7, 8, 6], [13, 4, 9, 12], [10, 11, 15, 14]])
    yield Case("small whole numbers", x[None, None], (2, 2), 2)
    for label, (shape, (low, high), *settings) in LAYERS.items():
        yield Case(label, draw.distinct(*shape, low=low, high=high), *settings)


def _loop_slips(slips: sliding.LoopSlips) -> sliding.LoopSlips:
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


def _forward_slips(slips: sliding.LoopSlips, reduction: str) -> sliding.LoopSlips:
    _loop_slips(slips).add_for_forward()
    height, width = (f"({n} + 2 * padding) // stride + 1" for n in ("height - kh", "width - kw"))
    tiles = "n, c, h // kernel[0], kernel[0], w // kernel[1], kernel[1]"
    slips.add(
        *STRIDE_IS_KERNEL,
        {height: "height // stride", width: "width // stride"},
        {height: "height // kh", width: "width // kw", "i * stride, j * stride": "i * kh, j * kw"},
        {"out = _": f"n, c, h, w = padded.shape; return padded.reshape({tiles}).{reduction}; _"},
    )
    return slips


@exercise(
    pooling.max_pool_forward,
    returns="out",
    banned=["max_pool2d", "max_pool2d_with_indices", "max_pool3d"],
    traits=TRAITS,
)
def max_pool_forward(draw: Draw) -> Iterator[Case]:
    r"""**Max pooling** keeps the largest value of each window, in each channel:

    $$\text{out}_{n,c,i,j} = \max_{u,v}\; x_{n,\,c,\,is+u,\,js+v}$$

    It shrinks the image, has no parameters, and cares little where in the window a feature lies.
    The stride $s$ often equals the kernel size, but not always: AlexNet's windows overlap.
    """
    yield from _images(draw)


_max_forward = _forward_slips(
    sliding.LoopSlips(max_pool_forward, sliding_loops.max_forward), "amax((3, 5))"
)
max_pool_forward.symptom(*PADDING_WINS, when=PADDED_NEGATIVES)
max_pool_forward.slip(*PADDING_WINS, {"-math.inf": "0.0"})
_max_forward.add(*ACROSS_CHANNELS, {"dim=(2, 3))": "dim=(1, 2, 3))[:, None]"}, {"dim=(2, 3)": ""})
_max_forward.add(
    "not-the-maximum",
    "Each window gives its mean, its smallest value or a position. Keep its largest value.",
    {"amax": "mean"},
    {"amax": "amin"},
    {"amax(dim=(2, 3))": "flatten(2).argmax(dim=2)"},
)
max_pool_forward.slip(
    "maximum-starts-at-zero",
    "A window of negative values gives 0. The search for the maximum must not start from 0.",
    {"dim=(4, 5))": "dim=(4, 5)).clamp(min=0)"},
)


@exercise(
    pooling.max_pool_backward,
    backward_of=pooling.max_pool_forward,
    gradient_of="x",
    returns="dx",
    banned=["max_unpool2d", "max_pool2d_with_indices_backward"],
    traits=TRAITS,
)
def max_pool_backward(draw: Draw) -> Iterator[Case]:
    r"""Only a window's largest input affects its output, so that input gets the window's whole
    gradient, and the others get none.

    When windows overlap, one input can win several of them. It then gets all their gradients.
    """
    for case in _images(draw):
        x, (height, width), stride, *padding = case.args
        if min(height, width) > stride:
            # The peak moves to a pixel that the first window shares, so that it wins twice.
            first, (edge,) = x[0, 0], padding or [0]
            peak = np.unravel_index(first.argmax(), first.shape)
            shared = min(height - edge, len(first)) - 1, min(width - edge, first.shape[1]) - 1
            first[peak], first[shared] = first[shared], first[peak]
        yield case


_max_backward = _loop_slips(sliding.LoopSlips(max_pool_backward, sliding_loops.max_backward))
_max_backward.add_for_backward()
max_pool_backward.symptom(*PADDING_WINS, when=PADDED_NEGATIVES)
max_pool_backward.slip(*PADDING_WINS, {"-math.inf": "0.0"})
_WINNER_SET = {"+= wins * grad": "= torch.where(wins, grad, dpadded[window])"}
_max_backward.add(*sliding.OVERWRITES, _WINNER_SET)
# The commonest mistake often comes with a second one.
for (_, _hint), _edits in [
    (PADDING_WINS, {"-torch.inf": "0"}),
    (sliding.PADDING_SLICE, sliding.NEGATIVE_CROP),
]:
    _max_backward.add(
        sliding.OVERWRITES[0],
        f"{sliding.OVERWRITES[1]}\n{_hint}",
        _WINNER_SET | _edits,
        {"+= wins": "= wins"} | _edits,
    )
_max_backward.add(
    "window-offset-missing",
    "The gradients pile up in the top left corner. The winner's position within its window must "
    "be added to the window's own position in the image.",
    {"dpadded[window] +=": "dpadded[..., : kernel[0], : kernel[1]] +="},
)
_max_backward.add(
    *ACROSS_CHANNELS, {"dim=(2, 3)": "dim=(1, 2, 3)"}, {"dim=(2, 3)": "dim=(0, 1, 2, 3)"}
)
_max_backward.add(
    "gradient-to-whole-window",
    "Every input of a window gets some gradient. Only the largest affects the output.",
    {"wins * grad": "grad"},
    {"wins * grad": "grad / wins[0, 0].numel()"},
)
_max_backward.add(
    "output-used-as-slope",
    "The gradient is multiplied by the winner's value. The winner is copied, so its slope is 1.",
    {"wins * grad": "torch.where(wins, padded[window], 0) * grad"},
)


@exercise(
    pooling.avg_pool_forward, returns="out", banned=["avg_pool2d", "avg_pool3d"], traits=TRAITS
)
def avg_pool_forward(draw: Draw) -> Iterator[Case]:
    r"""**Average pooling** keeps the mean of each $k_h \times k_w$ window, in each channel:

    $$\text{out}_{n,c,i,j} = \frac{1}{k_h k_w} \sum_{u,v} x_{n,\,c,\,is+u,\,js+v}$$

    With one window as large as the image it is *global* average pooling, which ends a ResNet.
    """
    yield from _images(draw)


_MEAN = "padded[window].mean(dim=(2, 3))"
_REAL_CELLS = "_padded(torch.ones_like(x), padding, 0)[window][0, 0].sum()"
_WRONG_DIVISORS = ("1", "kernel[0] ** 2", "kernel[0]", "sum(kernel)", "stride**2")
_avg_forward = _forward_slips(
    sliding.LoopSlips(avg_pool_forward, sliding_loops.avg_forward), "mean((3, 5))"
)
_avg_forward.add(
    *DIVISOR, *({_MEAN: f"padded[window].sum(dim=(2, 3)) / {d}"} for d in _WRONG_DIVISORS)
)
_avg_forward.add(*PADDING_UNCOUNTED, {_MEAN: f"padded[window].sum(dim=(2, 3)) / {_REAL_CELLS}"})
_avg_forward.add(
    *ACROSS_CHANNELS,
    {_MEAN: "padded[window].mean(dim=(1, 2, 3))[:, None]"},
    {_MEAN: "padded[window].mean()"},
)


@exercise(
    pooling.avg_pool_backward,
    backward_of=pooling.avg_pool_forward,
    gradient_of="x",
    returns="dx",
    banned=["avg_pool2d_backward"],
    traits=TRAITS,
)
def avg_pool_backward(draw: Draw) -> Iterator[Case]:
    r"""Each input of a window has the weight $1 / (k_h k_w)$ in its mean, so it gets that share of
    the window's gradient. The values of $x$ do not matter, only its shape.

    An input that lies in several windows gets a share from each, and one in no window gets 0.
    """
    yield from _images(draw)


_CELLS = "(kernel[0] * kernel[1])"
_avg_backward = _loop_slips(sliding.LoopSlips(avg_pool_backward, sliding_loops.avg_backward))
_avg_backward.add_for_backward()
_avg_backward.add(*DIVISOR, *({_CELLS: divisor} for divisor in _WRONG_DIVISORS))
_avg_backward.add(*PADDING_UNCOUNTED, {_CELLS: _REAL_CELLS})
