"""The training loop. The data stays on the device, which is waited for once an epoch."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from lis640.training.augment import augment
from lis640.training.data.images import Dataset, Images
from lis640.training.hardware import Hardware, ReplayedStep
from lis640.training.models import build_model
from lis640.training.recipe import Recipe
from lis640.training.updates import Updater, learning_rates


@dataclass(frozen=True)
class Epoch:
    """Losses are plain cross-entropy. The training figures are means over augmented batches."""

    train_loss: float
    train_accuracy: float
    validation_loss: float
    validation_accuracy: float
    train_seconds: float
    warmup_seconds: float


class Trainer:
    """Trains one model on a data set's training images. It never sees the test images."""

    def __init__(self, recipe: Recipe, data: Dataset, hardware: Hardware) -> None:
        self.recipe, self.hardware = recipe, hardware
        device = hardware.device
        self._train, self._validation = data.train.to(device), data.validation.to(device)
        self.steps_per_epoch = len(data.train) // recipe.batch_size

        started = time.perf_counter()
        torch.manual_seed(recipe.seed)
        self.model = build_model(recipe, data.train.pixels, len(data.classes))
        self.model.to(device, memory_format=hardware.layout)  # type: ignore[call-overload]
        self._updater = Updater(self.model, recipe)
        rates = learning_rates(recipe, recipe.epochs * self.steps_per_epoch)
        # What changes from step to step is kept on the device, where a CUDA graph can read it.
        self._rates = torch.tensor(rates, device=device)
        self._steps_done = torch.zeros(1, dtype=torch.long, device=device)
        self._batch = torch.zeros(recipe.batch_size, dtype=torch.long, device=device)
        self._totals = torch.zeros(2, device=device)
        self._take_step = ReplayedStep(self.step) if device.type == "cuda" else self.step
        self._setup_seconds = time.perf_counter() - started

    @property
    def state(self) -> list[Tensor]:
        """Every tensor that training changes, for a checkpoint to save and to copy back into."""
        optimizer = [tensor for state in self._updater.state for tensor in state]
        return [*self.model.state_dict().values(), *optimizer, self._steps_done]

    def run_epoch(self, number: int, on_step: Callable[[], None] = lambda: None) -> Epoch:
        """Trains on the shuffled images, but for a last short batch, then validates."""
        started, warmup = time.perf_counter(), 0.0
        # Seeded by its number, an epoch is the same whether or not the run was interrupted.
        torch.manual_seed(hash((self.recipe.seed, number)))
        order = torch.randperm(len(self._train)).to(self.hardware.device)
        self.model.train()
        self._totals.zero_()
        for batch in order.split(self.recipe.batch_size)[: self.steps_per_epoch]:
            self._batch.copy_(batch)
            warming = isinstance(self._take_step, ReplayedStep) and not self._take_step.warm
            self._take_step()
            if warming:
                self.hardware.wait()
                warmup = time.perf_counter() - started
            on_step()
        loss, accuracy = (self._totals / self.steps_per_epoch).tolist()
        seconds = time.perf_counter() - started - warmup
        if number == 0:
            seconds += self._setup_seconds
        validation = _loss_and_accuracy(self.scores(self._validation), self._validation.labels)
        validation_loss, validation_accuracy = validation.tolist()
        return Epoch(loss, accuracy, validation_loss, validation_accuracy, seconds, warmup)

    def step(self) -> None:
        """One step on the current batch. Nothing here may read a value back from the device."""
        images = augment(self._train.pixels.index_select(0, self._batch), self.recipe)
        labels = self._train.labels.index_select(0, self._batch)
        scores = self._forward(images)
        loss = F.cross_entropy(scores, labels, label_smoothing=self.recipe.label_smoothing)
        scale = self.hardware.loss_scale
        grads = list(torch.autograd.grad(loss * scale, self._updater.weights))
        if scale != 1:
            grads = [grad.nan_to_num(0, 0, 0) / scale for grad in grads]  # overflow is left out
        lr = self._rates.index_select(0, self._steps_done).squeeze()
        self._steps_done += 1
        with self.hardware.autocast():
            self._updater.update(grads, self._steps_done.squeeze(), lr)
        self._totals += _loss_and_accuracy(scores.detach(), labels)

    @torch.no_grad()
    def scores(self, images: Images) -> Tensor:
        """Scores in test mode. A model that trained on flips also judges the mirror image."""
        self.model.eval()
        batches = images.pixels.to(self.hardware.device).split(max(self.recipe.batch_size, 128))
        scores = torch.cat([self._forward(batch) for batch in batches])
        if self.recipe.flip:
            scores = (scores + torch.cat([self._forward(batch.flip(3)) for batch in batches])) / 2
        return scores

    def _forward(self, images: Tensor) -> Tensor:
        with self.hardware.autocast():
            scores: Tensor = self.model(images.contiguous(memory_format=self.hardware.layout))
        return scores.float()


def _loss_and_accuracy(scores: Tensor, labels: Tensor) -> Tensor:
    right = scores.argmax(dim=1) == labels
    return torch.stack([F.cross_entropy(scores, labels), right.float().mean()])
