"""Convolution, forward and backward."""

from collections.abc import Iterator

import numpy as np

from lis640_grader import Case, Draw, exercise
from lis640_solutions import conv

from ... import sliding, sliding_loops

# (N, C, H, W), (F, KH, KW), then the stride and the padding, where they are not the defaults.
# Students' loops visit every output, so there are few: about 130 in all.
LAYERS = {
    "several images, channels and filters": ((2, 3, 3, 3), (2, 2, 2), ()),
    "padding 1 keeps the size": ((1, 2, 3, 3), (1, 3, 3), (1, 1)),
    "padding 2, and a kernel larger than the image": ((1, 1, 2, 2), (1, 4, 4), (1, 2)),
    "stride 2": ((1, 1, 5, 5), (2, 3, 3), (2,)),
    "padding 1, and a stride that does not divide": ((2, 1, 3, 3), (1, 2, 2), (2, 1)),
    "a wide image": ((2, 2, 2, 4), (1, 2, 2), (1, 0)),
    "a tall image, stride 2 and padding 1": ((1, 1, 5, 3), (2, 3, 3), (2, 1)),
    "a wide kernel": ((1, 1, 3, 3), (3, 2, 3), (1, 0)),
    "a tall kernel, stride 2 and padding 2": ((1, 2, 3, 3), (1, 5, 3), (2, 2)),
    "a leftover row and column": ((1, 1, 4, 7), (1, 3, 2), (2, 0)),
    "a 1 x 1 kernel": ((1, 3, 2, 2), (2, 1, 1), ()),
    "a stride larger than the kernel": ((1, 1, 7, 7), (1, 2, 2), (3, 0)),
    "a kernel as large as the image": ((3, 1, 2, 3), (2, 2, 3), (1, 0)),
    "a wide image, padding 2 and a leftover row": ((1, 1, 2, 3), (1, 3, 3), (2, 2)),
    "everything at once": ((2, 2, 3, 4), (2, 2, 3), (2, 1)),
}
NOT_ONE = "the padding is not 1"
TRAITS = sliding.traits(lambda case: case.w.shape[2:]) | {
    NOT_ONE: lambda case: case.padding != 1,
    "there is more than one filter": lambda case: len(case.w) > 1,
}
FLIPPED = (
    "kernel-flipped",
    "The filter is turned by 180 degrees, as in a mathematician's convolution. In a network, its "
    "top left weight meets the window's top left pixel.",
)


@exercise(
    conv.conv2d_forward,
    returns="out",
    banned=[
        *("conv2d", "conv3d", "conv_transpose2d", "convolution"),
        *("correlate", "correlate2d", "convolve", "convolve2d", "fftconvolve", "oaconvolve"),
    ],
    traits=TRAITS,
)
def conv2d_forward(draw: Draw) -> Iterator[Case]:
    r"""A fully connected layer would need a weight for every pixel and every output. A
    **convolution** slides one small filter over the image, and uses the same weights everywhere:

    $$\text{out}_{n,f,i,j} = b_f + \sum_{c,u,v} w_{f,c,u,v}\; x_{n,\,c,\,is+u,\,js+v}$$

    Here $s$ is the stride, and $x$ is the padded image. Each filter spans all the input channels,
    and makes one output channel. Loops are fine.
    """
    x, w = np.arange(1.0, 10).reshape(1, 1, 3, 3), np.array([[[[1.0, 0.0], [2.0, -1.0]]]])
    yield Case("small whole numbers", x, w, np.array([10.0]))
    for label, (image, (filters, *kernel), settings) in LAYERS.items():
        x, w = draw.signed(*image), draw.signed(filters, image[1], *kernel)
        yield Case(label, x, w, draw.signed(filters, low=0.5), *settings)


_forward = sliding.LoopSlips(conv2d_forward, sliding_loops.conv_forward)
_forward.add_for_forward()
conv2d_forward.symptom(*sliding.PADDING_ASSUMED, when=NOT_ONE)
conv2d_forward.symptom(*sliding.PADDING_ASSUMED, when="padding > 1")
_forward.add(
    *sliding.PADDING_ASSUMED,
    {"_padded(x, padding": "_padded(x, 1"},
    {"_padded(x, padding": "_padded(x, (w.shape[2] - 1) // 2"},
    {"    padded =": "    padding = 1\n    padded ="},
    {"    padded =": "    padding = (w.shape[2] - 1) // 2\n    padded ="},
    {"    padded =": "    padding = w.shape[2] // 2\n    padded ="},
)
_BIAS = " + b[:, None, None]"
conv2d_forward.slip(*FLIPPED, {"windows, w)": "windows, w.flip(2, 3))"})
conv2d_forward.slip(
    "bias-missing", "The bias is left out. Each filter adds its own to every output.", {_BIAS: ""}
)
conv2d_forward.slip(
    "bias-repeated",
    "The bias is added inside the sum, once for each channel or weight. Add it once per output.",
    {_BIAS: f"{_BIAS} * w.shape[1]"},
    {_BIAS: f"{_BIAS} * w[0].numel()"},
)
conv2d_forward.slip(
    "channels-not-summed",
    "Only one input channel reaches the output. A filter spans all of them, and their products "
    "add up.",
    {"windows, w)": "windows[:, -1:], w[:, -1:])"},
    {"windows, w)": "windows[:, :1], w[:, :1])"},
)
conv2d_forward.slip(
    "mean-for-sum",
    "The products of a window are averaged. A convolution adds them up.",
    {"windows, w)": "windows, w) / w[0].numel()"},
)
conv2d_forward.slip(
    "images-summed",
    "The sum runs over the images of the batch too. Each image has its own output.",
    {"windows, w)": "windows.sum(dim=0).expand_as(windows), w)"},
)


@exercise(
    conv.conv2d_backward,
    backward_of=conv.conv2d_forward,
    gradient_of="x w b",
    returns="dx dw db",
    banned=["conv2d_input", "conv2d_weight", "convolution_backward"],
    traits=TRAITS,
    edges=[sliding.UNPADDED],
)
def conv2d_backward(draw: Draw) -> Iterator[Case]:
    r"""Each output is a small linear layer: the dot product of a window and a filter, plus a bias.
    So, with $g$ the gradient of that one output,

    - the window's gradient grows by $g$ times the filter,
    - the filter's gradient grows by $g$ times the window,
    - the bias's gradient grows by $g$.

    Visit the same windows as the forward pass. Work on the padded image, and cut the padding off
    `dx` at the end.
    """
    yield from conv2d_forward.cases(draw)


_backward = sliding.LoopSlips(conv2d_backward, sliding_loops.conv_backward)
_backward.add_for_backward()
conv2d_backward.symptom(*sliding.PADDING_ASSUMED, when=NOT_ONE)
_LAST_DX = {"+= (grad * w).sum(dim=1)": "= (grad * w)[:, -1]"}
_LAST_DW = {
    "+= (grad * padded[window][:, None]).sum(dim=0)": "= (grad * padded[window][:, None])[-1]"
}
_backward.add(
    sliding.OVERWRITES[0],
    "A gradient is overwritten inside a loop. Each weight serves every window of every image, and "
    "each pixel serves every filter and every window that covers it: add up all their shares.",
    _LAST_DX,
    _LAST_DW,
    _LAST_DX | _LAST_DW,
    {"dw +=": "dw ="},
    {"grad_out.sum(dim=(0, 2, 3))": "grad_out[-1].sum(dim=(1, 2))"},
    {"grad_out.sum(dim=(0, 2, 3))": "grad_out[-1, :, -1, -1]"},
)
conv2d_backward.slip(*FLIPPED, {"grad_out, w)": "grad_out, w.flip(2, 3))"})
_DB = "grad_out.sum(dim=(0, 2, 3))"
conv2d_backward.slip(
    "gradient-averaged",
    "A gradient is averaged. Any averaging is the loss's job, and is already in grad_out: a layer "
    "adds up the contributions of all its images and places.",
    {_DB: f"{_DB} / len(x)"},
    {_DB: "grad_out.mean(dim=(0, 2, 3))"},
    {"grad_out, windows)": "grad_out, windows) / len(x)"},
    {_DB: f"{_DB} / len(x)", "grad_out, windows)": "grad_out, windows) / len(x)"},
)
conv2d_backward.slip(
    "bias-gradient-axis",
    "The bias gradient is summed over the wrong axes. A filter's bias serves every image, row and "
    "column, so only the filter axis remains.",
    *({"dim=(0, 2, 3)": axes} for axes in ("", "dim=0", "dim=(2, 3)", "dim=(1, 2, 3)")),
)


@exercise(conv.merge_conv_layers, returns="w b")
def merge_conv_layers(draw: Draw) -> Iterator[Case]:
    r"""A convolution is linear, so two in a row, with no activation between them, are one larger
    convolution. The second filter's weight at $(i, j)$ reads the first layer's output $(i, j)$
    places further on, so it adds a shifted copy of the first filter:

    $$w_{f,c,\,i+u,\,j+v} \mathrel{+}= \sum_m w^{(2)}_{f,m,i,j}\; w^{(1)}_{m,c,u,v}$$

    The first bias passes through the second filter too.
    """
    w1, w2 = np.array([[[[1.0, 2.0]]]]), np.array([[[[3.0, 1.0]]]])
    yield Case("small whole numbers", w1, np.array([1.0]), w2, np.array([2.0]))
    for label, (c, m, f, first, second) in {
        "two 1 x 1 layers": (2, 3, 2, (1, 1), (1, 1)),
        "two 2 x 2 layers": (1, 1, 1, (2, 2), (2, 2)),
        "two 3 x 3 layers": (1, 1, 1, (3, 3), (3, 3)),
        "1 x 1 comes first": (2, 1, 1, (1, 1), (2, 2)),
        "1 x 1 comes second": (1, 2, 3, (2, 2), (1, 1)),
        "a row, then a column": (1, 2, 1, (1, 3), (2, 1)),
        "a column, then a row": (1, 1, 2, (3, 1), (1, 2)),
        "different sizes": (1, 1, 1, (2, 3), (3, 2)),
        "several channels everywhere": (2, 2, 2, (1, 2), (1, 2)),
    }.items():
        w1, w2 = draw.signed(m, c, *first), draw.signed(f, m, *second)
        yield Case(label, w1, draw.signed(m), w2, draw.signed(f))


_THROUGH = "w2.sum(dim=(2, 3)) @ b1"
merge_conv_layers.slip(
    "first-bias-not-transformed",
    "The first bias is in every pixel that the second layer sees, so each of the second filter's "
    "weights multiplies it.",
    {_THROUGH: "b1"},
    {_THROUGH: "0"},
    {_THROUGH: "w2[:, :, 0, 0] @ b1"},
)
merge_conv_layers.slip("bias-missing", "The second bias is left out.", {"@ b1 + b2": "@ b1"})
merge_conv_layers.slip(
    "kernel-flipped",
    "One filter is turned by 180 degrees. The two offsets add up, so sliding one filter over the "
    "other, as a layer does, combines them the wrong way round.",
    {", w2, w1)": ", w2.flip(2, 3), w1)"},
    {", w2, w1)": ", w2, w1.flip(2, 3))"},
)
