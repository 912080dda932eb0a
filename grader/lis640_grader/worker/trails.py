"""What a tensor has been through in a network, and how that reads as a table."""

import math
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor

Row = tuple[str, ...]

HEADER = ("layer", "output", "parameters")
_PROBE = np.cos(np.arange(2048.0) ** 2)  # any irregular numbers would do


@dataclass(frozen=True, eq=False)
class Layer:
    """One use of a layer that has weights."""

    kind: str  # "(6, 1, 5, 5)", the same however the layer is written
    words: str
    place: int  # stands for the kinds of this layer and of all that lead to it
    parameters: tuple[Tensor, ...]
    lead_in: tuple[Row, ...]  # what was done to its input since the layer before, if anything
    dropout: float
    shape: str = "error"
    summary: str = ""

    def giving(self, out: Tensor) -> "Layer":
        return replace(self, shape=shape_of(out), summary=summary_of(out))

    @property
    def rows(self) -> tuple[Row, ...]:
        count = sum(p.numel() for p in self.parameters)
        return *self.lead_in, (self.words, self.shape, f"{count:,}", self.summary)


@dataclass(frozen=True)
class Trail:
    """The layers behind a tensor, then the steps without weights since the last of them."""

    layers: tuple[Layer, ...] = ()
    steps: tuple[str, ...] = ()
    detached: bool = False  # whether autograd was told to forget part of the way

    @property
    def kinds(self) -> list[str]:
        return [layer.kind for layer in self.layers]

    def then(self, layer: Layer) -> "Trail":
        return Trail((*self.layers, layer), (), self.detached)

    def step_rows(self, result: Tensor, dropout: float = 0) -> tuple[Row, ...]:
        """One row for all the steps, since their order may be free. None if nothing changed."""
        summary = summary_of(result, dropout)
        unchanged = summary == self.layers[-1].summary if self.layers else not self.steps
        if unchanged and not dropout:
            return ()
        steps = [step for step in self.steps if not (dropout and step == "dropout")]
        steps += [f"dropout {dropout:g}"] if dropout else []
        return ((", ".join(steps[:8]) or "other operations", shape_of(result), "", summary),)


def merged(trails: list[Trail]) -> Trail:
    """Longest branch first, so that the order in which branches ran makes no difference."""
    if len(trails) == 1:
        return trails[0]
    trails = sorted(trails, key=lambda trail: (len(trail.layers), trail.kinds), reverse=True)
    layers = tuple(dict.fromkeys(layer for trail in trails for layer in trail.layers))
    return Trail(layers, trails[0].steps, any(trail.detached for trail in trails))


def shape_of(tensor: Tensor) -> str:
    """Without the batch axis, as in a textbook's table."""
    return " x ".join(map(str, tensor.shape[1:])) or "no batch axis"


def summary_of(tensor: Tensor, dropout: float = 0) -> str:
    """A few numbers that agree between two tensors only if their values do."""
    flat = tensor.detach().float().numpy().ravel()
    sample = flat[:: -(-len(flat) // len(_PROBE)) | 1]
    count = max(len(sample), 1)
    mixed = sample @ _PROBE[: len(sample)] / math.sqrt(count)
    return f"{sample.sum() / count:.6g} {mixed:.6g} {dropout:g}"
