"""The arithmetic of a convolution: sizes, receptive field, parameters and operations."""

from collections.abc import Iterator

from lis640_grader import Case, Draw, exercise
from lis640_solutions import shapes

from ... import sliding

NO_BIAS = ("bias-missing", "The biases are not counted. There is one for each output.")
ALWAYS_BIAS = ("bias-always-counted", "The biases are counted even when bias is False.")
ONE_BIAS = (
    "bias-count",
    "The number of biases is wrong. There is one for each output channel or feature.",
)
ONE_CHANNEL = (
    "input-channels-missing",
    "The input channels are left out. Each filter has its own weights for every one of them.",
)
ONE_SIDE = ("kernel-not-squared", "The kernel counts once. A filter has kernel x kernel places.")
DOUBLED = (
    "kernel-not-squared",
    "The kernel's side is doubled where it should be squared. A filter has kernel x kernel places.",
)


@exercise(
    shapes.conv_output_size,
    returns="size",
    traits={sliding.LEFTOVER: lambda c: (c.size - c.kernel + 2 * c.padding) % c.stride},
)
def conv_output_size(draw: Draw) -> Iterator[Case]:
    r"""A kernel of size $k$ can slide $W + 2p - k$ pixels across a padded input. It stops at every
    $s$-th, and also has its starting place:

    $$W_\text{out} = \left\lfloor \frac{W - k + 2p}{s} \right\rfloor + 1$$

    A last, partial step does not count, so the quotient is rounded down.
    """
    yield Case("a kernel of 3 on 7 pixels", 7, 3)
    yield Case("a kernel as large as the input", 5, 5)
    yield Case("a kernel larger than the input", draw.integer(2, 6), 7, 1, draw.integer(3, 6))
    yield Case("AlexNet's first layer", 227, 11, 4, 2)
    for label, (kernel, stride, padding, leftover) in {
        "padding 1": (3, 1, 1, 0),
        "padding 3": (4, 1, 3, 0),
        "a kernel of 1": (1, 2, 0, 0),
        "stride 2": (5, 2, 0, 0),
        "stride 3 with padding": (3, 3, 2, 0),
        "half a step left over": (3, 2, 0, 1),
        "half a step left over, with padding": (3, 2, 1, 1),
        "most of a step left over": (2, 4, 0, 3),
        "most of a step left over, with padding": (5, 3, 2, 2),
        "a little left over": (7, 5, 3, 1),
    }.items():
        size = draw.integer(5, 40) * stride + leftover + kernel - 2 * padding
        optional = [padding] if padding else []
        yield Case(label, size, kernel, stride, *optional)


_SIZE = "(size - kernel + 2 * padding) // stride"
_QUOTIENT = _SIZE.replace("//", "/")
conv_output_size.symptom(*sliding.NOT_FLOORED, when=sliding.LEFTOVER)
conv_output_size.slip(
    *sliding.NOT_FLOORED,
    {_SIZE: _QUOTIENT},
    {_SIZE: f"round({_QUOTIENT})"},
    {f"{_SIZE} + 1": f"round({_QUOTIENT} + 1)"},
    {_SIZE: "(size - kernel + 2 * padding + stride - 1) // stride"},
)
conv_output_size.slip(*sliding.PADDING_ONE_SIDED, {"2 * padding": "padding"})
conv_output_size.slip(
    *sliding.PADDING_ASSUMED,
    *({"2 * padding": both_sides} for both_sides in ("2", "kernel - 1", "(kernel - 1) // 2 * 2")),
)
conv_output_size.slip("padding-ignored", "The padding is left out.", {" + 2 * padding": ""})
conv_output_size.slip(
    "padding-subtracted",
    "The padding is subtracted. It makes the input larger.",
    {"+ 2 * padding": "- 2 * padding"},
)
conv_output_size.slip("stride-ignored", "The stride is left out.", {" // stride": ""})
conv_output_size.slip(
    "last-window-missing",
    "You count the kernel's steps. Its starting place gives one more output.",
    {"// stride + 1": "// stride"},
)
conv_output_size.slip(
    "misplaced-brackets",
    "Check the brackets. The whole distance that the kernel slides is divided by the stride alone, "
    "and the 1 is added afterwards.",
    {"// stride + 1": "// (stride + 1)"},
    {") // stride + 1": " + 1) // stride"},
    {_SIZE: "size - kernel + 2 * padding // stride"},
)


@exercise(shapes.same_padding, returns="padding")
def same_padding(draw: Draw) -> Iterator[Case]:
    r"""Without padding, a kernel of size $k$ makes the image $k - 1$ pixels smaller. **Same-size
    padding** makes up for that, half on each side.

    This holds only for stride 1, and only an odd $k$ splits evenly. It is one reason why kernels
    are nearly always odd.
    """
    for kernel in [1, 3, 5, 7, *(2 * draw.integer(k, k + 9) + 1 for k in range(4, 84, 10))]:
        yield Case(f"a kernel of {kernel}", kernel)


_HALF = "kernel // 2"
same_padding.slip(
    "padding-for-both-sides",
    "That is the padding of both sides together. Each side gets half.",
    {_HALF: "kernel - 1"},
)
same_padding.slip(
    "centre-counted",
    "The kernel's centre needs no padding. Only the part that hangs over the edge does.",
    {_HALF: "(kernel + 1) // 2"},
)
same_padding.slip(
    "centre-counted",
    "That is half of the whole kernel, which is no whole number. Its centre needs no padding.",
    {_HALF: "kernel / 2"},
)
same_padding.slip(
    "missing-brackets",
    "Division comes before subtraction, so only the 1 is halved.",
    {_HALF: "kernel - 1 / 2"},
)


@exercise(
    shapes.receptive_field,
    returns="field",
    traits={"there is more than one layer": lambda case: len(case.kernels) > 1},
)
def receptive_field(draw: Draw) -> Iterator[Case]:
    r"""An output's **receptive field** is the patch of the input that can affect it. For one layer
    it is the kernel. Each further layer widens it, and earlier strides multiply the gain:

    $$r = 1 + \sum_l (k_l - 1) \prod_{i < l} s_i$$

    Two $3 \times 3$ layers see as far as one $5 \times 5$ layer, with fewer parameters.
    """
    yield Case("two layers of 3", [3, 3], [1, 1])
    for label, strides in {
        "one layer": [1],
        "one layer with a stride": [3],
        "three layers with stride 1": [1, 1, 1],
        "a stride in the first layer": [2, 1],
        "a stride in the last layer": [1, 2],
        "a stride in the middle": [1, 3, 1],
        "a stride in every layer": [2, 3, 2],
        "a deep stack": [4, 2, 1, 2, 1],
    }.items():
        yield Case(label, [draw.integer(2, 7) for _ in strides], strides)
    yield Case(
        "a kernel of 1 with a stride", [draw.integer(2, 4), 1, draw.integer(5, 7)], [1, 2, 1]
    )
    yield Case("LeNet-5's layers", [5, 2, 5, 2], [1, 2, 1, 2])


receptive_field.slip(
    "filter-size-only",
    "That is the size of one filter, which the course's notes give as the receptive field. It "
    "holds for a single layer only: each further layer widens the field.",
    *({"return field": f"return {size}"} for size in ("kernels[0]", "kernels[-1]", "max(kernels)")),
)
receptive_field.slip(
    "stride-ignored",
    "The strides are left out. After a stride, neighbouring values lie further apart in the input.",
    {" * jump": ""},
)
receptive_field.slip(
    "own-stride-counted",
    "A layer's own stride widens its field. Only the strides of the layers before it should.",
    {" * jump": " * jump * stride"},
    {" * jump": " * stride"},
)
receptive_field.slip(
    "strides-not-multiplied",
    "Strides compound: two layers with stride 2 put neighbouring values 4 pixels apart.",
    {"jump *=": "jump ="},
    {"jump *=": "jump +="},
)
receptive_field.slip(
    "layers-reversed",
    "The layers are taken in the wrong order. The first in the list touches the image.",
    {"zip(kernels, strides": "zip(kernels[::-1], strides[::-1]"},
)
receptive_field.slip(
    "centre-counted",
    "Each layer adds its whole kernel. One of its places is covered already.",
    {"(kernel - 1) * jump": "kernel * jump"},
    {"(kernel - 1) * jump": "kernel * jump", "= 1, 1": "= 0, 1"},
)


def _layers(draw: Draw) -> Iterator[tuple[str, int, int, int]]:
    """A label, the input and output channels, and the kernel size."""
    few, many = draw.integer(2, 9), draw.integer(10, 64)
    yield "one input channel", 1, few, 3
    yield "one filter", few, 1, 3
    yield "a colour image", 3, many, 5
    yield "a 1 x 1 kernel", many, few, 1
    yield "an even kernel", few, many, 4
    yield "fewer outputs than inputs", many, few, 3
    yield "as many outputs as inputs", many, many, 7
    yield "a 5 x 5 kernel", few, 2 * many, 5
    yield "AlexNet's first layer", 3, 64, 11
    yield "a large layer", 8 * many, 32 * few, 3


@exercise(shapes.conv_parameters, returns="count")
def conv_parameters(draw: Draw) -> Iterator[Case]:
    r"""Each of a layer's $C_\text{out}$ filters has $C_\text{in} \times k \times k$ weights and
    one bias. The image's size does not matter, because every place shares the same filters.
    """
    for number, (label, *layer) in enumerate(_layers(draw)):
        yield Case(label, *layer, True) if number % 2 else Case(label, *layer)
        if number % 3 == 2:
            yield Case(f"{label}, without biases", *layer, False)


conv_parameters.slip(*NO_BIAS, {" + bias)": ")"})
conv_parameters.slip(*ALWAYS_BIAS, {" + bias)": " + 1)"})
conv_parameters.slip(
    *ONE_BIAS,
    {" + bias)": ") + bias"},
    {" + bias)": ") + bias * in_channels"},
    {" + bias)": " + bias * in_channels)"},
)
conv_parameters.slip(*ONE_CHANNEL, {"(in_channels * ": "("})
conv_parameters.slip(*ONE_SIDE, {"kernel * kernel": "kernel"})
conv_parameters.slip(*DOUBLED, {"kernel * kernel": "kernel * 2"})


@exercise(shapes.conv_multiply_adds, returns="count")
def conv_multiply_adds(draw: Draw) -> Iterator[Case]:
    r"""Every output value is one dot product of a filter with a window. So a layer's work is the
    number of outputs times the number of weights in one filter.

    Convolutions have few parameters but use each many times: they hold little of a network's
    weights, and do most of its arithmetic.
    """
    for number, (label, *layer) in enumerate(_layers(draw)):
        height = draw.integer(2, 4 + 5 * number)
        yield Case(label, *layer, height, height + number % 3)


conv_multiply_adds.slip(*ONE_CHANNEL, {"outputs * in_channels": "outputs"})
conv_multiply_adds.slip(*ONE_SIDE, {"kernel * kernel": "kernel"})
conv_multiply_adds.slip(*DOUBLED, {"kernel * kernel": "kernel * 2"})
conv_multiply_adds.slip(
    "operations-counted-twice",
    "Multiplications and additions are counted apart. Here one of each makes one multiply-add.",
    {"return outputs": "return 2 * outputs"},
    {"return outputs": "return -outputs + 2 * outputs"},
)
conv_multiply_adds.slip(
    "bias-counted",
    "The biases are counted. They need no multiplication, and are left out here.",
    {"return outputs": "return outputs + outputs"},
)
conv_multiply_adds.slip(
    "outputs-miscounted",
    "Not every output is counted. There is one for each channel, row and column.",
    {" * out_height * out_width": ""},
    {"= out_channels * ": "= "},
    {"* out_width": "* out_height"},
)


@exercise(shapes.linear_parameters, returns="count")
def linear_parameters(draw: Draw) -> Iterator[Case]:
    r"""A fully connected layer has a weight for every pair of an input and an output, and a bias
    for every output. On a $3 \times 227 \times 227$ image, each single output needs 154,587
    weights. That is why images go through convolutions first.
    """
    few, many = draw.integer(2, 9), draw.integer(10, 999)
    yield Case("three inputs, two outputs", 3, 2)
    yield Case("one output", many, 1)
    yield Case("one input", 1, few, True)
    yield Case("more outputs than inputs", few, many)
    yield Case("as many outputs as inputs", many, many, True)
    yield Case("a flattened image", 3 * 32 * 32, many)
    yield Case("AlexNet's first linear layer", 9216, 4096)
    yield Case("no biases", few, 2 * few, False)
    yield Case("one output, no bias", many, 1, False)
    yield Case("a large layer without biases", 4096, many, False)


linear_parameters.slip(*NO_BIAS, {" + bias)": ")"})
linear_parameters.slip(*ALWAYS_BIAS, {" + bias)": " + 1)"})
linear_parameters.slip(*ONE_BIAS, {" + bias)": ") + bias"}, {" + bias)": ") + bias * in_features"})
