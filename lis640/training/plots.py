"""Figures of a run: its curves, its confusion matrix and its first layer's filters."""

import math

import numpy as np
import torch.nn.functional as F
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from torch import nn

from lis640.training.models import layers_of
from lis640.training.trainer import Epoch

MOST_LABELLED_CLASSES = 20
LONGEST_LABEL = 20


def curves(history: list[Epoch]) -> Figure:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    epochs = range(1, len(history) + 1)
    for axes, measure in zip(figure.subplots(1, 2), ("loss", "accuracy"), strict=True):
        for part in "train", "validation":
            values = [getattr(epoch, f"{part}_{measure}") for epoch in history]
            axes.plot(epochs, values, marker="o", markersize=4, label=part)
        axes.set(xlabel="epoch", title=measure.capitalize())
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend()
    return figure


def confusion(counts: list[list[int]], classes: tuple[str, ...]) -> Figure:
    figure = Figure(figsize=(7, 6.5), layout="constrained")
    axes = figure.subplots()
    shares = np.array(counts) / np.sum(counts, axis=1, keepdims=True).clip(min=1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(xlabel="predicted class", ylabel="true class", title="Test images")
    if len(classes) <= MOST_LABELLED_CLASSES:
        places, names = range(len(classes)), [name[:LONGEST_LABEL] for name in classes]
        axes.set_xticks(places, names, rotation=45, ha="right", parse_math=False)
        axes.set_yticks(places, names, parse_math=False)
        for (row, column), share in np.ndenumerate(shares):
            if count := counts[row][column]:
                colour = "white" if share > 0.5 else "black"
                axes.text(column, row, str(count), ha="center", va="center", color=colour, size=8)
    return figure


def filters(model: nn.Module) -> Figure:
    """Each filter is scaled by its own largest weight. Grey is zero."""
    first = layers_of(model, nn.Conv2d)[0].weight
    tiles = first.detach().cpu()
    tiles = 0.5 + tiles / (2 * tiles.abs().amax(dim=(1, 2, 3), keepdim=True) + 1e-12)
    tiles = F.pad(tiles.expand(-1, 3, -1, -1), [1, 1, 1, 1], value=1)
    columns = min(len(tiles), 8 if len(tiles) <= 32 else 16)
    rows = math.ceil(len(tiles) / columns)
    tiles = F.pad(tiles, [0] * 7 + [rows * columns - len(tiles)], value=1)
    sheet = tiles.unflatten(0, (rows, columns)).permute(0, 3, 1, 4, 2).flatten(2, 3).flatten(0, 1)
    figure = Figure(figsize=(8, 0.5 + 8 * rows / columns), layout="constrained")
    axes = figure.subplots()
    axes.imshow(sheet.numpy(), interpolation="nearest")
    axes.set_axis_off()
    origin = "learned" if first.requires_grad else "computed to whiten the training images"
    axes.set_title(f"The first layer's {len(first)} filters, {origin}")
    return figure
