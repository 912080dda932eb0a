"""Cells that take a student's own networks apart."""

import matplotlib.pyplot as plt
import torch
from torch import Tensor, nn

from lis640_solutions.architectures import LeNet5


def show_costs() -> None:
    """Where the weights are, and where the work is

    One image goes through your LeNet-5. The convolutions do most of the arithmetic with very few
    weights, because each weight is used at every position. The linear layers are the opposite.
    """
    network, costs = LeNet5(), []

    def count(layer: nn.Module, _: object, output: Tensor) -> None:
        weights = next(layer.parameters()).numel()
        shape = " × ".join(map(str, output.shape[1:]))
        costs.append((f"{type(layer).__name__} → {shape}", weights, weights * output[0, 0].numel()))

    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            layer.register_forward_hook(count)
    network(torch.randn(1, 1, 32, 32))
    names, *columns = zip(*costs, strict=True)
    _, axes = plt.subplots(1, 2, figsize=(10, 3), sharey=True, layout="constrained")
    for ax, title, values in zip(axes, ["Weights", "Multiply-adds"], columns, strict=True):
        ax.bar_label(ax.barh(names, values), fmt="{:,.0f}", padding=3)
        ax.set(title=title, xticks=[], xlim=(0, 1.2 * max(values)))
    axes[0].invert_yaxis()
    plt.show()
