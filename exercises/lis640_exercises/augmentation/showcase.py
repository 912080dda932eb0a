"""Cells that vary a picture with a student's own augmentations."""

import matplotlib.pyplot as plt
import torch

from lis640_solutions.augmentation import adjust_brightness, cutout, horizontal_flip, translate


def show_school() -> None:
    """One fish becomes a school

    The first picture is the only one in the data set. Your code made the other eleven, and each is
    still a fish. Run it with other amounts: how far can you go before the label would be wrong?
    """
    row, column = torch.meshgrid(torch.arange(32) - 16, torch.arange(32) - 16, indexing="ij")
    body = ((column - 3) / 9) ** 2 + (row / 5.5) ** 2 < 1
    tail = (column > -13) & (row.abs() < -4 - column)
    eye = (column - 7) ** 2 + (row + 1) ** 2 < 2
    water, orange = torch.tensor([[0.1, 0.45, 0.7], [1, 0.55, 0.1]]).view(2, 3, 1, 1)
    fish = torch.where(body | tail, orange, water) * ~eye
    school = horizontal_flip(fish.repeat(11, 1, 1, 1), torch.rand(11) < 0.5)
    school = translate(school, *torch.randint(-4, 5, (2, 11)))
    school = cutout(adjust_brightness(school, 0.6 + 0.8 * torch.rand(11)), 7)
    _, axes = plt.subplots(2, 6, figsize=(10, 3.5), layout="constrained")
    for ax, picture in zip(axes.flat, [fish, *school], strict=True):
        ax.imshow(picture.permute(1, 2, 0))
        ax.axis("off")
    plt.show()
