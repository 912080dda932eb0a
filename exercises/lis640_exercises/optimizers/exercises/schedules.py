"""Learning-rate decay."""

from collections.abc import Iterator

from lis640_grader import Case, Draw, exercise
from lis640_solutions import optimizers

FROM_ONE = ("epoch-off-by-one", "The schedule is one epoch off. Epochs count from 0.")


@exercise(optimizers.step_decay, returns="lr")
def step_decay(draw: Draw) -> Iterator[Case]:
    r"""Large steps make quick progress at first, and then bounce around the minimum. **Step
    decay** cuts the learning rate by a fixed factor every few epochs:

    $$\text{lr}_\text{epoch} = \text{lr} \cdot \text{factor}^{\lfloor \text{epoch} /
    \text{every} \rfloor}$$
    """
    yield Case("halved twice", 1.0, 4, 2, 0.5)
    every = draw.integer(4, 30)
    for label, (epoch, default) in {
        "the first epoch": (0, True),
        "just before the first cut": (every - 1, False),
        "at the first cut": (every, True),
        "just after the first cut": (every + 1, False),
        "just before the second cut": (2 * every - 1, True),
        "at the second cut": (2 * every, False),
        "after the second cut": (2 * every + 2, True),
        "after the third cut": (3 * every + 1, False),
    }.items():
        factor = [] if default else [draw.number(0.55, 0.8)]
        yield Case(label, draw.number(0.3, 0.9), epoch, every, *factor)
    yield Case("a cut in every epoch", draw.number(0.3, 0.9), 5, 1, 0.9)
    yield Case("a factor of 1", draw.number(0.3, 0.9), 7, 2, 1.0)


_DECAY = "factor ** (epoch // every)"
step_decay.slip(*FROM_ONE, {"epoch //": "(epoch + 1) //"}, {"epoch //": "max(epoch - 1, 0) //"})
step_decay.slip(
    "not-floored",
    "The rate falls a little in every epoch. It should stay level between the cuts: round the "
    "number of cuts down.",
    {"//": "/"},
)
step_decay.slip(
    "cuts-not-compounded",
    "The cuts do not build on each other. lr is the starting rate, and each cut so far multiplies "
    "it by the factor once more.",
    {"factor **": "factor *"},
    {_DECAY: "(factor if epoch >= every else 1)"},
    {_DECAY: "(factor if epoch % every == 0 else 1)"},
    {_DECAY: "(factor if epoch and epoch % every == 0 else 1)"},
)
step_decay.slip(
    "factor-ignored", "A fixed number stands in for the argument factor.", {"factor **": "0.1 **"}
)


@exercise(optimizers.cosine_decay, returns="lr")
def cosine_decay(draw: Draw) -> Iterator[Case]:
    r"""**Cosine decay** lowers the learning rate smoothly, from its starting value to 0 after $T$
    epochs. There are no cuts to choose:

    $$\text{lr}_t = \frac{\text{lr}}{2} \left(1 + \cos\frac{\pi t}{T}\right)$$
    """
    yield Case("half way", 1.0, 1, 2)
    total = 12 * draw.integer(1, 8)
    for label, epoch in {
        "the first epoch": 0,
        "the second epoch": 1,
        "a quarter of the way": total // 4,
        "a third of the way": total // 3,
        "three quarters of the way": 3 * total // 4,
        "near the end": 5 * total // 6,
        "the end": total,
    }.items():
        yield Case(label, draw.number(0.3, 0.9), epoch, total)
    yield Case("a single epoch", draw.number(0.3, 0.9), 0, 1)
    yield Case("a short run", draw.number(0.3, 0.9), 2, 5)


cosine_decay.slip(*FROM_ONE, {"math.pi * epoch": "math.pi * (epoch + 1)"})
cosine_decay.slip(
    "wrong-angle",
    "The angle is wrong. It should run evenly from 0 to pi, in radians, over the whole schedule.",
    {"math.pi * ": ""},
    {"math.pi": "2 * math.pi"},
    {"math.pi": "180"},
    {"math.pi * epoch / total_epochs": "math.pi * (epoch // total_epochs)"},
)
cosine_decay.slip(
    "cosine-not-rescaled",
    "The cosine runs from 1 to -1. Shift it and halve it, so that the rate runs from lr to 0.",
    {"epochs)) / 2": "epochs))"},
    {"(1 + math": "(math", "epochs)) / 2": "epochs))"},
    {"(1 + math": "(math"},
)
