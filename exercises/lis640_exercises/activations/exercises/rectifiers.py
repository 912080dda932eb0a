"""ReLU and Leaky ReLU, forward and backward."""

from collections.abc import Iterator

from lis640_grader import Case, Draw, Exercise, exercise
from lis640_solutions import activations

from .common import (
    ARGUMENTS_SWAPPED,
    OUTPUT_AS_SLOPE,
    SCALAR_CODE,
    SWAP,
    ZERO,
    inputs,
    inputs_and_zero,
)

ALPHA_IGNORED = ("alpha-ignored", "The slope below zero is a fixed number. Use the argument alpha.")
WRONG_DEFAULT = ("wrong-default", "When alpha is not given, it should be 0.01.")
NO_LEAK = ("no-leak", "This is plain ReLU. Below zero, Leaky ReLU keeps a slope of alpha.")
SIDES_SWAPPED = (
    "sides-swapped",
    "The two sides are swapped. Positive inputs pass unchanged; it is the negative ones that are "
    "held back.",
)
SIGN_OF_GRADIENT = (
    "tests-sign-of-gradient",
    "The choice depends on the sign of grad_out. It is the sign of x that says which slope the "
    "forward pass used.",
)


def _with_alpha(draw: Draw, cases: Iterator[Case]) -> Iterator[Case]:
    for number, case in enumerate(cases):
        alpha = [0.5 if number < 2 else draw.number(0.15, 0.8)] if number % 3 != 2 else []
        yield Case(case.label + ("" if alpha else ", default alpha"), *case.args, *alpha)
    yield Case("alpha = 0", draw.signed(4), 0.0)


@exercise(activations.relu_forward, returns="out", banned=["relu"], edges=[ZERO])
def relu_forward(draw: Draw) -> Iterator[Case]:
    r"""The **rectified linear unit** keeps positive numbers and turns the rest into 0:

    $$\text{ReLU}(x) = \max(0, x)$$

    It is cheap, and it never flattens on the positive side, so it is the usual first choice.
    """
    yield from inputs_and_zero(draw)


_RELU = "x.clamp(min=0)"
relu_forward.slip(*SIDES_SWAPPED, {"min=0": "max=0"})
relu_forward.slip(*SCALAR_CODE, {_RELU: "max(0, x)"})
relu_forward.slip(
    "number-for-tensor",
    "torch.max and torch.maximum compare two tensors, and a plain 0 is not one.",
    *({_RELU: f"torch.{call}"} for call in ("maximum(0, x)", "maximum(x, 0)", "max(0, x)")),
)
relu_forward.slip(
    "returns-the-mask",
    "You return 1 where x is positive, which is ReLU's slope. ReLU keeps the value itself.",
    {_RELU: "x > 0"},
    {_RELU: "x >= 0"},
)
relu_forward.slip(
    "absolute-value",
    "Negative inputs come out positive. ReLU turns them into 0.",
    {_RELU: "x.abs()"},
)
relu_forward.slip(
    "maximum-of-tensor",
    "You take the largest value in the tensor, or along an axis. ReLU compares each element with "
    "0, and keeps the shape.",
    {_RELU: "torch.max(x, 0)"},
    {_RELU: "torch.max(x, 0)[0]"},
    {_RELU: "x.max().clamp(min=0)"},
)


@exercise(
    activations.relu_backward, backward_of=activations.relu_forward, gradient_of="x", returns="dx"
)
def relu_backward(draw: Draw) -> Iterator[Case]:
    r"""ReLU's slope is 1 for $x > 0$ and 0 for $x < 0$. So its backward pass is a gate: the
    gradient passes where the input was positive, and stops elsewhere.

    A unit whose input is negative for every sample gets no gradient, and never recovers. It is
    a **dead ReLU**.
    """
    yield from inputs(draw)


_GATE = "torch.where(x > 0, grad_out, 0.0)"
relu_backward.slip(*SIDES_SWAPPED, {"x > 0,": "x < 0,"})
relu_backward.slip(*SIGN_OF_GRADIENT, {"(x > 0,": "(grad_out > 0,"})
relu_backward.slip(*OUTPUT_AS_SLOPE, {_GATE: "grad_out * relu_forward(x)"})
relu_backward.slip(*ARGUMENTS_SWAPPED, SWAP)
relu_backward.slip(*SCALAR_CODE, {_GATE: "grad_out if x > 0 else 0"})
relu_backward.slip(
    "sigmoid-derivative",
    "σ(1 - σ) is sigmoid's derivative, though the course's notes list it under ReLU. ReLU is made "
    "of two straight lines, each with a constant slope.",
    {_GATE: "sigmoid_backward(grad_out, x)"},
    {_GATE: "sigmoid_backward(torch.ones_like(x), x)"},
    {_GATE: "grad_out * x * (1 - x)"},
    {_GATE: "grad_out * relu_forward(x) * (1 - relu_forward(x))"},
)


@exercise(
    activations.leaky_relu_forward, returns="out", banned=["leaky_relu", "prelu"], edges=[ZERO]
)
def leaky_relu_forward(draw: Draw) -> Iterator[Case]:
    r"""**Leaky ReLU** keeps a small slope $\alpha$ below zero, so that no unit can die:

    $$f(x) = \begin{cases} x & x > 0 \\ \alpha x & x \le 0 \end{cases}$$
    """
    yield from _with_alpha(draw, inputs_and_zero(draw))


def _alpha_slips(leaky: Exercise, below_zero: str) -> None:
    fixed = ({below_zero: below_zero.replace("alpha", slope)} for slope in ("0.01", "0.1", "0.2"))
    leaky.slip(*ALPHA_IGNORED, *fixed)
    leaky.slip(*WRONG_DEFAULT, {"= 0.01": "= 0.1"}, {"= 0.01": "= 0.2"}, {"= 0.01": "= 0.001"})
    leaky.slip(*NO_LEAK, {below_zero: "0.0"})
    leaky.slip(*SIDES_SWAPPED, {"(x > 0,": "(x < 0,"})
    leaky.slip(
        "leak-sign",
        "The leak has the wrong sign. Below zero the line keeps rising, with the slope +alpha.",
        {below_zero: f"-{below_zero}"},
    )


_alpha_slips(leaky_relu_forward, "alpha * x")
leaky_relu_forward.slip(*SCALAR_CODE, {"torch.where(x > 0, x, alpha * x)": "max(alpha * x, x)"})
leaky_relu_forward.slip(
    "constant-leak",
    "Negative inputs become the number alpha. Alpha is a slope: it scales them.",
    {"x, alpha * x)": "x, alpha)"},
    {"(x > 0, x, alpha * x)": "(x >= 0, x, alpha)"},
    {"torch.where(x > 0, x, alpha * x)": "x.clamp(min=alpha)"},
)


@exercise(
    activations.leaky_relu_backward,
    backward_of=activations.leaky_relu_forward,
    gradient_of="x",
    returns="dx",
)
def leaky_relu_backward(draw: Draw) -> Iterator[Case]:
    r"""Leaky ReLU's slope is 1 for $x > 0$ and $\alpha$ for $x < 0$. Some gradient always gets
    through, so a unit whose inputs have all turned negative can still learn its way back.
    """
    yield from _with_alpha(draw, inputs(draw))


_LEAKY_GATE = "torch.where(x > 0, grad_out, alpha * grad_out)"
_alpha_slips(leaky_relu_backward, "alpha * grad_out")
leaky_relu_backward.slip(*SIGN_OF_GRADIENT, {"(x > 0,": "(grad_out > 0,"})
leaky_relu_backward.slip(*ARGUMENTS_SWAPPED, SWAP)
leaky_relu_backward.slip(*SCALAR_CODE, {_LEAKY_GATE: "grad_out if x > 0 else alpha * grad_out"})
leaky_relu_backward.slip(
    *OUTPUT_AS_SLOPE,
    {_LEAKY_GATE: "grad_out * leaky_relu_forward(x, alpha)"},
    {"alpha * grad_out)": "alpha * x * grad_out)"},
)
leaky_relu_backward.slip(
    "slope-always-one",
    "grad_out passes through unchanged, as if the slope were 1 everywhere. The max(0.1, 1) in the "
    "course's notes is always 1: the slope must depend on the sign of x.",
    {_LEAKY_GATE: "grad_out * max(alpha, 1)"},
)
leaky_relu_backward.slip(
    "leak-ignores-upstream-gradient",
    "Where x is negative, grad_out is left out. The chain rule holds on that side too: the slope "
    "multiplies the gradient from above.",
    {"alpha * grad_out)": "alpha)"},
    {"alpha * grad_out)": "alpha * x)"},
)
