"""Minibatches, plain gradient descent, and momentum."""

from collections.abc import Iterator

import numpy as np

from lis640_grader import Case, Draw, Exercise, Steps, exercise
from lis640_solutions import optimizers

from .common import TRAITS, WEIGHTS, descent_slips, runs

LEFTOVER = "the batch size does not divide N"
LAST_DROPPED = (
    "last-batch-dropped",
    "The rows that do not fill a whole minibatch are mishandled. They make a last, smaller one.",
)


@exercise(
    optimizers.make_minibatches,
    returns="batches",
    traits={LEFTOVER: lambda case: len(case.x) % case.batch_size},
    edges=["a batch size above N"],
)
def make_minibatches(draw: Draw) -> Iterator[Case]:
    r"""The gradient of the **full batch** is exact, but costs a pass over all the data for one
    step. A **minibatch** gives a noisy estimate for a fraction of the work, so one pass, an
    *epoch*, makes many steps. Shuffle the data first; this function only cuts it up.
    """
    yield Case("four rows in pairs", np.arange(1.0, 5).reshape(4, 1), 2)
    for label, (shape, batch_size) in {
        "one row left over": ((5, 2), 2),
        "several rows left over": ((7, 2), 4),
        "equal minibatches": ((6, 2), 3),
        "one row at a time": ((3, 2), 1),
        "the full batch": ((4, 2), 4),
        "a batch size above N": ((3, 2), 8),
        "one row": ((1, 3), 1),
        "a vector": ((8,), 3),
        "images": ((4, 1, 2, 2), 3),
    }.items():
        yield Case(label, draw.signed(*shape), batch_size)


make_minibatches.symptom(*LAST_DROPPED, when=LEFTOVER)
make_minibatches.slip(*LAST_DROPPED, {"len(x),": "len(x) - batch_size + 1,"})
make_minibatches.slip(
    "empty-last-batch",
    "When the batch size divides N, an empty minibatch follows the last one.",
    {"len(x),": "len(x) + 1,"},
)
make_minibatches.slip(
    "batches-overlap",
    "Each minibatch starts one row after the last. It should start where the last one ended.",
    {"len(x), batch_size)": "len(x))"},
    {"len(x), batch_size)": "-(-len(x) // batch_size))"},
)


@exercise(
    optimizers.sgd_step,
    returns="w",
    steps=Steps(each="grad", carry="w"),
    banned=["torch.optim.SGD"],
)
def sgd_step(draw: Draw) -> Iterator[Case]:
    r"""The gradient points uphill, so **gradient descent** takes a small step the other way:

    $$w \leftarrow w - \text{lr} \cdot \nabla L$$

    It is *stochastic* (SGD) when the gradient comes from a minibatch. It zigzags where the loss is
    steep, crawls where it is flat, and stops wherever the gradient is zero.
    """
    for case in runs(draw, state="", rates=0, eps=False):
        label = case.label.replace(" with the defaults", "").replace("settings", "weights")
        yield Case(label.removesuffix(" in the middle of training"), *case.args)


descent_slips(sgd_step)
sgd_step.slip(
    "learning-rate-scales-weights",
    "The learning rate scales the weights too. It should scale only the gradient.",
    {"return w - lr * grad": "return lr * (w - grad)"},
    {"return w - lr * grad": "return w - lr * grad * w"},
)


def _momentum_slips(step: Exercise, rate: str) -> None:
    descent_slips(step)
    step.slip(
        "wrong-order",
        "You return (v, w) where (w, v) is expected, so each step starts with the two swapped.",
        {"return w - lr * v, v": "return v, w - lr * v"},
    )
    step.slip(
        "stale-velocity",
        "The weights move by the old velocity. Update the velocity first, and step with the new "
        "one.",
        {'"""\n    v = ': '"""\n    old, v = v, ', "lr * v, v": "lr * old, v"},
    )
    step.slip(
        "velocity-not-returned",
        "The old velocity is returned, so nothing carries over to the next step.",
        {'"""\n    v = ': '"""\n    old, v = v, ', "lr * v, v": "lr * v, old"},
    )
    step.slip(
        "velocity-unused",
        "The velocity is right, but the weights move by the plain gradient.",
        {"lr * v, v": "lr * grad, v"},
    )
    step.slip(
        "velocity-reset",
        "The velocity starts from zero on every call. Build on the one that is passed in.",
        {f"{rate} * v + ": ""},
    )
    step.slip(
        "momentum-ignored",
        f"A fixed number stands in for the argument {rate}.",
        {'"""\n    v = ': f'"""\n    {rate} = 0.9\n    v = '},
    )


@exercise(
    optimizers.momentum_step,
    returns="w v",
    steps=Steps(each="grad", carry="w v"),
    banned=["torch.optim.SGD"],
    traits=TRAITS,
    weights=WEIGHTS,
)
def momentum_step(draw: Draw) -> Iterator[Case]:
    r"""**Momentum** steps along a velocity, a fading sum of all the gradients so far:

    $$v \leftarrow \rho\,v + \nabla L \qquad w \leftarrow w - \text{lr} \cdot v$$

    Gradients that keep changing sign cancel out, and those that agree build up speed. $\rho$ acts
    as friction.
    """
    yield from runs(draw, state="s", rates=1, eps=False)


_momentum_slips(momentum_step, "rho")
momentum_step.slip(
    "moving-average-form",
    "This is the moving-average form of momentum. The summing form adds the whole gradient.",
    {"v + grad": "v + (1 - rho) * grad"},
)
momentum_step.slip(
    "learning-rate-in-velocity",
    "The learning rate is folded into the velocity, as some texts have it. Here v sums the plain "
    "gradients, and lr applies only when the weights move.",
    {"v + grad": "v - lr * grad", "w - lr * v": "w + v"},
    {"v + grad": "v + lr * grad", "w - lr * v": "w - v"},
    {"v + grad": "v + lr * grad"},
)
momentum_step.slip(
    "momentum-on-gradient",
    "rho scales the new gradient. It should fade only the old velocity.",
    {"rho * v + grad": "v + rho * grad"},
    {"rho * v + grad": "rho * (v + grad)"},
)


@exercise(
    optimizers.momentum_average_step,
    returns="w v",
    steps=Steps(each="grad", carry="w v"),
    banned=["torch.optim.SGD"],
    traits=TRAITS,
    weights=WEIGHTS,
)
def momentum_average_step(draw: Draw) -> Iterator[Case]:
    r"""Momentum can also keep a **moving average** of the gradients:

    $$v \leftarrow \beta\,v + (1 - \beta)\,\nabla L \qquad w \leftarrow w - \text{lr} \cdot v$$

    This is the summing form scaled by $1 - \beta$. The velocity stays the size of one gradient,
    so changing $\beta$ does not change the length of the steps.
    """
    yield from runs(draw, state="s", rates=1, eps=False)


_momentum_slips(momentum_average_step, "beta")
momentum_average_step.slip(
    "summing-form",
    "This is the summing form of momentum. In an average, the two weights add up to 1.",
    {"(1 - beta) * grad": "grad"},
)
momentum_average_step.slip(
    "average-reversed",
    "The two weights are swapped. beta is the share of the old velocity.",
    {"beta * v + (1 - beta) * grad": "(1 - beta) * v + beta * grad"},
)
