"""Tells whether wrong gradients are the right gradients of the student's own forward pass."""

import numpy as np

from ..wire import Array, Run, Value, unpack
from .credit import is_effortless
from .standard import Check, Standard


def gradient_checks(standard: Standard, checks: list[Check]) -> list[Check]:
    """A case's gradients are its last values, one for each direction."""
    key = standard.key
    assert key.gradient
    counts = [len(unpack(directions)) for directions in key.gradient.directions]
    return [c for c in checks if c.position >= len(key.cases[c.case].outputs) - counts[c.case]]


def following_through(
    standard: Standard, gradients: list[Check], probe: Run, float32: bool
) -> list[Check]:
    """The wrong gradients, if all of them fit the probed forward. Otherwise none."""
    check = standard.key.gradient
    assert check
    values = probe.values()
    directions = [direction for packed in check.directions for direction in unpack(packed)]
    tolerance = 3e-2 if float32 or probe.float32 else 1e-4
    fitting = []
    for found, direction, above, below in zip(
        gradients, directions, values[::2], values[1::2], strict=True
    ):
        upstream = unpack(check.upstreams[found.case])
        changes = _changes(upstream, above, below)
        if changes is None or found.yours is None:
            continue  # where either pass gives nothing, there is nothing to credit or to blame
        if not _fits(found.yours, direction, changes / (2 * check.step), tolerance):
            return []
        if not found.right and not is_effortless(found.yours, standard.arguments[found.case]):
            fitting.append(found)
    return fitting if len(fitting) > 1 else []


def _changes(upstream: Array, above: list[Value], below: list[Value]) -> Array | None:
    pair = [v for v in above + below if isinstance(v, np.ndarray) and v.shape == upstream.shape]
    if len(pair) != 2 or not np.isfinite(pair).all():
        return None
    return np.asarray(upstream * (pair[0] - pair[1]))


def _fits(gradient: Value, direction: Array, slopes: Array, tolerance: float) -> bool:
    if isinstance(gradient, str) or gradient.shape != direction.shape:
        return False
    terms = gradient * direction
    scale = np.abs(slopes).sum() + np.abs(terms).sum() + 0.1
    return bool(np.isfinite(scale) and abs(terms.sum() - slopes.sum()) <= tolerance * scale)
