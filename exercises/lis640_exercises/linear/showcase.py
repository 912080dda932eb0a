"""Cells that train a student's own layers."""

import matplotlib.pyplot as plt
import torch

from lis640_solutions.linear import (
    linear_backward,
    linear_forward,
    two_layer_backward,
    two_layer_forward,
)


def show_fitting() -> None:
    """A line cannot bend

    Both models learn this wave with your forward and backward passes, and no autograd. One layer
    can only tilt a line. Put a ReLU between two layers, and each hidden unit adds a bend.
    """
    x = torch.linspace(-2, 2, 60).view(60, 1)
    wave = torch.sin(2.5 * x) + 0.1 * torch.randn(60, 1)
    one = [torch.zeros(1, 1), torch.zeros(1)]
    two = [torch.randn(1, 24), torch.randn(24), torch.zeros(24, 1), torch.zeros(1)]
    _, axes = plt.subplots(1, 3, figsize=(11, 3), sharey=True, layout="constrained")
    for ax, (start, stop) in zip(axes, [(0, 20), (20, 200), (200, 2000)], strict=True):
        for _ in range(start, stop):
            _, *gradients = linear_backward((linear_forward(x, *one) - wave) / 60, x, one[0])
            one = [old - 0.04 * slope for old, slope in zip(one, gradients, strict=True)]
            _, *gradients = two_layer_backward(
                (two_layer_forward(x, *two) - wave) / 60, x, *two[:3]
            )
            two = [old - 0.04 * slope for old, slope in zip(two, gradients, strict=True)]
        ax.plot(x, wave, ".", color="grey")
        ax.plot(x, linear_forward(x, *one), linewidth=2, label="one layer")
        ax.plot(x, two_layer_forward(x, *two), linewidth=2, label="two layers")
        ax.set_title(f"After {stop} steps")
    axes[0].legend()
    plt.show()
