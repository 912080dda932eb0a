"""Numerical gradients of the reference's forward pass, and probes for the student's own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np

from ..key import GradientCheck
from ..wire import FIRST, Array, Call, Plan, map_leaves, pack
from ..worker import drivers
from ..worker.outputs import Outputs
from ..worker.running import Runner
from .calling import Calling, built_in
from .cases import Draw
from .declaration import name_of

# Powers of two, so that adding them is exact. A probe's is large enough for float32 code.
STEP = 2.0**-17
PROBE_STEP = 2.0**-13
HUGE = 2.0**20


def _scales(point: Array) -> Array:
    """What to multiply each element's step by: rounding would swallow it beside a huge number."""
    sizes = np.abs(point)
    return np.where((sizes > HUGE) & np.isfinite(sizes), sizes, 1)


def central_differences(function: Callable[[], float], point: Array) -> Array:
    """The gradient of a function that reads `point`, which is nudged in place."""
    gradient, steps = np.empty_like(point), STEP * _scales(point)
    for index in np.ndindex(point.shape):
        centre, step = point[index], steps[index]
        point[index] = centre + step
        above = function()
        point[index] = centre - step
        below = function()
        point[index] = centre
        gradient[index] = (above - below) / (2 * step)
    return gradient


@dataclass
class Differentiator:
    """Gathers, case by case, the upstream gradient, the numerical gradients and the probes."""

    calling: Calling
    draw: Draw
    upstreams: list[Array] = field(default_factory=list)
    gradients: list[list[Array]] = field(default_factory=list)
    directions: list[list[Array]] = field(default_factory=list)
    probes: list[Call] = field(default_factory=list)

    def __post_init__(self) -> None:
        calling, exercise = self.calling, self.calling.exercise
        if exercise.backward_of:
            self.objects, driver = [exercise.backward_of], None
        elif calling.is_function_class:
            self.objects, driver = [exercise.reference], built_in(drivers.apply)
        else:
            self.objects, driver = [exercise.reference, *exercise.uses], calling.driver
        needs = tuple(map(name_of, self.objects))
        self.plan = Plan(needs, (), driver, calling.arrays, keywords=calling.keywords)
        self.runner = Runner(self.plan)

    def add(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        """Takes a case's arguments, and returns those to call the student's code with."""
        args = map_leaves(lambda leaf: leaf.copy() if isinstance(leaf, np.ndarray) else leaf, args)
        out = self._forward(args)
        if not np.allclose(out, self._forward(args), equal_nan=True):
            raise ValueError(
                "the forward pass is random, so it has no numerical gradient. Compare the two "
                'passes in a driver: see "Random functions" in the authoring guide.'
            )
        shape = out.shape
        if self.calling.takes_upstream:
            upstream = self.draw.signed(*shape, low=0.3, high=1.7)
        elif shape == ():
            upstream = np.ones(())
        else:
            raise ValueError("the first value returned is no scalar. Did you mean `backward_of`?")
        points = list(self._points(args))
        self.upstreams.append(upstream)
        self.gradients.append(
            [
                central_differences(lambda: float(np.vdot(upstream, self._forward(args))), p)
                for p in points
            ]
        )
        self.directions.append([self._probe(args, point) for point in points])
        return self.calling.with_upstream(upstream, args) if self.calling.takes_upstream else args

    def check(self) -> GradientCheck:
        return GradientCheck(
            forward=self.plan.needs[0],
            probe=msgspec.structs.replace(self.plan, calls=tuple(self.probes)),
            step=PROBE_STEP,
            upstreams=tuple(map(pack, self.upstreams)),
            directions=tuple(map(pack, self.directions)),
        )

    def _forward(self, args: tuple[Any, ...]) -> Array:
        (value,) = Outputs().take(self.runner.call(self.objects, args, float32=False), FIRST)
        if isinstance(value, str):
            raise ValueError(f"the forward pass returns {value}, which has no gradient")
        return value

    def _points(self, args: tuple[Any, ...]) -> Iterator[Array]:
        for position in self.calling.positions(self.calling.exercise.gradient_of):
            arg = args[position]
            for point in [arg[k] for k in sorted(arg)] if isinstance(arg, dict) else [arg]:
                if not isinstance(point, np.ndarray) or point.dtype != np.float64:
                    raise ValueError("`gradient_of` must name float arrays, or dicts of them")
                yield point

    def _probe(self, args: tuple[Any, ...], point: Array) -> Array:
        direction = self.draw.signed(*point.shape, low=0.5, high=1) * _scales(point)
        centre = point.copy()
        for sign in (1, -1):
            point[...] = centre + sign * PROBE_STEP * direction
            self.probes.append(Call(pack(args), FIRST))
        point[...] = centre
        return np.asarray(direction)
