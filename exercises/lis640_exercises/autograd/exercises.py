"""Custom autograd functions, numerical gradients and the manual training loop."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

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
_NO_UPSTREAM = (
    "grad_out is left out. By the chain rule, backward multiplies its own derivative by the "
    "gradient that arrives from above."
)


@exercise(autograd.Sigmoid, gradient_of="x", returns="y dx")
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
    "backward uses the input x where the formula has the output y = σ(x). Check what forward saves.",
    {"save_for_backward(y)": "save_for_backward(x)"},
)
sigmoid.slip(
    "sigmoid-applied-twice",
    "backward applies the sigmoid to the saved output, which has been through it already.",
    {"ctx.saved_tensors[0]": "ctx.saved_tensors[0].sigmoid()"},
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
    "The exponent has the wrong sign, so your function falls where the sigmoid rises.",
    {"exp(-x)": "exp(x)"},
)
sigmoid.slip(
    "saved-tensors-not-unpacked",
    "ctx.saved_tensors is a tuple, even when it holds one tensor. Take the tensor out of it.",
    {"ctx.saved_tensors[0]": "ctx.saved_tensors"},
    {"ctx.saved_tensors[0]": "ctx.saved_tensors", _SLOPE: "y * (1 - y) * grad_out"},
    {"ctx.saved_tensors[0]": "ctx.saved_tensors", _SLOPE: "torch.exp(-y)"},
)


@exercise(autograd.LeakyReLU, gradient_of="x", returns="y dx")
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


def call_with_function(numerical_gradient: Any, f: str, x: Tensor, h: float) -> Any:
    functions = {
        "sum(x^2)": lambda x: (x * x).sum(),
        "sum(x^3)": lambda x: (x * x * x).sum(),
        "sum(sin(x))": lambda x: x.sin().sum(),
        "sum(x)^3": lambda x: x.sum() ** 3,
        "product(x)": lambda x: x.prod(),
        "sum((x @ x.T)^2)": lambda x: ((x @ x.T) ** 2).sum(),
    }
    return numerical_gradient(lambda x: functions[f](torch.as_tensor(x)), x, h)


# No step is below 0.01, so that an answer that works in float32 is not lost in its own rounding.
@exercise(
    autograd.numerical_gradient,
    returns="grad",
    banned=["autograd"],
    driver=call_with_function,
    tolerance=1e-3,
    traits={"x has more than one axis": lambda case: case.x.ndim > 1},
)
def numerical_gradient(draw: Draw) -> Iterator[Case]:
    r"""A derivative is a slope, so it can be measured: nudge one element, and see how $f$ moves.

    $$\frac{\partial f}{\partial x_i} \approx \frac{f(x + h e_i) - f(x - h e_i)}{2h}$$

    The error of this *central* difference shrinks with $h^2$; that of a one-sided one only with
    $h$. It is far too slow to train with, and the standard way to test a backward pass.
    """
    for label, f, shape, h in [
        ("one element", "sum(x^2)", (1,), 0.1),
        ("a sum of squares", "sum(x^2)", (3,), 0.01),
        ("a large step", "sum(x^3)", (3,), 0.5),
        ("a sine", "sum(sin(x))", (4,), 0.25),
        ("elements that interact", "product(x)", (3,), 0.1),
        ("a function of the sum", "sum(x)^3", (4,), 0.2),
        ("a matrix", "sum(x^3)", (2, 3), 0.05),
        ("a function that needs x's shape", "sum((x @ x.T)^2)", (3, 2), 0.1),
        ("a square matrix", "sum((x @ x.T)^2)", (2, 2), 0.02),
        ("three axes", "sum(sin(x))", (2, 2, 2), 0.1),
    ]:
        yield Case(label, f, draw.signed(*shape, low=0.4, high=1.5), h)


_CENTRAL = "(f(x + step) - f(x - step)) / (2 * h)"
numerical_gradient.slip(
    "one-sided-difference",
    "You step to one side only. A central difference steps both ways from the original x, and is "
    "far more accurate.",
    {_CENTRAL: "(f(x + step) - f(x)) / h"},
    {_CENTRAL: "(f(x) - f(x - step)) / h"},
    {_CENTRAL: "(f(x + step) - f(x)) / (2 * h)"},
)
numerical_gradient.slip(
    "wrong-divisor",
    "The difference is divided by the wrong amount. The two points are 2h apart, and in Python "
    "a / 2 * h multiplies by h.",
    *({"/ (2 * h)": divisor} for divisor in ("/ h", "/ 2 * h", "")),
)
numerical_gradient.slip(
    "element-not-restored",
    "An element stays nudged while the next ones are measured. Put it back after each one.",
    {_CENTRAL: f"{_CENTRAL}\n        x = x - step"},
    {_CENTRAL: f"{_CENTRAL}\n        x = x + step"},
)
numerical_gradient.slip(
    "nudges-every-element",
    "All the elements are nudged at once. Each partial derivative moves one, and holds the rest.",
    {"step[i] = h": "step[:] = h"},
    {"grad.reshape(x.shape)": "(f(x + h) - f(x - h)) / (2 * h)"},
)
numerical_gradient.slip(
    "step-hard-coded",
    "A tiny fixed step is used in place of the argument h.",
    {"    for i in": "    h = 1e-5\n    for i in"},
)


def _training_case(label: str, draw: Draw, sizes: tuple[int, ...], lr: float, steps: int) -> Case:
    """One whose hidden units stay clear of ReLU's kink, where rounding could change the path."""
    n, d, hidden, m = sizes
    while True:
        drawn = draw.signed(n, d, high=1.5), draw.normal(n, m)
        weights = draw.signed(d, hidden, high=1), draw.signed(hidden, m, high=1)
        x, y, w1, w2 = map(torch.from_numpy, (*drawn, *weights))
        inputs = []
        for _ in range(steps):
            inputs.append(x @ w1)
            w1, w2, _losses = autograd.train_two_layer_net(x, y, w1, w2, lr, 1)
        if torch.stack(inputs).abs().min() > 1e-3 and inputs[0].min() < 0 < inputs[-1].max():
            return Case(label, *drawn, *weights, lr, steps)


@exercise(
    autograd.train_two_layer_net,
    points=2,
    returns="w1 w2 losses",
    banned=["torch.optim.Optimizer"],
)
def train_two_layer_net(draw: Draw) -> Iterator[Case]:
    r"""Every training loop repeats four things: compute the loss; call `backward`, which only computes
    gradients; update $w \leftarrow w - \eta\,\nabla_w L$ inside `torch.no_grad()`, so that autograd
    does not record the update; and zero the gradients, because `backward` *adds* to `.grad`.
    """
    yield _training_case("two steps", draw, (2, 2, 2, 1), 0.1, 2)
    yield _training_case("one step", draw, (3, 2, 3, 2), 0.1, 1)
    yield _training_case("three steps", draw, (4, 2, 3, 2), 0.1, 3)
    yield _training_case("one example", draw, (1, 3, 4, 2), 0.05, 3)
    yield _training_case("one output", draw, (5, 3, 4, 1), 0.05, 4)
    yield _training_case("one feature", draw, (4, 1, 3, 2), 0.1, 3)
    yield _training_case("every size the same", draw, (3, 3, 3, 3), 0.1, 3)
    yield _training_case("a wide hidden layer", draw, (4, 2, 8, 2), 0.02, 4)
    yield _training_case("one large step", draw, (4, 3, 4, 3), 0.5, 1)
    yield _training_case("ten steps", draw, (6, 3, 4, 2), 0.03, 10)


_ZERO, _UPDATE = "w.grad.zero_()", "w -= lr * w.grad"
_RECORD = "        losses.append(loss.item())\n"
train_two_layer_net.slip(
    "gradients-not-zeroed",
    "The gradients are not zeroed between steps. backward adds to .grad, so each update also "
    "repeats all the earlier ones.",
    *(
        {_ZERO: zero}
        for zero in ("pass", "w is w1 and w.grad.zero_()", "w is w2 and w.grad.zero_()")
    ),
)
train_two_layer_net.slip(
    "weights-never-updated",
    "The weights never change. backward only computes gradients: the update is a step of its own, "
    "made in place, and before the gradients are zeroed.",
    {_UPDATE: "pass"},
)
train_two_layer_net.slip(
    "one-weight-not-updated",
    "Only one of the two weight matrices is updated.",
    *({_UPDATE: f"w -= lr * w.grad * (w is {name})"} for name in ("w1", "w2")),
)
train_two_layer_net.slip(
    "gradient-ascent",
    "The weights move along the gradient, which raises the loss. Descent goes against it.",
    {_UPDATE: "w += lr * w.grad"},
)
train_two_layer_net.slip(
    "loss-not-averaged",
    "The loss is scaled differently, and so is every step. It is the plain mean over all N * M "
    "elements.",
    *({".mean()": end} for end in (".sum()", ".sum() / len(x)", ".mean() / 2")),
)
train_two_layer_net.slip(
    "activation-missing",
    "There is no ReLU between the layers, so the network is a single linear map.",
    {".clamp(min=0)": ""},
    {"(x @ w1).clamp(min=0) @ w2": "(x @ w1 @ w2).clamp(min=0)"},
)
train_two_layer_net.slip(
    "loss-recorded-after-update",
    "Each loss is recorded after its step's update. The list should start with the loss of the "
    "weights as they were given.",
    {
        _RECORD: "",
        "overwrite it\n": "\n            losses.append((((x @ w1).relu() @ w2 - y) ** 2).mean())\n",
    },
)
train_two_layer_net.slip(
    "update-recorded-by-autograd",
    "The update runs while autograd is recording. It is no part of the network, so make it inside "
    "torch.no_grad().",
    {"torch.no_grad()": "torch.enable_grad()"},
)
train_two_layer_net.slip(
    "gradients-not-required",
    "Autograd has no record of the weights. They must require gradients before each forward pass; "
    "a new tensor made inside no_grad does not.",
    {".requires_grad_()": ""},
    {_UPDATE: "w.requires_grad_(False).sub_(lr * w.grad)"},
)
