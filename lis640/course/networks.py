"""The parts of the reference library that `lis640 train` is built from.

Importing this module imports torch, so commands reach it only once they have work to do.
"""

from lis640_solutions import augmentation, optimizers, regularization
from lis640_solutions.architectures import LeNet5, ResNet
from lis640_solutions.data import channel_statistics, normalize_images
from lis640_solutions.muon import muon_step
from lis640_solutions.small_networks import FastNet, SmallAlexNet

__all__ = [
    "FastNet",
    "LeNet5",
    "ResNet",
    "SmallAlexNet",
    "augmentation",
    "channel_statistics",
    "muon_step",
    "normalize_images",
    "optimizers",
    "regularization",
]
