"""Sigmoid and tanh, forward and backward."""

import math
from collections.abc import Iterator

from torch import Tensor

from lis640_grader import Case, Draw, exercise
from lis640_solutions import activations

from .common import (
    ARGUMENTS_SWAPPED,
    EXTREMES,
    OUTPUT_AS_SLOPE,
    SCALAR_CODE,
    SWAP,
    ZERO,
    inputs_and_zero,
)

EDGES = [ZERO, EXTREMES]
INPUT_AS_OUTPUT = (
    "input-used-as-output",
    "The derivative is written in terms of the activation's output, but x is its input. Apply "
    "the activation to x first.",
)


@exercise(activations.sigmoid_forward, returns="out", banned=["sigmoid", "expit"], edges=EDGES)
def sigmoid_forward(draw: Draw) -> Iterator[Case]:
    r"""Without an activation between them, any number of linear layers act as one. The
    **sigmoid** squashes each number into the open range $(0, 1)$:

    $$\sigma(x) = \frac{1}{1 + e^{-x}}$$

    That suits a probability. It suits hidden layers less, because it is almost flat far from 0.
    """
    yield from inputs_and_zero(draw)


sigmoid_forward.slip(
    "exponent-sign",
    "Your curve falls where sigmoid rises. Check the sign in the exponent: a large x should give "
    "a value near 1.",
    {"exp(-x)": "exp(x)"},
)
sigmoid_forward.slip(
    "missing-brackets",
    "You return the sum that belongs in the denominator. Divide by all of it: without brackets, "
    "division comes before addition.",
    {"torch.reciprocal(1 + torch.exp(-x))": "1 / 1 + torch.exp(-x)"},
)
sigmoid_forward.slip(
    "denominator-sign",
    "The denominator subtracts where it should add, so it reaches zero at x = 0.",
    {"1 + torch": "1 - torch"},
)


@sigmoid_forward.mistake(*SCALAR_CODE)
def _sigmoid_of_a_number(x: Tensor) -> float:
    return 1 / (1 + math.exp(-x))


@exercise(
    activations.sigmoid_backward,
    backward_of=activations.sigmoid_forward,
    gradient_of="x",
    returns="dx",
    edges=EDGES,
)
def sigmoid_backward(draw: Draw) -> Iterator[Case]:
    r"""A backward pass receives `grad_out`, the gradient of the loss with respect to its output.
    By the **chain rule**, it multiplies that by its own derivative:

    $$\frac{\partial L}{\partial x} = \frac{\partial L}{\partial \text{out}} \cdot
    \sigma(x)\,(1 - \sigma(x))$$

    The derivative is at most $1/4$, so gradients fade on their way through many sigmoids.
    """
    yield from inputs_and_zero(draw)


sigmoid_backward.slip(*INPUT_AS_OUTPUT, {"sigmoid_forward(x)": "x"})
sigmoid_backward.slip(*ARGUMENTS_SWAPPED, SWAP)
sigmoid_backward.slip(*OUTPUT_AS_SLOPE, {" * (1 - s)": ""})
sigmoid_backward.slip(
    "wrong-derivative",
    "That is not sigmoid's derivative. As a check, the slope is 1/4 at x = 0, and fades to 0 on "
    "both sides.",
    {"(1 - s)": "(1 + s)"},
    {"s * (1 - s)": "(1 - s)"},
    {"s * (1 - s)": "(1 - s * s)"},
    {"(1 - s)": "(1 - x)"},
    {"(1 - s)": "sigmoid_forward(1 - x)"},
)


@exercise(activations.tanh_forward, returns="out", banned=["tanh"], edges=EDGES)
def tanh_forward(draw: Draw) -> Iterator[Case]:
    r"""**Tanh** has sigmoid's shape, stretched to the open range $(-1, 1)$:

    $$\tanh(x) = \frac{e^x - e^{-x}}{e^x + e^{-x}}$$

    Its outputs are centred on zero, which helps the next layer. It still flattens at both ends.
    """
    yield from inputs_and_zero(draw)


_TANH = "2 * sigmoid_forward(2 * x) - 1"
tanh_forward.slip(
    "input-not-doubled",
    "Your curve is tanh(x / 2): it rises half as fast as it should. A form with a single "
    "exponential, or with sigmoid, needs twice x.",
    {"2 * x": "x"},
)
tanh_forward.slip(
    "fraction-inverted",
    "The fraction is upside down. The difference goes on top, so that the result is 0 at x = 0.",
    {_TANH: "1 / torch.tanh(x)"},
)
tanh_forward.slip(
    "missing-brackets",
    "Division comes before addition and subtraction. The whole numerator and the whole "
    "denominator each need brackets.",
    {_TANH: "x.exp() - (-x).exp() / x.exp() + (-x).exp()"},
    {_TANH: "(x.exp() - (-x).exp()) / x.exp() + (-x).exp()"},
    {_TANH: "x.exp() - (-x).exp() / (x.exp() + (-x).exp())"},
)
tanh_forward.slip(
    "sigmoid-range",
    "Your values lie between 0 and 1, like sigmoid's. Tanh runs from -1 to 1.",
    {_TANH: "sigmoid_forward(x)"},
    {_TANH: "sigmoid_forward(2 * x)"},
)


@tanh_forward.mistake(*SCALAR_CODE)
def _tanh_of_a_number(x: Tensor) -> float:
    return (math.exp(x) - math.exp(-x)) / (math.exp(x) + math.exp(-x))


@exercise(
    activations.tanh_backward,
    backward_of=activations.tanh_forward,
    gradient_of="x",
    returns="dx",
    edges=EDGES,
)
def tanh_backward(draw: Draw) -> Iterator[Case]:
    r"""Like sigmoid's, tanh's derivative can be written with its own output:

    $$\tanh'(x) = 1 - \tanh^2(x)$$

    It is 1 at $x = 0$ and fades on both sides. Multiply it by the gradient from above.
    """
    yield from inputs_and_zero(draw)


tanh_backward.slip(*INPUT_AS_OUTPUT, {"tanh_forward(x)": "x"})
tanh_backward.slip(*ARGUMENTS_SWAPPED, SWAP)
tanh_backward.slip(
    "square-misplaced",
    "The square is missing or in the wrong place. It applies to tanh(x) alone, before subtracting.",
    {"t * t": "t"},
    {"(1 - t * t)": "(1 - t) ** 2"},
    {"t * t": "tanh_forward(x * x)"},
    {"t * t": "t * 2"},
)
tanh_backward.slip(
    "sigmoid-derivative",
    "output * (1 - output) is the pattern of sigmoid's derivative. Tanh has its own.",
    {"(1 - t * t)": "t * (1 - t)"},
    {"(1 - t * t)": "sigmoid_forward(x) * sigmoid_forward(-x)"},
)
tanh_backward.slip(
    "wrong-derivative",
    "Your slope grows away from zero, where tanh flattens. Check the sign of the squared term.",
    {"1 - t * t": "1 + t * t"},
)
tanh_backward.slip(
    "missing-brackets",
    "grad_out multiplies only a part of the derivative. It must multiply all of it.",
    {"(1 - t * t)": "1 - t * t"},
    {"grad_out * (1 - t * t)": "1 - t * t * grad_out"},
)
