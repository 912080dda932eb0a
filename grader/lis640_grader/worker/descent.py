"""Watches code that trains by gradient descent, whichever optimizer it uses, or none.

What it sees explains a result. Like all that a worker sends, it is no proof of one.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import torch
from torch import Tensor

from .undo import Undo, patch


class _OutOfSteps(BaseException):
    """Not an Exception, so that a loop's own `except` lets it through."""


class Descent:
    """Counts training steps: backward passes that find the weights changed since the last one."""

    def __init__(self, most_steps: int) -> None:
        self.steps = 0
        self.stale_steps = 0  # those that began with the last step's gradients still there
        self.losses: list[float] = []
        self.weights: dict[Tensor, float] = {}  # each with its last fingerprint
        self._most_steps = most_steps

    @property
    def growth(self) -> float:
        """The largest loss as a multiple of the first. Infinite if any was not finite."""
        if not all(map(math.isfinite, self.losses)):
            return math.inf
        return max(map(abs, self.losses)) / (abs(self.losses[0]) + 1e-9) if self.losses else 1.0

    def note_backward(self, loss: Tensor) -> None:
        changed = self.note_changes()
        self.stale_steps += any(w.grad is not None and bool(w.grad.any()) for w in changed)
        if self.steps > self._most_steps:
            raise _OutOfSteps
        self.weights |= {w: _fingerprint(w) for w in _leaves(loss) if w not in self.weights}
        if changed or not self.losses:  # a penalty may have a backward pass of its own
            self.losses.append(loss.detach().mean().item())

    def note_changes(self) -> list[Tensor]:
        now = {w: _fingerprint(w) for w in self.weights}
        changed = [w for w in now if now[w] != self.weights[w]]
        self.weights = now
        self.steps += bool(changed)
        return changed


@contextmanager
def watched_descent(most_steps: int) -> Iterator[Descent]:
    """Cuts the code short once it has taken more than `most_steps`."""
    descent = Descent(most_steps)

    def watching(differentiate: Callable[..., Any]) -> Callable[..., Any]:
        def watched(*args: Any, **kwargs: Any) -> Any:
            loss = args[0] if args else kwargs.get("outputs", kwargs.get("tensors"))
            first = loss[0] if isinstance(loss, list | tuple) and loss else loss
            if isinstance(first, Tensor):
                descent.note_backward(first)
            return differentiate(*args, **kwargs)

        return watched

    with Undo() as undo, suppress(_OutOfSteps):
        for name in "backward", "grad":
            patch(undo, torch.autograd, name, watching(getattr(torch.autograd, name)))
        yield descent
    descent.note_changes()


def _leaves(loss: Tensor) -> Iterator[Tensor]:
    """The tensors that a backward pass from here gives gradients to."""
    waiting, seen = [loss.grad_fn], set()
    while waiting:
        node = waiting.pop()
        if node is not None and node not in seen:
            seen.add(node)
            waiting += [parent for parent, _ in node.next_functions]
            if hasattr(node, "variable"):
                yield node.variable


def _fingerprint(w: Tensor) -> float:
    """Changes when w does. A plain sum would not: cross-entropy's gradients add up to zero."""
    norm = float(w.detach().norm())
    return norm if math.isfinite(norm) else math.inf
