"""What several of these modules use."""

import math
from collections.abc import Sequence

from lis640_grader.questions import (
    factor,
    num,
)

from ...question_tools import require_steady, tensor

LOG_BASE_10 = "You took the logarithm to base 10. The loss uses the natural logarithm."


def sample_losses(scores: Sequence[float], y: int) -> tuple[float, float]:
    """One sample's SVM loss, with margin 1, and its cross-entropy loss."""
    from lis640_solutions.losses import cross_entropy_loss, svm_loss

    batch = tensor([scores]), tensor([y]).long()
    return float(svm_loss(*batch)[0]), float(cross_entropy_loss(*batch)[0])


def svm_working(scores: Sequence[float], y: int, margin: int = 1) -> str:
    others = [score for j, score in enumerate(scores) if j != y]
    return " + ".join(rf"\max(0, {score} - {factor(scores[y])} + {margin})" for score in others)


def require_steady_entropy(scores: Sequence[float], y: int, loss: float) -> None:
    """For those who round the exponentials as the solution does, or the probability, or both."""
    weights = [round(math.exp(score), 3) for score in scores]
    shares = [weights[y] / sum(weights), math.exp(-loss)]
    shares += [round(share, places) for share in shares for places in (3, 4)]
    require_steady(loss, (-math.log(share) for share in shares), decimals=2)


def cross_entropy_working(scores: Sequence[float], y: int) -> str:
    weights = [math.exp(score) for score in scores]
    return rf"-\ln({num(weights[y], 3)} / ({' + '.join(num(weight, 3) for weight in weights)}))"
