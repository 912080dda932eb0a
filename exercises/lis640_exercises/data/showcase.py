"""Cells that prepare images with a student's own code."""

import matplotlib.pyplot as plt
import torch

from lis640_solutions.data import channel_statistics, normalize_images, split_indices


def show_preparation() -> None:
    """From raw pixels to a level start

    These photographs are far too red. Your code sets a training set aside, measures it, and uses
    those measurements on the test set too. Afterwards no channel shouts louder than another.
    """
    level, spread = torch.tensor([0.7, 0.4, 0.2]), torch.tensor([0.1, 0.05, 0.03])
    photos = torch.randn(200, 3, 8, 8) * spread.view(3, 1, 1) + level.view(3, 1, 1)
    train, _, test = split_indices(len(photos))
    prepared = normalize_images(photos[test], *channel_statistics(photos[train]))
    _, axes = plt.subplots(1, 2, figsize=(10, 3), layout="constrained")
    for ax, title, batch in zip(axes, ["Before", "After"], [photos[test], prepared], strict=True):
        for channel, colour in enumerate(["red", "green", "blue"]):
            ax.hist(batch[:, channel].flatten(), bins=40, color=f"tab:{colour}", alpha=0.5)
        ax.set(title=f"{title}: the test set's pixels", xlabel="value", yticks=[])
    plt.show()
