"""Cells that draw a student's own activations."""

import matplotlib.pyplot as plt
import torch

from lis640_solutions.activations import (
    leaky_relu_backward,
    leaky_relu_forward,
    relu_backward,
    relu_forward,
    sigmoid_backward,
    sigmoid_forward,
    tanh_backward,
    tanh_forward,
)


def show_activations() -> None:
    """Activations and their slopes

    Solid lines are your forward passes, and dashed ones your backward passes. Where a slope is
    near 0, no gradient gets through, and the layers below stop learning. Which functions go flat?
    """
    x = torch.linspace(-5, 5, 200)
    curves = {
        "sigmoid": (sigmoid_forward, sigmoid_backward, []),
        "tanh": (tanh_forward, tanh_backward, []),
        "ReLU": (relu_forward, relu_backward, []),
        "leaky ReLU, alpha = 0.2": (leaky_relu_forward, leaky_relu_backward, [0.2]),
    }
    _, axes = plt.subplots(1, 4, figsize=(11, 2.8), sharey=True, layout="constrained")
    for ax, (name, (forward, backward, settings)) in zip(axes, curves.items(), strict=True):
        ax.plot(x, forward(x.clone(), *settings), linewidth=2, label="value")
        ax.plot(x, backward(torch.ones(200), x.clone(), *settings), "--", label="slope")
        ax.set(title=name, xlabel="x", ylim=(-1.3, 2.3))
        ax.grid(alpha=0.3)
    axes[0].legend()
    plt.show()
