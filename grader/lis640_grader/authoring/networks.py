"""Declares an nn.Module exercise, which is judged by its behaviour with generated weights."""

from collections.abc import Callable, Sequence
from typing import Any, Unpack

from torch import nn

from ..worker.networks import RETURNS, run_network
from .cases import Case, Draw
from .declaration import Cases, Exercise, Options, exercise


def network(reference: type[nn.Module], **options: Unpack[Options]) -> Callable[[Cases], Exercise]:
    """Like `exercise`, for cases made by `network_case`.

    A layer gets its weights from its place in the flow of data, so its name, its container and
    the order in which parallel branches run make no difference.
    """
    preset = Options(driver=run_network, returns=RETURNS, float32=True)
    return exercise(reference, **preset | options)


def network_case(
    label: str,
    draw: Draw,
    input_shape: Sequence[int],
    *arguments: Any,
    training: bool = False,
) -> Case:
    """Builds the network from `arguments` and calls it on random numbers, batch axis first."""
    return Case(label, arguments, tuple(input_shape), training, draw.integer(0, 2**31 - 1))
