"""Cells that test calculus with a student's own code."""

from collections.abc import Callable

import matplotlib.pyplot as plt
import torch
from torch import Tensor

from lis640_solutions.autograd import Sigmoid, numerical_gradient


def show_step_sizes() -> None:
    """How small should h be?

    Your numerical gradient is set against your `Sigmoid`'s backward pass. A large h misses the
    curve, and a tiny one drowns in rounding. This is why gradients are checked in float64.
    """
    squash: Callable[[Tensor], Tensor] = Sigmoid.apply
    steps = torch.logspace(-12, 0, 37).tolist()
    _, ax = plt.subplots(figsize=(7, 3.5), layout="constrained")
    for dtype in (torch.float32, torch.float64):
        point = torch.linspace(-2, 2, 6, dtype=dtype, requires_grad=True)
        (exact,) = torch.autograd.grad(squash(point).sum(), point)
        estimates = [
            numerical_gradient(lambda at: squash(at).sum(), point.detach().clone(), h)
            for h in steps
        ]
        errors = [float((estimate - exact).abs().max()) for estimate in estimates]
        ax.loglog(steps, errors, ".-", label=str(dtype))
    ax.set(xlabel="h", ylabel="largest error")
    ax.grid(alpha=0.3)
    ax.legend()
    plt.show()
