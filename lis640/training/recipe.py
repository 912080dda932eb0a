"""Every setting of a training run, and each model's defaults. Imports no torch."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta

from lis640_grader.errors import InputError, unknown_name

Optimizer = Literal["sgd", "momentum", "adagrad", "rmsprop", "adam", "muon"]
Schedule = Literal["constant", "step", "cosine", "linear", "one-cycle"]
CHOICES = {"optimizer": get_args(Optimizer), "schedule": get_args(Schedule)}
Fraction = Annotated[float, Meta(ge=0, lt=1)]
Strength = Annotated[float, Meta(ge=0, le=1000)]


@dataclass(frozen=True)
class Recipe:
    model: str
    epochs: Annotated[int, Meta(ge=1, le=10_000)]
    batch_size: Annotated[int, Meta(ge=2)] = 128
    optimizer: Optimizer = "adam"
    lr: Annotated[float, Meta(gt=0, le=1e6)] = 0.003
    schedule: Schedule = "one-cycle"
    l1: Strength = 0.0
    l2: Strength = 0.0
    label_smoothing: Fraction = 0.0
    dropout: Fraction = 0.0
    dropblock: Fraction = 0.0
    batchnorm: bool = False
    flip: bool = False
    translate: Annotated[int, Meta(ge=0, le=16)] = 0
    rotate: Annotated[float, Meta(ge=0, le=180)] = 0.0
    brightness: Fraction = 0.0
    contrast: Fraction = 0.0
    cutout: Annotated[int, Meta(ge=0, le=28)] = 0
    width: Annotated[int, Meta(ge=4, le=512)] = 32
    depth: Annotated[int, Meta(ge=1, le=8)] = 1
    seed: Annotated[int, Meta(ge=0, le=2**32)] = 0


FAST = Recipe("fast", 4, 256, "muon", 0.06, "linear", label_smoothing=0.1, batchnorm=True)
RECIPES = {
    "lenet5": Recipe("lenet5", epochs=10, lr=0.008, flip=True),
    "alexnet": Recipe("alexnet", epochs=4, lr=0.001, dropout=0.2, flip=True),
    "resnet": Recipe("resnet", epochs=5, lr=0.02, batchnorm=True, flip=True),
    "fast": FAST,
}
# A GPU has arithmetic to spare, so it gets a larger network, and augmentation to match.
FAST_ON_CUDA = replace(
    FAST,
    epochs=16,
    batch_size=750,
    lr=0.1,
    label_smoothing=0.2,
    width=128,
    depth=2,
    flip=True,
    translate=1,
    cutout=6,
)
LEARNING_RATES = {
    "sgd": 0.2,
    "momentum": 0.03,
    "adagrad": 0.02,
    "rmsprop": 0.001,
    "adam": 0.003,
    "muon": 0.06,
}
FEWEST_STEPS = 150
FEWEST_BATCHES = 4


def default_recipe(model: str, device: str = "cpu") -> Recipe:
    name = model.lower().replace("-", "")
    if name not in RECIPES:
        raise unknown_name("model", model, RECIPES)
    return FAST_ON_CUDA if (name, device) == ("fast", "cuda") else RECIPES[name]


def with_settings(recipe: Recipe, settings: Mapping[str, Any]) -> Recipe:
    """The recipe with the user's settings, which may be text. Refuses those out of range."""
    fields = msgspec.to_builtins(recipe)
    for name, value in settings.items():
        if name not in fields or name == "model":
            raise unknown_name("setting", name, fields.keys() - {"model"})
        if name in ("width", "depth") and recipe.model != "fast":
            raise InputError(f"--{name} sizes the fast model only. {recipe.model} has one size.")
        if name in CHOICES and value not in CHOICES[name]:
            raise unknown_name(name, value, CHOICES[name])
        fields[name] = value
        try:
            msgspec.convert(fields, Recipe, strict=False)
        except msgspec.ValidationError as error:
            problem = str(error).partition(" - at ")[0].replace("`", "")
            raise InputError(f"{option_name(name)} cannot be {value}. {problem}.") from None
    if "lr" not in settings and fields["optimizer"] != recipe.optimizer:
        fields["lr"] = LEARNING_RATES[fields["optimizer"]]
    return msgspec.convert(fields, Recipe, strict=False)


def suited(recipe: Recipe, settings: Mapping[str, Any], images: int, mirrorable: bool) -> Recipe:
    """The recipe with the user's settings, and the defaults that they left suited to the data.

    A few hundred images need smaller batches and more epochs, or there would be no steps to
    learn in. A mirrored digit is no digit.
    """
    batch_size = min(recipe.batch_size, max(2, images // FEWEST_BATCHES))
    recipe = replace(recipe, batch_size=batch_size, flip=recipe.flip and mirrorable)
    recipe = with_settings(recipe, settings)
    batch_size = min(recipe.batch_size, images)
    enough = 1 if "epochs" in settings else math.ceil(FEWEST_STEPS / (images // batch_size))
    return replace(recipe, batch_size=batch_size, epochs=max(recipe.epochs, enough))


def option_name(setting: str) -> str:
    return "--" + setting.replace("_", "-")
