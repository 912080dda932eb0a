"""Two networks for small images, of 28 or 32 pixels a side: an AlexNet, and one built for speed.

Such images cannot afford AlexNet's first stride of 4, nor do they need its 61 million weights.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class SmallAlexNet(nn.Module):
    """AlexNet's five convolutions, three poolings and three linear layers, at half the width.

    The first convolution is 5 x 5 with stride 1, and the hidden linear layers have 512 units.
    """

    def __init__(self, in_channels: int, num_classes: int, size: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Conv2d(in_channels, 32, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(32, 96, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(96, 192, 3, padding=1), nn.ReLU()),
            *(nn.Conv2d(192, 128, 3, padding=1), nn.ReLU()),
            *(nn.Conv2d(128, 128, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
            nn.Flatten(),
            *(nn.Linear(128 * (size // 8) ** 2, 512), nn.ReLU()),
            *(nn.Linear(512, 512), nn.ReLU()),
            nn.Linear(512, num_classes),
        )
        # Without batchnorm, torch's default weights shrink the signal at each of the eight layers.
        for layer in list(self.layers)[:-1]:
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")

    def forward(self, x: Tensor) -> Tensor:
        scores: Tensor = self.layers(x)
        return scores


class FastNet(nn.Module):
    """A network that learns much in few operations.

    Its first layer is computed from the data instead of learned (see whitening_filters), so no
    gradient flows back to the largest feature maps. Strides shrink the maps in place of pooling,
    which would compute four values to keep one.
    """

    def __init__(self, images: Tensor, num_classes: int, width: int, depth: int) -> None:
        """images is a sample of normalised training images. depth is convolutions per stage."""
        super().__init__()
        filters = whitening_filters(images, kernel=4)
        # Each filter comes with its negative, so that the ReLU after them loses nothing.
        whiten = nn.Conv2d(images.shape[1], 2 * len(filters), 4, stride=2, padding=1, bias=False)
        whiten.weight = nn.Parameter(torch.cat([filters, -filters]), requires_grad=False)
        self.layers = nn.Sequential(
            *(whiten, nn.ReLU(inplace=True)),
            *halving_stage(whiten.out_channels, width, depth),
            *halving_stage(width, 2 * width, depth),
            FlattenPixels(),
            nn.Linear(2 * width * math.ceil(images.shape[2] / 8) ** 2, 4 * width, bias=False),
            *(nn.BatchNorm1d(4 * width), nn.ReLU(inplace=True)),
            classifier := nn.Linear(4 * width, num_classes),
        )
        nn.init.zeros_(classifier.weight)

    def forward(self, x: Tensor) -> Tensor:
        scores: Tensor = self.layers(x)
        return scores


class FlattenPixels(nn.Module):
    """Flattens with the channels last, which is how fast convolutions store them."""

    def forward(self, x: Tensor) -> Tensor:
        return x.movedim(1, -1).flatten(1)


def halving_stage(in_channels: int, out_channels: int, depth: int) -> list[nn.Module]:
    """depth blocks of 3 x 3 convolution, batchnorm and ReLU. The last has stride 2."""
    layers: list[nn.Module] = []
    for stride in [1] * (depth - 1) + [2]:
        layers.append(nn.Conv2d(in_channels, out_channels, 3, stride, padding=1, bias=False))
        layers += [nn.BatchNorm2d(out_channels), nn.ReLU(inplace=True)]
        in_channels = out_channels
    return layers


def whitening_filters(images: Tensor, kernel: int, eps: float = 0.05) -> Tensor:
    """Return filters whose responses to these images are uncorrelated, and of about equal size.

    Neighbouring pixels are nearly equal, so fine detail is faint beside overall brightness, and
    gradient descent is slow to use it. These filters are the principal components of the
    images' patches, each divided by its spread. eps keeps pure noise from being amplified.
    """
    patches = F.unfold(images, kernel, stride=2).transpose(1, 2).flatten(0, 1)
    variances, directions = torch.linalg.eigh(patches.T @ patches / len(patches))
    filters: Tensor = (directions / (variances.clamp(min=0) + eps).sqrt()).T.flip(0)
    return filters.reshape(-1, images.shape[1], kernel, kernel)
