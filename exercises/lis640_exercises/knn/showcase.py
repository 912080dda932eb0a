"""Cells that draw a student's own nearest-neighbour classifier."""

import matplotlib.pyplot as plt
import torch

from lis640_solutions.knn import knn_predict, pairwise_distances


def show_regions() -> None:
    """What k does to the map

    Each square is coloured by your classifier. With k = 1, every stray point rules an island of
    its own. A larger k outvotes the strays, and smooths the borders.
    """
    labels = torch.arange(45) % 3
    points = torch.tensor([[-1, -0.6], [1, -0.6], [0, 1.0]])[labels] + 0.8 * torch.randn(45, 2)
    ticks = torch.linspace(-3, 3, 50)
    gaps = pairwise_distances(torch.cartesian_prod(ticks, ticks), points)
    _, axes = plt.subplots(1, 3, figsize=(10, 3.5), layout="constrained")
    for ax, k in zip(axes, [1, 5, 15], strict=True):
        regions = knn_predict(gaps, labels, k).reshape(50, 50).T
        ax.pcolormesh(ticks, ticks, regions, cmap="tab10", vmin=0, vmax=10, alpha=0.3)
        ax.scatter(*points.T, c=labels, cmap="tab10", vmin=0, vmax=10, edgecolors="white")
        ax.set(title=f"k = {k}", xticks=[], yticks=[], xlim=(-3, 3), ylim=(-3, 3))
    plt.show()
