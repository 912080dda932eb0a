"""Cells that filter a picture with a student's own convolution."""

import matplotlib.pyplot as plt
import torch

from lis640_solutions.conv import conv2d_forward


def show_filters() -> None:
    """Nine numbers that find edges

    Your convolution slides three 3 × 3 filters over a picture. Red is a positive response, and
    blue a negative one. A trained network's first layer finds filters like these by itself.
    Change the numbers, and see what else they can find.
    """
    row, column = torch.meshgrid(torch.arange(48), torch.arange(48), indexing="ij")
    walls = (row > 23) & (row < 44) & (column > 7) & (column < 31)
    roof = (row <= 23) & ((column - 19).abs() < row - 8)
    door = (row > 31) & ((column - 19).abs() < 4)
    sun = (row - 10) ** 2 + (column - 38) ** 2 < 36
    picture = 0.9 * (walls & ~door) + 0.6 * roof + 1.0 * sun
    filters = {
        "upright edges": [[-1.0, 0, 1], [-2, 0, 2], [-1, 0, 1]],
        "level edges": [[-1.0, -2, -1], [0, 0, 0], [1, 2, 1]],
        "outlines": [[-1.0, -1, -1], [-1, 8, -1], [-1, -1, -1]],
    }
    weights = torch.tensor(list(filters.values())).view(3, 1, 3, 3)
    maps = conv2d_forward(picture.view(1, 1, 48, 48), weights, torch.zeros(3), 1, 1)[0]
    _, axes = plt.subplots(1, 4, figsize=(11, 3), layout="constrained")
    axes[0].imshow(picture, cmap="gray")
    for ax, response in zip(axes[1:], maps, strict=True):
        ax.imshow(response, cmap="RdBu_r", vmin=-4, vmax=4)
    for ax, title in zip(axes, ["the picture", *filters], strict=True):
        ax.set(title=title, xticks=[], yticks=[])
    plt.show()
