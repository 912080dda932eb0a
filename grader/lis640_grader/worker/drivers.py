"""The built-in ways to call a student's object. Each takes the objects, then a case's arguments."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.autograd import grad  # bound now, so that a ban on autograd spares the driver
from torch.autograd.graph import get_gradient_edge

from ..wire import StoredFunction
from .networks import run_network
from .own_code import DRIVER

Code = Callable[..., Any]


def steps(update: Code, *args: Any, each: int, carry: Sequence[int], count: int | None) -> Any:
    current = list(args)
    for item in args[each]:
        current[each] = item
        returned = update(*current)
        state = [returned] if len(carry) == 1 else returned
        if not isinstance(state, tuple | list) or len(state) != len(carry):
            break
        if any(value is None or isinstance(value, tuple) for value in state):
            break
        for position, value in zip(carry, state, strict=True):
            current[position : position + 1] = [_like(args[0], value)]
        if count is not None:
            current[count] += 1
    return returned


def _like(example: Any, value: Any) -> Any:
    """What came back as the other kind of array goes in again as the kind that was given."""
    if isinstance(example, np.ndarray) and isinstance(value, torch.Tensor):
        return value.numpy(force=True)
    is_array = isinstance(example, torch.Tensor) and hasattr(value, "__array_interface__")
    return torch.as_tensor(value) if is_array else value


def through_cache(backward: Code, forward: Code, upstream: Any, *args: Any) -> Any:
    *_, cache = forward(*args)
    return backward(upstream, cache)


def apply(function: type[torch.autograd.Function], *args: Any) -> Any:
    return function.apply(*args)


def apply_and_differentiate(
    function: type[torch.autograd.Function], upstream: torch.Tensor, *args: Any, wrt: Sequence[int]
) -> tuple[Any, ...]:
    inputs = [args[position].requires_grad_() for position in wrt]
    with torch.enable_grad():
        # Copies, since a forward may work in place, and torch refuses that on a leaf.
        out = function.apply(*(a.clone() if isinstance(a, torch.Tensor) else a for a in args))
        if not isinstance(out, torch.Tensor) or out.shape != upstream.shape:
            return out, *(None for _ in wrt)
        value = out.detach().clone()
        # Given tensors, grad would go through an active torch mode: that would switch a pretended
        # GPU off for the student's backward.
        loss, *edges = map(get_gradient_edge, [(out * upstream).sum(), *inputs])
        return value, *grad([loss], edges, [torch.ones(())], allow_unused=True)


# Stored keys hold these names, so none may change.
BUILT_IN: dict[str, Code] = {
    "steps": steps,
    "through_cache": through_cache,
    "apply": apply,
    "apply_and_differentiate": apply_and_differentiate,
    "run_network": run_network,
}


def load_driver(stored: StoredFunction) -> Code:
    if stored.text:
        return stored.compiled(torch=torch, np=np, __name__=DRIVER)
    return partial(BUILT_IN[stored.built_in], **stored.settings)
