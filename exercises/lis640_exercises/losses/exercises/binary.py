"""The losses for two classes."""

from collections.abc import Iterator

import numpy as np

from lis640_grader import Case, Draw, exercise
from lis640_solutions import losses

from .common import LOG_BASE, MINUS_MISSING, averaging_slips


def _agreements(draw: Draw) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Labels of -1 and +1, with how far each score is on its label's side: never near 1.

    Scores stay within 5, where the plain formula for cross-entropy is accurate in float32.
    """
    for label, signs in {
        "one positive sample": [1],
        "one negative sample": [-1],
        "only positive labels": [1, 1, 1, 1],
        "only negative labels": [-1, -1, -1],
        "both labels": [1, -1, -1, 1, -1],
        "a larger batch": [-1, 1, 1, 1, -1, 1, -1, 1],
    }.items():
        shortfall = draw.signed(len(signs)) if len(signs) > 1 else draw.uniform(1, low=1.2, high=3)
        yield label, np.array(signs, dtype=float), 1 - shortfall
    for label, (low, high) in {
        "sure and right": (2.0, 5.0),
        "sure and wrong": (-5.0, -2.0),
        "barely right": (0.1, 0.8),
        "barely wrong": (-0.8, -0.1),
    }.items():
        yield label, np.sign(draw.signed(4)), draw.uniform(4, low=low, high=high)


@exercise(
    losses.binary_cross_entropy_loss,
    gradient_of="logits",
    returns="loss dlogits",
    banned=["binary_cross_entropy", "binary_cross_entropy_with_logits"],
    traits={"a label is 0": lambda case: case.y.min() == 0},
)
def binary_cross_entropy_loss(draw: Draw) -> Iterator[Case]:
    r"""With two classes, one **logit** $z$ is enough: class 1 has the probability $\sigma(z)$, and
    class 0 has the rest.

    $$L = -\frac{1}{N} \sum_i \big(y_i \log \sigma(z_i) + (1 - y_i) \log(1 - \sigma(z_i))\big)$$

    Take the gradient with respect to $z$, through the sigmoid. Nearly everything cancels.
    """
    yield Case("an undecided sample", np.zeros(1), np.ones(1))
    for label, signs, agreement in _agreements(draw):
        yield Case(label, (signs * agreement).astype(np.float32), (signs + 1) / 2)


_LOSSES = "torch.logaddexp(torch.zeros_like(logits), logits) - y * logits"
_GRADIENT = "(sigmoid_forward(logits) - y)"
_FIRST_TERM = "-y * logits.sigmoid().log()"
averaging_slips(binary_cross_entropy_loss, " / logits.numel()")
binary_cross_entropy_loss.slip(*MINUS_MISSING, {"return losses": "return -losses"})
binary_cross_entropy_loss.slip(
    *LOG_BASE, *({"return losses": f"return losses.exp().log{base}()"} for base in (2, 10))
)
binary_cross_entropy_loss.slip(
    "sigmoid-of-one-minus",
    "The second term uses σ(1 - z), as the course's notes do. That is an error: the probability "
    "of class 0 is 1 - σ(z), so that the two add up to 1.",
    {_LOSSES: f"{_FIRST_TERM} - (1 - y) * (1 - logits).sigmoid().log()"},
    {
        _LOSSES: f"{_FIRST_TERM} - (1 - y) * (1 - logits).sigmoid().log()",
        _GRADIENT: "((1 - y) * (logits - 1).sigmoid() - y * (-logits).sigmoid())",
    },
)
binary_cross_entropy_loss.slip(
    "second-term-missing",
    "Samples with the label 0 cost nothing. They need a term of their own.",
    {_LOSSES: _FIRST_TERM},
)
binary_cross_entropy_loss.slip(
    "second-term-sign",
    "The minus sign reaches only one of the two terms. It applies to their sum.",
    {_LOSSES: f"{_FIRST_TERM} + (1 - y) * (-logits).sigmoid().log()"},
)
binary_cross_entropy_loss.slip(
    "labels-swapped",
    "The two terms have changed places. σ(z) is the probability of the label 1.",
    {"- y * logits": "- (1 - y) * logits"},
    {"y.to(logits.dtype)": "1 - y"},
)
binary_cross_entropy_loss.slip(
    "sigmoid-missing",
    "The logits are used as if they were probabilities. Pass them through the sigmoid first.",
    {"sigmoid_forward(logits)": "logits"},
    {
        _LOSSES: "-y * logits.log() - (1 - y) * (1 - logits).log()",
        "sigmoid_forward(logits)": "logits",
    },
)
binary_cross_entropy_loss.slip(
    "gradient-of-probability",
    "That is the gradient with respect to the probability. One more step of the chain rule, "
    "through the sigmoid, leads to the logit.",
    {_GRADIENT: f"{_GRADIENT} / logits.sigmoid() / (-logits).sigmoid()"},
)
binary_cross_entropy_loss.slip(
    "sigmoid-derivative-twice",
    "The sigmoid's derivative is applied once too often. It has already cancelled against the "
    "logarithm's.",
    {_GRADIENT: f"{_GRADIENT} * logits.sigmoid() * (-logits).sigmoid()"},
)


@exercise(
    losses.binary_hinge_loss,
    gradient_of="scores",
    returns="loss dscores",
    banned=["margin_ranking_loss", "hinge_embedding_loss"],
    traits={"a label is -1": lambda case: case.y.min() < 0},
    edges=["scores in the hundreds"],
)
def binary_hinge_loss(draw: Draw) -> Iterator[Case]:
    r"""With labels $y = \pm 1$, the product $y s$ is positive when the score $s$ is on the right
    side. The **hinge loss** asks for it to be at least 1:

    $$L = \frac{1}{N} \sum_i \max(0,\; 1 - y_i s_i)$$

    Unlike cross-entropy, it ignores samples that are already right by that margin.
    """
    yield Case("small whole numbers", np.array([3.0, 2.0]), np.array([1.0, -1.0]))
    for label, signs, agreement in _agreements(draw):
        yield Case(label, (signs * agreement).astype(np.float32), signs)
    yield Case("scores in the hundreds", draw.signed(4, low=150, high=300), np.ones(4))


averaging_slips(binary_hinge_loss, " / scores.numel()")
binary_hinge_loss.slip(
    "margin-ignored",
    "Only wrong predictions count. One that is right by less than 1 counts too.",
    {"(1 - y * scores).clamp": "(-y * scores).clamp"},
    {"violation > 0": "y * scores < 0"},
)
binary_hinge_loss.slip(
    "hinge-missing",
    "Samples that meet the margin still count. Their loss is flat at 0, and so is their gradient.",
    {".clamp(min=0)": ""},
    {"torch.where(violation > 0, -y, 0.0)": "-y"},
    {".clamp(min=0)": "", "torch.where(violation > 0, -y, 0.0)": "-y"},
)
binary_hinge_loss.slip(
    "label-left-out",
    "The gradient points the same way for both labels. The label multiplies the score, so the "
    "chain rule brings it into the gradient.",
    {"-y, 0.0": "-1.0, 0.0"},
    {"-y, 0.0": "1.0, 0.0"},
)
binary_hinge_loss.slip(
    "labels-not-signed",
    "The labels are converted as if they were 0 and 1. They are -1 and +1 already.",
    {"y.to(scores.dtype)": "2 * y - 1"},
)
