"""Builds a recipe's model: one of the course's networks, with the layers that were asked for."""

from collections.abc import Callable
from typing import TypeVar

from torch import Tensor, nn

from lis640.course import networks
from lis640.training.recipe import Recipe

Layer = TypeVar("Layer", bound=nn.Module)

BLOCK_SIZE = 3
WHITENING_IMAGES = 1000


class Normalize(nn.Module):
    """Holds the training set's statistics, so that they are saved with the weights."""

    mean: Tensor
    std: Tensor

    def __init__(self, images: Tensor) -> None:
        super().__init__()
        mean, std = networks.channel_statistics(images)
        self.register_buffer("mean", mean)
        self.register_buffer("std", std.clamp(min=1 / 255))

    def forward(self, x: Tensor) -> Tensor:
        return networks.normalize_images(x, self.mean, self.std)


class DropBlock(nn.Module):
    """Drops squares of the feature maps that are larger than a square."""

    def __init__(self, p: float) -> None:
        super().__init__()
        self.p = p

    def forward(self, x: Tensor) -> Tensor:
        if x.ndim < 4 or x.shape[2] <= BLOCK_SIZE:
            return x
        return networks.regularization.dropblock_forward(x, self.p, BLOCK_SIZE, self.training)[0]


def build_model(recipe: Recipe, images: Tensor, classes: int) -> nn.Module:
    """A new model from images in [0, 1] to scores, given the training images in that range."""
    normalize = Normalize(images)
    network = _network(recipe, normalize(images[:WHITENING_IMAGES]), classes)
    if not recipe.batchnorm:
        norms = [*layers_of(network, nn.BatchNorm2d), *layers_of(network, nn.BatchNorm1d)]
        _swap(network, norms, lambda _: [])
    elif not layers_of(network, nn.BatchNorm2d):
        convolutions = layers_of(network, nn.Conv2d)
        _swap(network, convolutions, lambda conv: [conv, nn.BatchNorm2d(conv.out_channels)])
    if recipe.dropout:
        linear = layers_of(network, nn.Linear)
        _swap(network, linear[:-1] or linear, lambda layer: [nn.Dropout(recipe.dropout), layer])
    if recipe.dropblock:
        relus = layers_of(network, nn.ReLU)
        _swap(network, relus, lambda relu: [relu, DropBlock(recipe.dropblock)])
    return nn.Sequential(normalize, network)


def layers_of(model: nn.Module, kind: type[Layer]) -> list[Layer]:
    return [layer for layer in model.modules() if isinstance(layer, kind)]


def _network(recipe: Recipe, sample: Tensor, classes: int) -> nn.Module:
    _, channels, size, _ = sample.shape
    match recipe.model:
        case "lenet5":
            return nn.Sequential(nn.ZeroPad2d((32 - size) // 2), networks.LeNet5(channels, classes))
        case "alexnet":
            return networks.SmallAlexNet(channels, classes, size)
        case "resnet":
            return networks.ResNet(channels, classes)
        case _:
            return networks.FastNet(sample, classes, recipe.width, recipe.depth)


def _swap(model: nn.Module, old: list[Layer], new: Callable[[Layer], list[nn.Module]]) -> None:
    """Puts the layers new(layer) in the place of each of the old ones."""
    names = {layer: name for name, layer in model.named_modules()}
    for layer in old:
        model.set_submodule(names[layer], nn.Sequential(*new(layer)))
