"""From gradients to new weights, by the course's own optimizers, schedules and penalties."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from lis640.course.networks import muon_step, optimizers, regularization
from lis640.training.recipe import Recipe

ADAM_RATE_BESIDE_MUON = 0.1
RISE = 0.2


@dataclass(frozen=True)
class Rule:
    """step(w, grad, *state, t, lr) returns (w, *state). t and lr are tensors on the device."""

    states: int
    step: Callable[..., tuple[Tensor, ...]]


def _one_state(step: Callable[..., Any]) -> Rule:
    return Rule(1, lambda w, grad, state, t, lr: step(w, grad, state, lr))


RULES = {
    "sgd": Rule(0, lambda w, grad, t, lr: (optimizers.sgd_step(w, grad, lr),)),
    "momentum": _one_state(optimizers.momentum_step),
    "adagrad": _one_state(optimizers.adagrad_step),
    "rmsprop": _one_state(optimizers.rmsprop_step),
    "adam": Rule(2, optimizers.adam_step),
    "muon": _one_state(muon_step),
}


def learning_rates(recipe: Recipe, steps: int) -> list[float]:
    """The learning rate of each step of the run."""
    lr = recipe.lr
    schedules: dict[str, Callable[[int], float]] = {
        "constant": lambda step: lr,
        "step": lambda step: optimizers.step_decay(lr, step, every=max(1, round(0.4 * steps))),
        "cosine": lambda step: optimizers.cosine_decay(lr, step, steps),
        "linear": lambda step: lr * (1 - step / steps),
        "one-cycle": lambda step: (
            lr * min(1, (step + 1) / (RISE * steps), (1 - step / steps) / (1 - RISE))
        ),
    }
    return [schedules[recipe.schedule](step) for step in range(steps)]


class Updater:
    """Updates a model's weights in place. Its state is all in tensors on the model's device."""

    def __init__(self, model: nn.Module, recipe: Recipe) -> None:
        self._recipe = recipe
        self.weights = [w for w in model.parameters() if w.requires_grad]
        hidden_matrices = {id(w) for w in [w for w in self.weights if w.ndim > 1][:-1]}
        # Muon is for the hidden layers' matrices. Adam takes the biases and the last layer.
        self._rules = [
            (RULES["adam"], ADAM_RATE_BESIDE_MUON)
            if recipe.optimizer == "muon" and id(w) not in hidden_matrices
            else (RULES[recipe.optimizer], 1.0)
            for w in self.weights
        ]
        self.state = [
            [torch.zeros_like(w) for _ in range(rule.states)]
            for w, (rule, _) in zip(self.weights, self._rules, strict=True)
        ]

    @torch.no_grad()
    def update(self, grads: list[Tensor], t: Tensor, lr: Tensor) -> None:
        """Takes step number t, counted from 1."""
        rates = {share: lr * share for share in {share for _, share in self._rules}}
        parts = zip(self.weights, grads, self.state, self._rules, strict=True)
        for w, grad, state, (rule, share) in parts:
            results = rule.step(w, self._penalized(w, grad), *state, t, rates[share])
            for tensor, result in zip([w, *state], results, strict=True):
                tensor.copy_(result)

    def _penalized(self, w: Tensor, grad: Tensor) -> Tensor:
        """Biases and batchnorm's scales are not penalised."""
        if self._recipe.l1 and w.ndim > 1:
            grad = grad + regularization.l1_penalty(w, self._recipe.l1)[1]
        if self._recipe.l2 and w.ndim > 1:
            grad = grad + regularization.l2_penalty(w, self._recipe.l2)[1]
        return grad
