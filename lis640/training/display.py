"""What a run says while it trains. It goes to standard error, which leaves --json clean."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

from lis640.training.data.images import Dataset
from lis640.training.trainer import Epoch, Trainer

console = Console(stderr=True, markup=False, highlight=False, emoji=False)


def say(text: str) -> None:
    console.print("".join(c if c.isprintable() else "?" for c in text), soft_wrap=True)


@contextmanager
def progress(title: str, done: int, steps: int) -> Iterator[Callable[[], None]]:
    """Shows a bar, and gives the function that moves it on by a step."""
    hidden = not (console.is_terminal or console.is_jupyter)
    with Progress(console=console, transient=True, refresh_per_second=4, disable=hidden) as bar:
        task = bar.add_task(title, completed=done, total=steps)
        yield lambda: bar.advance(task)


def describe(data: Dataset) -> None:
    say(
        f"{data.name}: {len(data.classes)} classes; {len(data.train):,} training, "
        f"{len(data.validation):,} validation and {len(data.test):,} test images"
    )
    if data.skipped:
        say(f"Files skipped, as not images: {len(data.skipped):,}, such as {data.skipped[0]}")


def introduce(trainer: Trainer, data: Dataset, resumed_after: int) -> None:
    recipe, hardware = trainer.recipe, trainer.hardware
    parameters = sum(w.numel() for w in trainer.model.parameters() if w.requires_grad)
    describe(data)
    say(
        f"{recipe.model}: {parameters:,} parameters; {recipe.optimizer}, lr {recipe.lr:g} "
        f"({recipe.schedule}), batch {recipe.batch_size}; {hardware.name}, {hardware.precision}"
    )
    if resumed_after:
        say(f"Resuming after epoch {resumed_after}.")


def show_epoch(number: int, epochs: int, epoch: Epoch) -> None:
    say(
        f"epoch {number:>{len(str(epochs))}}/{epochs}   "
        f"train loss {epoch.train_loss:.3f}, {epoch.train_accuracy:6.1%}   "
        f"validation loss {epoch.validation_loss:.3f}, {epoch.validation_accuracy:6.1%}"
    )
