"""Loss functions: one number that says how bad a batch of predictions is, and its gradient.

The hinge losses (SVM) are zero once the right class wins by a margin, and then stop teaching.
The cross-entropy losses never reach zero: they always ask for more confidence.
"""

import torch
from torch import Tensor

from .activations import sigmoid_forward


def softmax_forward(scores: Tensor) -> Tensor:
    """Return the probabilities p[i, j] = exp(scores[i, j]) / sum over k of exp(scores[i, k]).

    scores is (N, C), and so is the result. The scores of one row lie within 30 of each other,
    but each row may be shifted by its own amount of up to 1000, either way.
    """
    # Shifting a row leaves its probabilities as they are, and keeps exp from overflowing.
    weights = torch.exp(scores - scores.amax(dim=1, keepdim=True))
    return weights / weights.sum(dim=1, keepdim=True)


def cross_entropy_loss(scores: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Return (loss, dscores): the mean over the N samples of -log(p[i, y[i]]), and its gradient.

    p is the softmax of each row of scores, and log is the natural logarithm. scores is (N, C),
    and y holds the N right classes as integers. The scores of one row lie within 30 of each
    other, but each row may be shifted by its own amount of up to 1000, either way.
    """
    shifted = scores - scores.amax(dim=1, keepdim=True)
    log_p = shifted - shifted.exp().sum(dim=1, keepdim=True).log()
    right = _one_hot(y, like=scores)
    loss = -log_p.gather(1, y.long()[:, None]).mean()
    return loss, (log_p.exp() - right) / len(scores)


def svm_loss(scores: Tensor, y: Tensor, margin: float = 1.0) -> tuple[Tensor, Tensor]:
    """Return (loss, dscores): the multi-class SVM loss, and its gradient.

    Sample i costs the sum, over its wrong classes j, of
    max(0, scores[i, j] - scores[i, y[i]] + margin). The loss is the mean over the N samples.
    scores is (N, C), y holds the N right classes as integers, and margin > 0.
    """
    right = _one_hot(y, like=scores)
    right_score = scores.gather(1, y.long()[:, None])
    violation = (scores - right_score + margin).clamp(min=0) * (1 - right)
    # Each violation pushes its own score down and the right class's score up.
    active = (violation > 0).to(scores.dtype)
    dscores = active - right * active.sum(dim=1, keepdim=True)
    return violation.sum(dim=1).mean(), dscores / len(scores)


def binary_cross_entropy_loss(logits: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Return (loss, dlogits): the mean of -(y * log(p) + (1 - y) * log(1 - p)), and its gradient.

    p = sigmoid(logits), and log is the natural logarithm. logits is (N,) with |logits| <= 10,
    and y is (N,) with each label 0.0 or 1.0.
    """
    y = y.to(logits.dtype)
    # The same sum simplifies to log(1 + exp(z)) - y * z, which never takes the logarithm of 0.
    losses = torch.logaddexp(torch.zeros_like(logits), logits) - y * logits
    return losses.mean(), (sigmoid_forward(logits) - y) / logits.numel()


def binary_hinge_loss(scores: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Return (loss, dscores): the mean of max(0, 1 - y * scores), and its gradient.

    scores is (N,), and y is (N,) with each label -1.0 or +1.0.
    """
    y = y.to(scores.dtype)
    violation = (1 - y * scores).clamp(min=0)
    return violation.mean(), torch.where(violation > 0, -y, 0.0) / scores.numel()


def _one_hot(y: Tensor, like: Tensor) -> Tensor:
    """Return a table of the shape of `like`, with 1 at each row's right class and 0 elsewhere."""
    return torch.zeros_like(like).scatter(1, y.long()[:, None], 1)
