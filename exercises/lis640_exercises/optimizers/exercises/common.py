"""The cases and the mistakes that the update rules share."""

from collections.abc import Iterator

import numpy as np

from lis640_grader import Case, Draw, Exercise

TRAITS = {"there is more than one step": lambda case: len(case.grad) > 1}
EPS_MATTERS = "eps is large or a gradient is 0"
EPS_TRAITS = TRAITS | {EPS_MATTERS: lambda case: case.eps > 0.01 or not np.all(case.grad)}
WEIGHTS = {"w": 4}  # the state only serves the step
# How many of the rule's settings a case gives.
DEFAULTS, RATES, ALL = range(3)
# The shape of the weights, the number of steps, and the settings.
RUNS = {
    "one step with the defaults": ((3,), 1, DEFAULTS),
    "two steps with the defaults": ((2, 2), 2, DEFAULTS),
    "five steps with the defaults": ((4,), 5, DEFAULTS),
    "one step with other settings": ((2, 3), 1, ALL),
    "two steps with other settings": ((3,), 2, RATES),
    "three steps with other settings": ((2,), 3, ALL),
    "four steps with other settings": ((2, 1, 1, 2), 4, ALL),
}


def runs(draw: Draw, state: str, rates: int, eps: bool, counted: bool = False) -> Iterator[Case]:
    """Cases for step(w, grad, *state, [t,] lr, *rates, [eps]).

    `state` has a letter per tensor: "s" for one of any sign, and "p" for a positive one.
    """

    def count(t: int) -> list[int]:
        return [t] if counted else []

    def case(label: str, grads: list[np.ndarray], given: int, t: int = 1) -> Case:
        shape = grads[0].shape
        tensors = [np.zeros(shape) if t == 1 else _midway(draw, kind, shape) for kind in state]
        decays, epsilon = [draw.number(0.55, 0.65), draw.number(0.75, 0.85)], draw.number(0.2, 0.6)
        settings = decays[:rates] if given >= RATES else []
        if eps and given == ALL:
            settings.append(epsilon)
        # Large steps and small weights keep an error in the step from hiding behind the weight.
        w, lr = draw.signed(*shape, high=0.5), draw.number(0.2, 0.6)
        return Case(label, w, grads, *tensors, *count(t), lr, *settings)

    def gradients(steps: int, *shape: int) -> list[np.ndarray]:
        # So large that the default eps is far inside the tolerance, wherever it is added.
        return [draw.signed(*shape, low=3, high=9) for _ in range(steps)]

    zeros = [np.zeros(2) for _ in state]
    w, grad = np.array([1.0, 2.0]), np.array([4.0, -2.0])
    yield Case("small whole numbers", w, [grad], *zeros, *count(1), 0.5)
    for label, (shape, steps, given) in RUNS.items():
        yield case(label, gradients(steps, *shape), given)
    yield case("one step in the middle of training", gradients(1, 3), DEFAULTS, draw.integer(5, 9))
    yield case("three steps in the middle of training", gradients(3, 2), ALL, draw.integer(3, 4))
    yield case("a steep and a flat direction", [g * [32, 1] for g in gradients(3, 2)], DEFAULTS)
    yield case("a weight without a gradient", [g * [1, 0, 1] for g in gradients(2, 3)], DEFAULTS)
    (grad,) = gradients(1, 3)
    yield case("a gradient that turns around", [grad, -2 * grad, grad / 2], RATES)


def _midway(draw: Draw, kind: str, shape: tuple[int, ...]) -> np.ndarray:
    return draw.signed(*shape, low=0.5) if kind == "s" else draw.uniform(*shape, low=1.5, high=4)


def descent_slips(step: Exercise) -> None:
    step.slip(
        "gradient-ascent",
        "The weights move uphill. The gradient points toward a higher loss, so step against it.",
        {"return w - ": "return w + "},
    )
    step.slip(
        "learning-rate-ignored",
        "The step is not scaled by the learning rate lr.",
        {"return w - lr * ": "return w - "},
    )
    step.slip(
        "returns-the-step",
        "You return the change in the weights. Return the new weights.",
        {"return w - ": "return -"},
        {"return w - ": "return "},
    )


def eps_slips(step: Exercise, squares: str) -> None:
    denominator = f"({squares}.sqrt() + eps)"
    step.symptom(
        "eps-mishandled",
        "eps is missing or misplaced. It is added to the square root, in the denominator, and "
        "nowhere else.",
        when=EPS_MATTERS,
    )
    step.slip(
        "eps-misplaced",
        "eps is in the wrong place. Here it is added to the square root, in the denominator.",
        {denominator: f"({squares} + eps).sqrt()"},
        {denominator: f"{squares}.sqrt() + eps"},
    )
    step.slip(
        "eps-dropped",
        "The argument eps is left out, or a fixed number stands in for it. It keeps a weight "
        "without a gradient from being divided by zero.",
        {denominator: f"{squares}.sqrt()"},
        {denominator: f"({squares}.sqrt() + 1e-7)"},
    )
    step.slip(
        "square-root-missing",
        "The step is divided by the squared gradients themselves. Their square root has the size "
        "of a gradient.",
        {".sqrt()": ""},
    )
    step.slip(
        "gradient-not-squared",
        "The gradient is not squared, element by element, before it is stored.",
        {"grad * grad": "grad"},
        {"grad * grad": "grad.abs()"},
        {"grad * grad": "grad * 2"},
        {"grad * grad": "grad.square().sum()"},
    )
