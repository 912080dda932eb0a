"""Cells that draw a student's own losses."""

import matplotlib.pyplot as plt
import torch

from lis640_solutions.losses import cross_entropy_loss, svm_loss


def show_losses() -> None:
    """One loss is satisfied, the other never is

    Two wrong classes score 0 while the right class's score rises. Past the margin, your SVM loss
    is exactly 0 and stops pushing. Your cross-entropy always wants a little more.
    """
    rising, right = torch.linspace(-3, 5, 120), torch.tensor([0])
    _, (left, other) = plt.subplots(1, 2, figsize=(10, 3.2), layout="constrained")
    for name, loss in {"cross-entropy": cross_entropy_loss, "SVM": svm_loss}.items():
        results = [loss(torch.tensor([[score, 0, 0]]), right) for score in rising]
        left.plot(rising, [float(value) for value, _ in results], linewidth=2, label=name)
        other.plot(rising, [-float(gradient[0, 0]) for _, gradient in results], linewidth=2)
    for ax, title in [(left, "The loss"), (other, "How hard it pushes that score up")]:
        ax.set(title=title, xlabel="score of the right class")
        ax.grid(alpha=0.3)
    left.legend()
    plt.show()
