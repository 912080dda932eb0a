"""Operations with a backward pass of their own."""

from collections.abc import Iterator

from lis640_grader import Case, Draw, exercise
from lis640_solutions import autograd

_SHAPES = {
    "two values": (2,),
    "a vector": (5,),
    "a matrix": (2, 3),
    "a square matrix": (3, 3),
    "a column": (4, 1),
    "a batch of images": (2, 2, 2, 3),
}
_BACKWARD_FIRST = {"y": 1, "dx": 2}
_NO_UPSTREAM = (
    "grad_out is left out. By the chain rule, backward multiplies its own derivative by the "
    "gradient that arrives from above."
)


@exercise(
    autograd.Sigmoid, gradient_of="x", returns="y dx", weights=_BACKWARD_FIRST, edges=["saturated"]
)
def sigmoid(draw: Draw) -> Iterator[Case]:
    r"""Autograd can differentiate any operation that comes with its own backward pass. `forward`
    computes the output and saves what it will need; `backward` turns the gradient of the output
    into the gradient of the input. For $y = \sigma(x)$,

    $$\frac{\partial L}{\partial x} = \frac{\partial L}{\partial y}\; y\,(1 - y)$$

    Call it as `Sigmoid.apply(x)`, never through `forward`.
    """
    for label, shape in _SHAPES.items():
        yield Case(label, draw.signed(*shape, high=3))
    yield Case("near zero", draw.signed(4, low=0, high=0.1))
    yield Case("negative values", draw.uniform(4, low=-4, high=-0.5))
    yield Case("positive values", draw.uniform(4, low=0.5, high=4))
    yield Case("saturated", draw.signed(2, 3, low=10, high=30))


_SLOPE = "grad_out * y * (1 - y)"
sigmoid.slip("ignores-upstream-gradient", _NO_UPSTREAM, {_SLOPE: "y * (1 - y)"})
sigmoid.slip(
    "input-saved-for-output",
    "backward uses the input x where the formula has the output y = σ(x). Check what is saved.",
    {"save_for_backward(y)": "save_for_backward(x)"},
)
sigmoid.slip(
    "sigmoid-applied-twice",
    "backward applies the sigmoid to the saved output, which has been through it already.",
    {"(y,) = ctx.saved_tensors": "y = ctx.saved_tensors[0].sigmoid()"},
)
sigmoid.slip(
    "derivative-of-grad-out",
    "The derivative is taken at grad_out. It must be taken at the forward pass's own value, and "
    "then multiplied by grad_out.",
    {_SLOPE: "grad_out * (1 - grad_out)"},
    {_SLOPE: "grad_out.sigmoid() * (1 - grad_out.sigmoid())"},
)
sigmoid.slip(
    "wrong-derivative",
    "That is not the sigmoid's derivative. Differentiate 1 / (1 + exp(-x)), and write the result "
    "in terms of y.",
    *({"y * (1 - y)": slope} for slope in ("(1 - y * y)", "y", "(1 - y)", "y * (1 + y)")),
)
sigmoid.slip(
    "exponent-sign",
    "Your function falls where the sigmoid rises. Check the sign in the exponent.",
    {"exp(-x)": "exp(x)"},
)
sigmoid.slip(
    "saved-tensors-not-unpacked",
    "ctx.saved_tensors is a tuple, even when it holds one tensor. Take the tensor out of it.",
    {"(y,) =": "y ="},
    *(
        {"(y,) =": "y =", _SLOPE: first_use}
        for first_use in ("1 - y", "-y", "torch.sigmoid(y)", "y.sigmoid()")
    ),
)


@exercise(autograd.LeakyReLU, gradient_of="x", returns="y dx", weights=_BACKWARD_FIRST)
def leaky_relu(draw: Draw) -> Iterator[Case]:
    r"""A Function may take settings as well as tensors. Tensors are kept with
    `ctx.save_for_backward`, and anything else as an attribute of `ctx`. `backward` returns one
    value per argument of `forward`, with `None` for each that has no gradient. The slope here is 1
    above zero and $\alpha$ below.
    """
    for label, shape in _SHAPES.items():
        yield Case(label, draw.signed(*shape), draw.number(0.15, 0.45))
    yield Case("the usual alpha", draw.signed(2, 3), 0.01)
    yield Case("alpha = 0", draw.signed(2, 3), 0.0)
    yield Case("negative values", draw.uniform(4, low=-4, high=-0.5), 0.7)
    yield Case("large values", draw.signed(2, 3, low=10, high=30), 0.1)


_GRADIENT = "torch.where(x > 0, grad_out, ctx.alpha * grad_out)"
leaky_relu.slip(
    "gradient-per-argument",
    "forward takes two arguments, so backward must return two values, even though alpha has no "
    "gradient.",
    {"grad_out), None": "grad_out)"},
)
leaky_relu.slip(
    "ignores-upstream-gradient", _NO_UPSTREAM, {_GRADIENT: "torch.where(x > 0, 1.0, ctx.alpha)"}
)
leaky_relu.slip(
    "no-leak-in-backward",
    "No gradient passes where x is negative, as in plain ReLU. The slope there is alpha.",
    {"ctx.alpha * grad_out": "0 * grad_out"},
)
leaky_relu.slip(
    "slope-always-one",
    "The gradient passes unchanged everywhere. The slope is not max(alpha, 1): it is alpha on one "
    "side of zero and 1 on the other.",
    {_GRADIENT: "grad_out"},
)
leaky_relu.slip(
    "masks-by-gradient-sign",
    "The slope is chosen by the sign of grad_out. It depends on the sign of the input x.",
    {"x > 0, grad_out": "grad_out > 0, grad_out"},
)
leaky_relu.slip(
    "alpha-hard-coded",
    "A fixed slope is used in place of the argument alpha. Keep alpha on ctx for backward.",
    *({"ctx.alpha = alpha": f"ctx.alpha = {slope}"} for slope in (0.01, 0.1)),
    *({"ctx.alpha = alpha": f"ctx.alpha = alpha = {slope}"} for slope in (0.01, 0.1)),
)
leaky_relu.slip(
    "number-saved-as-tensor",
    "save_for_backward takes tensors only. Keep a plain number as an attribute of ctx.",
    {"save_for_backward(x)": "save_for_backward(x, alpha)"},
)
