"""Calls a backward pass without the student's forward, on the cache of the reference's."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace

from ..wire import Plan, map_leaves
from ..worker.running import Runner
from ..worker.surroundings import surroundings
from .calling import Calling


def with_reference_cache(
    calling: Calling, arguments: Sequence[tuple[Any, ...]], forms: Sequence[Any]
) -> Plan | None:
    """None unless it takes a cache, and that is plain data."""
    if not calling.takes_cache or calling.exercise.driver:
        return None
    plan, float32 = calling.plan([], []), calling.exercise.float32
    forward = Runner(replace(plan, needs=plan.needs[1:], driver=None))
    with surroundings(float32), suppress(TypeError):
        caches = [forward.call(calling.others, args[1:], float32)[-1] for args in arguments]
        pairs = [
            (args[0], map_leaves(_plain, c)) for args, c in zip(arguments, caches, strict=True)
        ]
        return replace(calling.plan(pairs, forms), needs=plan.needs[:1], driver=None)
    return None


def _plain(leaf: Any) -> Any:
    if isinstance(leaf, torch.Tensor):
        return leaf.numpy(force=True)
    return leaf.item() if isinstance(leaf, np.generic) else leaf
