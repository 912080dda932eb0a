"""What several of these modules use."""

from random import Random
from typing import TYPE_CHECKING

from ...question_tools import (
    nonzero,
    tensor,
)

if TYPE_CHECKING:
    from torch import Tensor


def two_layers(rng: Random, inputs: int) -> tuple["Tensor", "Tensor", "Tensor", "Tensor"]:
    """Weights and biases of a network with two hidden units and one output."""
    w1 = tensor([[nonzero(rng, 3) for _ in range(2)] for _ in range(inputs)])
    b1, w2 = (
        tensor([nonzero(rng, 3), nonzero(rng, 3)]),
        tensor([[nonzero(rng, 3)], [nonzero(rng, 3)]]),
    )
    return w1, b1, w2, tensor([nonzero(rng, 4)])
