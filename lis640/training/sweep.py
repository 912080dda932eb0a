"""Compares settings on the validation images. The test images play no part."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from rich.table import Table

from lis640.training import display
from lis640.training.data.images import Dataset
from lis640.training.hardware import Hardware
from lis640.training.recipe import Recipe, option_name
from lis640.training.run import Diverged, choose_recipe, remaining_epochs
from lis640.training.trainer import Trainer
from lis640_grader.errors import InputError

MOST_TRIALS = 100


@dataclass(frozen=True)
class Trial:
    """The figures are None if the loss diverged."""

    settings: dict[str, Any]
    validation_accuracy: float | None = None
    train_accuracy: float | None = None
    train_seconds: float | None = None


def read_grid(tries: Iterable[str]) -> list[dict[str, str]]:
    """Every combination of values, from texts such as 'lr=0.1,0.01'."""
    axes: dict[str, list[str]] = {}
    for text in tries:
        name, _, values = text.partition("=")
        found = [value.strip().lower() for value in values.split(",") if value.strip()]
        if not found:
            raise InputError(f"--try takes a setting and its values, as in lr=0.1,0.01, not {text}")
        axes.setdefault(name.strip(" -").lower().replace("-", "_"), []).extend(found)
    if (count := math.prod(map(len, axes.values()))) > MOST_TRIALS:
        raise InputError(f"That is {count:,} combinations. A sweep runs at most {MOST_TRIALS}.")
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def sweep(
    model: str,
    settings: Mapping[str, Any],
    grid: list[dict[str, str]],
    data: Dataset,
    hardware: Hardware,
) -> list[Trial]:
    """Trains once for each point of the grid, all with one seed. The best comes first."""
    recipes = [choose_recipe(model, {**settings, **point}, data, hardware) for point in grid]
    display.describe(data)
    trials = []
    for number, recipe in enumerate(recipes, start=1):
        trial = _trial(recipe, grid[0], data, hardware, f"{number}/{len(grid)}")
        outcome = _percent(trial.validation_accuracy)
        display.say(f"{number}/{len(grid)}  {as_options(trial.settings)}: {outcome}")
        trials.append(trial)
    return sorted(trials, key=lambda trial: -(trial.validation_accuracy or 0))


def _trial(
    recipe: Recipe, varied: Iterable[str], data: Dataset, hardware: Hardware, title: str
) -> Trial:
    settings = {name: getattr(recipe, name) for name in varied}
    try:
        history = list(remaining_epochs(Trainer(recipe, data, hardware), 0, title))
    except Diverged:
        return Trial(settings)
    seconds = sum(epoch.train_seconds for epoch in history)
    return Trial(settings, history[-1].validation_accuracy, history[-1].train_accuracy, seconds)


def as_options(settings: Mapping[str, Any]) -> str:
    return " ".join(
        option_name(name if value else f"no_{name}")
        if isinstance(value, bool)
        else f"{option_name(name)} {value}"
        for name, value in settings.items()
    )


def table(trials: list[Trial]) -> Table:
    shown = Table(*trials[0].settings, box=None)
    for heading in "validation", "train", "seconds":
        shown.add_column(heading, justify="right")
    for trial in trials:
        figures = [_percent(trial.validation_accuracy)]
        if trial.train_seconds is not None:
            figures += [_percent(trial.train_accuracy), f"{trial.train_seconds:.1f}"]
        shown.add_row(*map(str, trial.settings.values()), *figures)
    return shown


def _percent(accuracy: float | None) -> str:
    return "diverged" if accuracy is None else f"{accuracy:.1%}"
