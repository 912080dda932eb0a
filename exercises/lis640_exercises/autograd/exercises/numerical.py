"""Gradients by central differences."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from lis640_grader import Case, Draw, exercise
from lis640_solutions import autograd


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
    "second-point-is-x",
    "Your second point is x itself, not x - h, as when h is taken from an element that was just "
    "raised. If you saved its old value, note that indexing a tensor gives a view, not a copy.",
    {_CENTRAL: "(f(x + step) - f(x)) / (2 * h)"},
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
