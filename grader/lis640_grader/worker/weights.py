"""Generated weights, which depend on a layer's place in the flow of data and not on its name.

A weight's rows (one per output channel) repeat. A convolution or linear layer therefore computes
each distinct row once, and the memory of its own weight is never touched.
"""

import math
import zlib
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

DISTINCT_ROWS = 8


def generator(*seed: object) -> torch.Generator:
    return torch.Generator().manual_seed(zlib.crc32(repr(seed).encode()))


def owner(tensor: Tensor) -> Tensor:
    """The tensor itself, or the one that it is a view of."""
    return tensor if tensor._base is None else tensor._base


class Weights:
    """Fills each parameter at its first use, so that a layer that is used twice shows."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._rows = WeakIdKeyDictionary()
        self._filled = WeakIdKeyDictionary()

    def fill(self, tensor: Tensor, role: str, place: object) -> None:
        """`role` is "weight", "bias", "running_mean" or "running_var"."""
        if owner(tensor) in self._filled:
            return
        self._filled[owner(tensor)] = True
        if tensor.ndim > 1:
            rows = self._rows_of(tensor, place)
            for block in tensor.data.split(len(rows)):
                block.copy_(rows[: len(block)])
            return
        centre = role in ("weight", "running_var")
        values = torch.rand(tensor.shape, generator=generator(self.seed, role, place))
        tensor.data.copy_(values - 0.5 + centre)

    def apply(
        self, layer: Callable[..., Tensor], given: dict[str, Any], place: object, axis: int
    ) -> Tensor:
        """What the layer would return with its weight filled. `axis` counts from the end."""
        weight, bias = given["weight"], given.get("bias")
        rows = self._rows_of(weight, place)
        try:
            distinct = layer(**given | {"weight": rows.to(weight.dtype), "bias": None})
        except RuntimeError:
            return layer(**given)  # which raises too, but quotes the student's own sizes
        out = distinct.index_select(axis, torch.arange(len(weight)) % len(rows))
        if bias is not None:
            self.fill(bias, "bias", place)
            out += bias.reshape(-1, *[1] * (-axis - 1))
        return out

    def _rows_of(self, weight: Tensor, place: object) -> Tensor:
        if owner(weight) not in self._rows:
            shape = weight.shape[1:]
            rows = torch.randn(DISTINCT_ROWS, *shape, generator=generator(self.seed, place))
            rows *= math.sqrt(2 / max(shape.numel(), 1))
            # With each row's opposite present, no ReLU can silence a whole layer.
            self._rows[owner(weight)] = torch.cat([rows, -rows])
        found: Tensor = self._rows[owner(weight)]
        return found
