"""Cells that shrink a picture with a student's own pooling."""

import matplotlib.pyplot as plt
import torch

from lis640_solutions.pooling import avg_pool_forward, max_pool_backward, max_pool_forward


def show_pooling() -> None:
    """Shrinking a night sky

    Your max-pooling keeps every star, while your average pooling washes them out and keeps the
    moon. On the way back, only the brightest pixel of each window gets any gradient.
    """
    row, column = torch.meshgrid(torch.arange(40), torch.arange(40), indexing="ij")
    moon = ((row - 13) ** 2 + (column - 26) ** 2 < 90) & ((row - 10) ** 2 + (column - 31) ** 2 > 60)
    stars = torch.rand(40, 40) < 0.01
    sky = (0.9 * (moon | stars) + 0.1 * torch.rand(40, 40)).view(1, 1, 40, 40)
    brightest = max_pool_forward(sky, (4, 4), 4)
    pictures = {
        "the sky, 40 × 40": sky,
        "max-pooled, 10 × 10": brightest,
        "average-pooled, 10 × 10": avg_pool_forward(sky, (4, 4), 4),
        "where the gradient goes": max_pool_backward(torch.ones_like(brightest), sky, (4, 4), 4),
    }
    _, axes = plt.subplots(1, 4, figsize=(11, 3), layout="constrained")
    for ax, (title, picture) in zip(axes, pictures.items(), strict=True):
        ax.imshow(picture[0, 0], cmap="cividis", vmin=0, vmax=1)
        ax.set(title=title, xticks=[], yticks=[])
    plt.show()
