"""Batchnorm in a network: its spatial form, its place, its uses, and fusing it away."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    array,
    choices,
    factor,
    num,
    number,
    ordering,
    table,
    template,
)

from ...question_tools import nonzero, product, tensor
from .shared import VARIANCE_FOR_STD


@template
def spatial_batchnorm_counts(rng: Random) -> Question:
    n, channels, size = (
        rng.choice([4, 8, 20, 32]),
        rng.choice([6, 16, 24, 64]),
        rng.choice([5, 7, 10]),
    )
    means = number(
        channels,
        wrong=[
            Wrong(
                "statistics-axis",
                channels * size * size,
                "All positions of a channel share one mean.",
            )
        ],
    )
    values = number(
        n * size * size,
        wrong=[
            Wrong("statistics-axis", n, "A channel's mean runs over all positions too."),
            Wrong(
                "statistics-axis",
                size * size,
                "A channel's mean runs over all images of the batch too.",
            ),
        ],
    )
    parameters = number(
        2 * channels,
        wrong=[
            Wrong(
                "running-statistics-learnt",
                4 * channels,
                "The running statistics are averaged, not learnt by gradient descent.",
            ),
            Wrong("no-shift", channels, r"Each channel has both a $\gamma$ and a $\beta$."),
        ],
    )
    rows = [
        ("Means computed", means),
        ("Values in each mean", values),
        ("Learnable parameters", parameters),
    ]
    return Question(
        prompt=f"Spatial batchnorm (`nn.BatchNorm2d`), with scale and shift, is trained on a "
        f"batch of shape $(N, C, H, W) = {(n, channels, size, size)}$.",
        answer=table(["Quantity", "Count"], rows),
        hint="A convolution treats all positions of a channel alike, and so does this layer.",
        solution=rf"""
            Each of the {channels} channels has one mean, over
            ${product(n, size, size)} = {n * size * size}$ values. It also has one $\gamma$ and one
            $\beta$, which makes {2 * channels} parameters.
        """,
    )


@template
def where_batchnorm_goes(rng: Random) -> Question:
    layer, activation = rng.choice(["Convolution", "Linear layer"]), rng.choice(["ReLU", "Tanh"])
    wrong = [
        Wrong(
            "batchnorm-after-activation",
            [layer, activation, "Batchnorm"],
            "The standard place is before the activation, whose input it keeps in range.",
        ),
        Wrong(
            "batchnorm-first",
            ["Batchnorm", layer, activation],
            "Batchnorm normalises the layer's output, not its input.",
        ),
    ]
    return Question(
        prompt="Put the parts of one block in the standard order, as in the original batchnorm "
        "paper.",
        answer=ordering([layer, "Batchnorm", activation], wrong=wrong),
        hint="Whose input should be kept centred on zero?",
        solution=f"{layer}, batchnorm, activation. The activation then sees inputs of a steady "
        f"size, and at test time the batchnorm can be fused into the layer before it.",
    )


@template
def why_batchnorm_helps(rng: Random) -> Question:
    true = [
        "It allows larger learning rates",
        "It makes the starting weights matter less",
        "Its noisy batch statistics regularize a little",
        "It can be folded into a convolution at test time",
    ]
    wrong = [
        Wrong(
            "same-in-both-modes",
            "It behaves alike in training and test mode",
            "Training uses the batch's statistics, and test mode the running ones.",
        ),
        Wrong(
            "batchnorm-replaces-activation",
            "It makes activations unnecessary",
            "At test time it is linear, so the network still needs activations.",
        ),
        Wrong(
            "batchnorm-likes-small-batches",
            "It works best with very small batches",
            "The statistics of a few samples are too noisy.",
        ),
        Wrong(
            "output-always-standard",
            "Its outputs always have mean 0 and variance 1",
            r"That holds for $\hat{x}$ in training. The learnt $\gamma$ and $\beta$ then move "
            r"both.",
        ),
    ]
    return Question(
        prompt="Which statements about batch normalisation are true?",
        answer=choices(
            rng.sample(true, rng.randint(2, 3)), wrong=rng.sample(wrong, rng.randint(2, 3))
        ),
        hint="Think of what it does to each layer's inputs, and of how the two modes differ.",
        solution=r"""
            It keeps each layer's inputs at a steady size (set by $\gamma$ and $\beta$), so larger
            learning rates work and initialisation matters less. Batch statistics add a little
            useful noise, but too much if batches are tiny. At test time it is a fixed linear map,
            which can be fused away.
        """,
    )


@template
def fuse_by_hand(rng: Random) -> Question:
    from lis640_solutions.batchnorm import fuse_batchnorm

    w, b, beta, mean = (nonzero(rng, 5) for _ in range(4))
    std, scale = rng.randint(2, 4), rng.choice([0.5, 2, 3])
    gamma = std * scale
    bias, scale_by, shift, running_mean, running_var = tensor(
        [[b], [gamma], [beta], [mean], [std**2]]
    )
    new_w, new_b = map(
        float,
        fuse_batchnorm(tensor([[[[w]]]]), bias, scale_by, shift, running_mean, running_var, eps=0),
    )
    wrong = [
        Wrong(
            "variance-as-standard-deviation",
            [new_w / std, (b - mean) * scale / std + beta],
            VARIANCE_FOR_STD,
        ),
        Wrong(
            "fused-bias",
            [new_w, b - mean + beta],
            "The bias and the mean pass through the scale too.",
        ),
        Wrong("fused-bias", [new_w, beta - mean * scale], "The convolution's own bias is missing."),
    ]
    return Question(
        prompt=rf"""
            A $1 \times 1$ convolution on one channel computes $z = wx + b$, with $w = {w}$ and
            $b = {b}$. It is followed by batchnorm in test mode, with $\gamma = {num(gamma)}$,
            $\beta = {beta}$, the running mean ${mean}$, the running variance {std**2} and
            $\epsilon = 0$.

            Give the weight and the bias of one convolution that does both jobs, in that order.
        """,
        answer=array([new_w, new_b], decimals=1, wrong=wrong),
        hint="Put $z = wx + b$ into batchnorm's formula, and collect the terms with $x$.",
        solution=rf"""
            Batchnorm scales by $\gamma / \sigma = {num(gamma)} / {std} = {scale}$.

            - Weight: ${product(scale, w)} = {num(new_w)}$
            - Bias: ${scale} \cdot ({b} - {factor(mean)}) + {factor(beta)} = {num(new_b)}$
        """,
    )
