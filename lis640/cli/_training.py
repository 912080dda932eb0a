"""The arguments that `train` and `sweep` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lis640.training.recipe import CHOICES, default_recipe, with_settings


def _choice(*names: str) -> click.Choice:  # type: ignore[type-arg]
    return click.Choice(names, case_sensitive=False)


ARGUMENTS = [
    click.argument("model"),
    click.option(
        "--dataset",
        default="shapes",
        metavar="NAME",
        help="mnist, fashion-mnist, cifar-10, a folder with a folder of images per class, "
        "or shapes (the default: generated, so it needs no files).",
    ),
    click.option("--data-dir", type=Path, metavar="DIR", help="Read the data set's files here."),
    click.option("--limit", type=click.IntRange(2), metavar="N", help="Train on N images only."),
    click.option("--epochs", type=int, help="Passes over the training images."),
    click.option("--batch-size", type=int, help="Images per step."),
    click.option("--optimizer", type=_choice(*CHOICES["optimizer"])),
    click.option("--lr", type=float, help="Learning rate. The default suits the optimizer."),
    click.option("--schedule", type=_choice(*CHOICES["schedule"]), help="How the rate changes."),
    click.option("--l1", type=float, help="Strength of the L1 penalty."),
    click.option("--l2", type=float, help="Strength of the L2 penalty."),
    click.option("--label-smoothing", type=float, help="Share of a label spread over all classes."),
    click.option("--dropout", type=float, help="Chance of dropping an input of a linear layer."),
    click.option("--dropblock", type=float, help="Share of each feature map dropped, in squares."),
    click.option("--batchnorm/--no-batchnorm", default=None, help="Batchnorm after convolutions."),
    click.option("--flip/--no-flip", default=None, help="Mirror half of the images."),
    click.option("--translate", type=int, help="Shift images by up to this many pixels."),
    click.option("--rotate", type=float, help="Turn images by up to this many degrees."),
    click.option("--brightness", type=float, help="Vary brightness by up to this fraction."),
    click.option("--contrast", type=float, help="Vary contrast by up to this fraction."),
    click.option("--cutout", type=int, help="Hide a square this many pixels wide in each image."),
    click.option("--width", type=int, help="Channels in the first stage of the fast model."),
    click.option("--depth", type=int, help="Convolutions per stage of the fast model."),
    click.option("--seed", type=int, help="On a CPU, the same seed gives the same result."),
    click.option("--device", type=_choice("auto", "cuda", "mps", "cpu"), default="auto"),
    click.option(
        "--precision", type=_choice("auto", "float32", "bfloat16", "float16"), default="auto"
    ),
    click.option("--json", "as_json", is_flag=True, help="Print the result as JSON."),
]


def training_arguments(function: Callable[..., None]) -> Callable[..., None]:
    for argument in reversed(ARGUMENTS):
        function = argument(function)
    return function


def given_settings(model: str, options: dict[str, Any]) -> dict[str, Any]:
    """The settings that the user gave. A bad one is refused before any data is read."""
    settings = {name: value for name, value in options.items() if value is not None}
    with_settings(default_recipe(model), settings)
    return settings
