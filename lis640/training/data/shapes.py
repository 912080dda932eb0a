"""A small generated data set, so that training works offline with nothing set up."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from lis640.training.data.images import Dataset, Images

SIZE = 28
# Whether the point (x, y) is inked, for a shape that spans -1 to 1.
SHAPES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "disc": lambda x, y: x.hypot(y) < 1,
    "ring": lambda x, y: (x.hypot(y) - 0.8).abs() < 0.2,
    "square": lambda x, y: x.abs().maximum(y.abs()) < 0.85,
    "frame": lambda x, y: (x.abs().maximum(y.abs()) - 0.7).abs() < 0.2,
    "triangle": lambda x, y: (2 * x.abs() < y + 1) & (y < 0.9),
    "cross": lambda x, y: (x.abs().minimum(y.abs()) < 0.25) & (x.hypot(y) < 1),
}


def draw_shapes() -> Dataset:
    """3,000 noisy grey images of six shapes, split 70/15/15. They are the same every time."""
    images = _draw(3000, torch.Generator().manual_seed(0))
    parts = images[:2100], images[2100:2550], images[2550:]
    return Dataset("shapes", tuple(SHAPES), *parts, mirrorable=True)


def _draw(count: int, generator: torch.Generator) -> Images:
    def between(low: float, high: float) -> Tensor:
        return torch.empty(count, 1, 1, 1).uniform_(low, high, generator=generator)

    axis = torch.arange(SIZE) - (SIZE - 1) / 2
    across, down = axis - between(-4, 4), axis[:, None] - between(-4, 4)
    angle, radius = between(-math.pi, math.pi), between(6, 10)
    x = (across * angle.cos() + down * angle.sin()) / radius
    y = (down * angle.cos() - across * angle.sin()) / radius
    labels = torch.arange(count) % len(SHAPES)
    ink = torch.empty_like(x)
    for label, inked in enumerate(SHAPES.values()):
        ink[labels == label] = inked(x[labels == label], y[labels == label]).float()
    noise = 0.15 * torch.randn(ink.shape, generator=generator)
    return Images((ink * between(0.5, 1) + noise).clamp(0, 1), labels)
