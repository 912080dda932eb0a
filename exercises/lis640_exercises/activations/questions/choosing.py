"""Which activation to choose, and dead ReLUs."""

from random import Random

from lis640_grader.questions import (
    Question,
    Redraw,
    Wrong,
    choice,
    choices,
    exam_template,
    factor,
    pipe_table,
)

from .shared import (
    NAMES,
    activation,
)


@exam_template
def choose_activation(rng: Random) -> Question:
    saturates = "It saturates: its slope fades to nothing for large inputs of either sign."
    unbounded = "Its output has no upper bound."
    situations = [
        (
            "A deep network's hidden layers learn slowly because the gradient vanishes. You want a "
            "cheap activation that also outputs exact zeros.",
            "relu",
            "ReLU's slope is 1 for every positive input, and negative inputs give exactly 0.",
            [saturates, saturates, "Negative inputs give small values, not exact zeros."],
        ),
        (
            "The last layer must give the probability that an email is spam.",
            "sigmoid",
            "A probability lies between 0 and 1, which is sigmoid's range.",
            ["Its output can be negative.", unbounded, unbounded],
        ),
        (
            "A layer's outputs must be bounded, and centred on zero.",
            "tanh",
            "Tanh lies between -1 and 1 and is symmetric about zero.",
            ["Its outputs are all positive.", unbounded, unbounded],
        ),
        (
            "Many hidden units of a deep network output 0 for every example and have stopped "
            "learning. You want to cure that without making gradients vanish.",
            "leaky_relu",
            "Leaky ReLU keeps a small slope below zero, so a unit can always recover.",
            [saturates, saturates, "Its slope is 0 below zero, which is how units die."],
        ),
    ]
    situation, name, why, objections = rng.choice(situations)
    others = [other for other in NAMES if other != name]
    return Question(
        prompt=f"{situation} Which activation fits best?",
        answer=choice(
            activation(name).title,
            wrong=[
                Wrong(f"chose-{other.replace('_', '-')}", activation(other).title, objection)
                for other, objection in zip(others, objections, strict=True)
            ],
        ),
        hint="Compare their ranges, and their slopes far from zero.",
        solution=why,
    )


@exam_template
def dead_relu_units(rng: Random) -> Question:
    high = rng.randint(2, 5)
    units = [(w, rng.randint(-9, 3)) for w in rng.sample([-3, -2, -1, 1, 2, 3], 4)]
    peaks = {
        rf"$\text{{ReLU}}({w}x {'-+'[b > 0]} {abs(b)})$": max(b, w * high + b) for w, b in units
    }
    peaks = {unit.replace("(1x", "(x").replace("(-1x", "(-x"): peak for unit, peak in peaks.items()}
    dead = [unit for unit, peak in peaks.items() if peak < 0]
    if len(dead) in (0, len(units)) or 0 in peaks.values() or any(b == 0 for _, b in units):
        raise Redraw
    sums = [rf"${w} \cdot {factor(high if w > 0 else 0)} + {factor(b)}$" for w, b in units]
    rows = [[unit, f"{total} = {peaks[unit]}"] for unit, total in zip(peaks, sums, strict=True)]
    return Question(
        prompt=f"The training inputs $x$ run from 0 to {high}. Which of these units are dead?",
        answer=choices(
            dead,
            wrong=[
                Wrong(
                    "sometimes-off-is-dead",
                    unit,
                    f"{unit} is active for some inputs, so it still gets a gradient. A dead unit "
                    "is off for all of them.",
                )
                for unit in peaks
                if unit not in dead
            ],
        ),
        hint="A unit is dead if what goes into its ReLU is negative for every training input.",
        solution="A unit is dead if even its largest input is negative. Its output and its slope "
        "are then always 0, so its weights never change.\n\n"
        + pipe_table(["Unit", "Largest input"], rows),
    )


@exam_template
def dead_relu_facts(rng: Random) -> Question:
    true = [
        "Its own weights get a gradient of zero from the loss.",
        "One update with too large a learning rate can cause it.",
        "A large negative bias makes it more likely.",
        "A Leaky ReLU in its place would still get a gradient.",
    ]
    false = [
        Wrong(
            "more-steps-revive",
            "Gradient descent on its own weights will soon revive it.",
            "With a slope of 0, no gradient reaches its weights.",
        ),
        Wrong(
            "sometimes-off-is-dead",
            "Any ReLU that outputs 0 for one example is dead.",
            "Being off for some examples is normal. A dead ReLU is off for all of them.",
        ),
        Wrong(
            "relu-saturates-above",
            "It comes from inputs so large and positive that the slope fades.",
            "That is saturation, as in sigmoid and tanh. ReLU's slope is 1 for any positive input.",
        ),
        Wrong(
            "dead-means-zero-weights",
            "Its weights must all be zero.",
            "The weights can be anything that keeps the unit's input negative.",
        ),
    ]
    right = rng.randint(2, 3)
    return Question(
        prompt="Which statements about a dead ReLU are true?",
        answer=choices(rng.sample(true, right), wrong=rng.sample(false, 5 - right)),
        hint="What is ReLU's slope for a negative input, and what does the chain rule make of it?",
        solution="A ReLU is dead when its input is negative for every example, often after a big "
        "update has pushed its bias far down. Its slope is then always 0, so its weights get no "
        r"gradient and cannot recover. Leaky ReLU's slope $\alpha$ keeps a gradient flowing.",
    )
