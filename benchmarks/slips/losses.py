"""Sample answers for the topic losses, with slips."""

import torch


def softmax_forward(scores):
    biggest = scores.max(dim=1, keepdim=True).values
    # slip: biggest = scores.max()
    exps = torch.exp(scores - biggest)
    totals = exps.sum(dim=1, keepdim=True)
    # slip: totals = exps.sum()
    return exps / totals


def cross_entropy_loss(scores, y):
    N = scores.shape[0]
    # slip: N = scores.shape[1]
    probs = softmax_forward(scores)
    correct = probs[range(N), y]
    # slip: correct = probs[:, y]
    loss = -torch.log(correct).sum() / N
    # slip: loss = torch.log(correct).sum() / N
    # slip 1: loss = -torch.log(correct).sum()
    # slip: loss = -torch.log(correct.sum() / N)
    grad = probs.clone()
    grad[range(N), y] -= 1
    grad /= N
    # slip: (left out)
    # slip 1: (left out)
    return loss, grad


def svm_loss(scores, y, margin=1.0):
    num_train, num_classes = scores.shape
    loss = torch.zeros((), dtype=scores.dtype)
    ds = torch.zeros_like(scores)
    for i in range(num_train):
        true_score = scores[i, y[i]]
        for j in range(num_classes):
            gap = scores[i, j] - true_score + margin
            violated = j != y[i] and gap > 0
            # slip: violated = gap > 0
            if violated:
                loss += gap
                ds[i, j] += 1
                ds[i, y[i]] -= 1
                # slip: (dedented)
    return loss / num_train, ds / num_train
    # slip: return loss / num_train, ds


def binary_cross_entropy_loss(logits, y):
    p = torch.sigmoid(logits)
    # slip: p = logits
    each = -(y * torch.log(p) + (1 - y) * torch.log(1 - p))
    dlogits = (p - y) / len(y)
    # slip: dlogits = p - y
    return each.mean(), dlogits


def binary_hinge_loss(scores, y):
    n = y.numel()
    margins = 1 - y * scores
    loss = margins.clamp(min=0).mean()
    active = margins > 0
    # slip: active = y * scores < 0
    dscores = -y * active / n
    # slip: dscores = y * active / n
    # slip: dscores = -y / n
    return loss, dscores
