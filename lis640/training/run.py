"""One run, in the course's order: train and validate, then test once, and keep the results."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import torch

from lis640.storage.files import write_atomically
from lis640.training import checkpoints, display
from lis640.training.checkpoints import CHECKPOINT, WEIGHTS, RunIdentity
from lis640.training.data.images import Dataset
from lis640.training.hardware import Hardware
from lis640.training.recipe import Recipe, default_recipe, suited
from lis640.training.trainer import Epoch, Trainer
from lis640_grader.errors import InputError

RESULT = "result.json"
DIVERGED_LOSS = 1000  # guessing costs the logarithm of the number of classes


class Diverged(InputError):
    pass


@dataclass(frozen=True)
class Result:
    model: str
    dataset: str
    device: str
    precision: str
    test_accuracy: float
    validation_accuracy: float
    train_seconds: float
    warmup_seconds: float
    folder: str
    recipe: Recipe
    history: list[Epoch]
    classes: tuple[str, ...]
    confusion: list[list[int]]  # [true class][predicted class]
    version: int = checkpoints.VERSION

    @property
    def summary(self) -> str:
        warmup = f" and {self.warmup_seconds:.1f} s of warm-up" if self.warmup_seconds else ""
        return (
            f"Test accuracy {self.test_accuracy:.2%}, after {self.train_seconds:.1f} s of "
            f"training{warmup}.\nSaved in {self.folder}"
        )


def choose_recipe(
    model: str, settings: Mapping[str, Any], data: Dataset, hardware: Hardware
) -> Recipe:
    recipe = default_recipe(model, hardware.device.type)
    return suited(recipe, settings, len(data.train), data.mirrorable)


def remaining_epochs(trainer: Trainer, done: int, title: str) -> Iterator[Epoch]:
    """Trains the epochs after the first `done`, under a progress bar."""
    steps = trainer.steps_per_epoch
    with display.progress(title, done * steps, trainer.recipe.epochs * steps) as advance:
        for number in range(done, trainer.recipe.epochs):
            epoch = trainer.run_epoch(number, advance)
            if not epoch.train_loss < DIVERGED_LOSS:  # also true of NaN
                raise Diverged(
                    f"The loss diverged in epoch {number + 1}: it reached {epoch.train_loss:.3g}. "
                    f"Try an --lr well below {trainer.recipe.lr:g}."
                )
            yield epoch


def train(
    recipe: Recipe,
    data: Dataset,
    hardware: Hardware,
    folder: Path | None = None,
    *,
    resume: bool = True,
    plots: bool = True,
) -> Result:
    shape = tuple(data.train.pixels.shape[1:])
    identity = RunIdentity(recipe, data.name, data.fingerprint, data.classes, shape)
    folder = folder or identity.default_folder
    trainer = Trainer(recipe, data, hardware)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        history = checkpoints.resume(folder, identity, trainer.state) if resume else []
        display.introduce(trainer, data, resumed_after=len(history))
        for epoch in remaining_epochs(trainer, len(history), recipe.model):
            history.append(epoch)
            checkpoints.save(folder / CHECKPOINT, identity, history, trainer.state)
            display.show_epoch(len(history), recipe.epochs, epoch)
        result = _test(trainer, data, history, folder)
        weights = {name: tensor.cpu() for name, tensor in trainer.model.state_dict().items()}
        checkpoints.save(folder / WEIGHTS, identity, history, weights)
        write_atomically(folder / RESULT, msgspec.json.format(msgspec.json.encode(result)))
        _plot(result, trainer, folder, plots)
        (folder / CHECKPOINT).unlink()
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder} ({error.strerror}). Choose an --out."
        ) from error
    except KeyboardInterrupt:
        display.say("Interrupted. The same command resumes after the last finished epoch.")
        raise
    return result


def _test(trainer: Trainer, data: Dataset, history: list[Epoch], folder: Path) -> Result:
    count = len(data.classes)
    predicted = trainer.scores(data.test).argmax(dim=1).cpu()
    confusion = torch.bincount(data.test.labels * count + predicted, minlength=count**2)
    return Result(
        model=trainer.recipe.model,
        dataset=data.name,
        device=trainer.hardware.device.type,
        precision=trainer.hardware.precision,
        test_accuracy=int((predicted == data.test.labels).sum()) / len(data.test),
        validation_accuracy=history[-1].validation_accuracy,
        train_seconds=sum(epoch.train_seconds for epoch in history),
        warmup_seconds=sum(epoch.warmup_seconds for epoch in history),
        folder=str(folder),
        recipe=trainer.recipe,
        history=history,
        classes=data.classes,
        confusion=confusion.view(count, count).tolist(),
    )


def _plot(result: Result, trainer: Trainer, folder: Path, wanted: bool) -> None:
    curves, confusion, filters = (folder / f"{n}.png" for n in ("curves", "confusion", "filters"))
    for path in curves, confusion, filters:
        path.unlink(missing_ok=True)  # an earlier run's
    if wanted:
        from lis640.training import plots

        plots.curves(result.history).savefig(curves)
        plots.confusion(result.confusion, result.classes).savefig(confusion)
        plots.filters(trainer.model).savefig(filters)
