"""Draws the random amounts for the reference library's augmentations, on the images' device."""

import torch
from torch import Tensor

from lis640.course.networks import augmentation
from lis640.training.recipe import Recipe


def augment(images: Tensor, recipe: Recipe) -> Tensor:
    """Distorts each image of a batch, with values in [0, 1], in its own way."""
    count, device = len(images), images.device

    def within(limit: float) -> Tensor:
        return torch.empty(count, device=device).uniform_(-limit, limit)

    if recipe.brightness:
        images = augmentation.adjust_brightness(images, 1 + within(recipe.brightness))
    if recipe.contrast:
        images = augmentation.adjust_contrast(images, 1 + within(recipe.contrast))
    if recipe.flip:
        images = augmentation.horizontal_flip(images, within(1) > 0)
    if recipe.rotate:
        images = augmentation.rotate(images, within(recipe.rotate))
    if recipe.translate:
        shifts = torch.randint(-recipe.translate, recipe.translate + 1, (2, count), device=device)
        images = augmentation.translate(images, shifts[0], shifts[1])
    if recipe.cutout:
        images = augmentation.cutout(images, recipe.cutout)
    return images
