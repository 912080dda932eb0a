"""Time to accuracy on Fashion-MNIST: `lis640 train fast` beside the usual tutorial CNN.

    python benchmarks/training.py [--data-dir DIR] [--device cuda] [--models]

Both sides are timed for training alone: reading files and measuring accuracy are left out.
The baseline stops after its first epoch at the target. `fast` runs its defaults to the end.
"""

import statistics
import time
from pathlib import Path

import click
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from lis640.training.data import load_dataset
from lis640.training.data.images import Dataset
from lis640.training.hardware import Hardware, pick_hardware
from lis640.training.run import choose_recipe
from lis640.training.trainer import Trainer

BASELINE_EPOCHS = 14
BASELINE_TARGET = 0.92
SEEDS = range(5)


def tutorial_cnn() -> nn.Module:
    return nn.Sequential(
        *(nn.Conv2d(1, 32, 3), nn.ReLU(), nn.Conv2d(32, 64, 3), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Dropout(0.25), nn.Flatten(), nn.Linear(9216, 128), nn.ReLU()),
        *(nn.Dropout(0.5), nn.Linear(128, 10)),
    )


def baseline(data: Dataset, hardware: Hardware) -> float:
    """Seconds to the target, on all 60,000 images: float32, DataLoader, batch 64, Adadelta."""
    torch.manual_seed(0)
    device = hardware.device
    pixels = torch.cat([data.train.pixels, data.validation.pixels])
    labels = torch.cat([data.train.labels, data.validation.labels])
    mean, std = pixels.mean(), pixels.std()
    loader = DataLoader(TensorDataset((pixels - mean) / std, labels), batch_size=64, shuffle=True)
    test = ((data.test.pixels - mean) / std).to(device)
    model = tutorial_cnn().to(device)
    optimizer = torch.optim.Adadelta(model.parameters())
    schedule = torch.optim.lr_scheduler.StepLR(optimizer, step_size=1, gamma=0.7)
    model(test[:64]).sum().backward()  # starts the device's libraries, off the clock
    seconds = 0.0
    for epoch in range(1, BASELINE_EPOCHS + 1):
        hardware.wait()
        started = time.perf_counter()
        model.train()
        for x, y in loader:
            optimizer.zero_grad()
            F.cross_entropy(model(x.to(device)), y.to(device)).backward()
            optimizer.step()
        schedule.step()
        hardware.wait()
        seconds += time.perf_counter() - started
        with torch.no_grad():
            accuracy = accuracy_of(torch.cat([model.eval()(x) for x in test.split(100)]), data)
        print(f"baseline epoch {epoch}: {accuracy:.2%} after {seconds:.1f} s", flush=True)
        if accuracy >= BASELINE_TARGET:
            return seconds
    print(f"The baseline never reached {BASELINE_TARGET:.0%}, so the ratio is a lower bound.")
    return seconds


def ours(model: str, seed: int, data: Dataset, hardware: Hardware) -> tuple[float, float]:
    """The test accuracy and training seconds of a model's default recipe."""
    recipe = choose_recipe(model, {"seed": seed}, data, hardware)
    trainer = Trainer(recipe, data, hardware)
    history = [trainer.run_epoch(number) for number in range(recipe.epochs)]
    accuracy = accuracy_of(trainer.scores(data.test), data)
    seconds = sum(epoch.train_seconds for epoch in history)
    warmup = sum(epoch.warmup_seconds for epoch in history)
    print(f"{model} seed {seed}: {accuracy:.2%} after {seconds:.2f} s, warm-up {warmup:.2f} s")
    return accuracy, seconds


def accuracy_of(scores: torch.Tensor, data: Dataset) -> float:
    return int((scores.argmax(dim=1).cpu() == data.test.labels).sum()) / len(data.test)


@click.command(help=__doc__)
@click.option("--data-dir", type=Path)
@click.option("--device", type=click.Choice(["auto", "cuda", "mps", "cpu"]), default="auto")
@click.option("--models", is_flag=True, help="Also train lenet5, alexnet and resnet, once each.")
def main(data_dir: Path | None, device: str, models: bool) -> None:
    data, hardware = load_dataset("fashion-mnist", data_dir), pick_hardware(device)
    threads = torch.get_num_threads()
    print(f"{hardware.name}, {hardware.precision}, {threads} threads, torch {torch.__version__}")
    slow = baseline(data, hardware)
    runs = [ours("fast", seed, data, hardware) for seed in SEEDS]
    accuracy, seconds = map(statistics.mean, zip(*runs, strict=True))
    print(
        f"fast, mean of {len(runs)} seeds: {accuracy:.2%} after {seconds:.2f} s, "
        f"{slow / seconds:.1f} times sooner than the baseline's {BASELINE_TARGET:.0%}"
    )
    for model in ("lenet5", "alexnet", "resnet") if models else ():
        ours(model, 0, data, hardware)


if __name__ == "__main__":
    main()
