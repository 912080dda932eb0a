"""Cells that steady a deep network with a student's own batchnorm."""

import matplotlib.pyplot as plt
import torch

from lis640_solutions.batchnorm import batchnorm_forward


def show_signal() -> None:
    """Keeping a signal alive through ten layers

    The weights here start a little too small. Without help, the activations fade to nothing, and
    so would the gradients. With your batchnorm before each tanh, layer 10 is as lively as layer 1.
    """
    _, axes = plt.subplots(1, 2, figsize=(11, 3.2), sharey=True, layout="constrained")
    for ax, title in zip(axes, ["Without batchnorm", "With yours"], strict=True):
        signal, layers = torch.randn(128, 32), []
        for _ in range(10):
            signal = signal @ torch.randn(32, 32) / 9
            if title == "With yours":
                untrained = torch.ones(32), torch.zeros(32), torch.zeros(32), torch.ones(32)
                signal = batchnorm_forward(signal, *untrained, True)[0]
            signal = signal.tanh()
            layers.append(signal.flatten().numpy())
        ax.violinplot(layers, widths=0.85)
        ax.set(title=title, xlabel="layer", xticks=range(1, 11))
    axes[0].set_ylabel("activations")
    plt.show()
