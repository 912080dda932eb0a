"""Labelled images, and their split into training, validation and test sets."""

import zlib
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Images:
    pixels: Tensor  # (N, C, H, W), from 0 to 1
    labels: Tensor

    @classmethod
    def from_bytes(cls, pixels: Tensor, labels: Tensor) -> "Images":
        return cls(pixels.float().div_(255), labels.long())

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: Tensor | slice) -> "Images":
        return Images(self.pixels[which], self.labels[which])

    def to(self, device: torch.device) -> "Images":
        return Images(self.pixels.to(device), self.labels.to(device))


@dataclass(frozen=True)
class Dataset:
    name: str
    classes: tuple[str, ...]
    train: Images
    validation: Images
    test: Images
    mirrorable: bool = False
    skipped: tuple[str, ...] = ()

    @property
    def fingerprint(self) -> int:
        """Tells whether a checkpoint was trained on these very images."""
        pixels = zlib.crc32(self.train.pixels.contiguous().numpy().data)
        return zlib.crc32(self.train.labels.contiguous().numpy().data, pixels)


def hold_out(images: Images, fraction: float) -> tuple[Images, Images]:
    """Returns (the rest, that fraction of each class), shuffled.

    The split is always the same, so that runs with different seeds can be compared.
    """
    order = torch.randperm(len(images), generator=torch.Generator().manual_seed(0))
    labels = images.labels[order]
    held = torch.zeros(len(images), dtype=torch.bool)
    for label in labels.unique():
        (members,) = torch.where(labels == label)
        held[members[: min(len(members) - 1, max(1, round(fraction * len(members))))]] = True
    return images[order[~held]], images[order[held]]
