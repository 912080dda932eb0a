"""Cells that draw a student's own penalties."""

import matplotlib.pyplot as plt
import torch

from lis640_solutions.regularization import l1_penalty, l2_penalty


def show_penalties() -> None:
    """Finding the three features that matter

    There are 40 features and only 25 examples, and the answer depends on just the three marked
    features. Your L2 penalty keeps every weight small. Your L1 penalty switches the rest off.
    """
    features, truth = torch.randn(25, 40), torch.zeros(40)
    truth[[5, 17, 31]] = torch.tensor([2, -1.5, 1])
    targets = features @ truth + 0.1 * torch.randn(25)
    _, axes = plt.subplots(1, 2, figsize=(11, 3), sharey=True, layout="constrained")
    for ax, name, penalty in zip(axes, ["L2", "L1"], [l2_penalty, l1_penalty], strict=True):
        weights = torch.zeros(40)
        for _ in range(1500):
            misfit = features.T @ (features @ weights - targets) / 25
            weights = weights - 0.03 * (misfit + penalty(weights, 0.1)[1])
        ax.bar(range(40), weights, label="learned")
        ax.plot([5, 17, 31], truth[[5, 17, 31]], "k*", markersize=10, label="true")
        ax.set(title=f"Weights with your {name} penalty", xlabel="feature")
    axes[0].legend()
    plt.show()
