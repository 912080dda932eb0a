"""Sample answers for the topic losses, with slips."""

import torch


def softmax_forward(scores):
    biggest = scores.max(dim=1, keepdim=True).values
    # slip: biggest = scores.max()
    exps = torch.exp(scores - biggest)
    # slip: exps = torch.exp(scores)
    totals = exps.sum(dim=1, keepdim=True)
    # slip: totals = exps.sum(dim=1)
    return exps / totals


def cross_entropy_loss(scores, y):
    N = scores.shape[0]
    # slip: N = scores.shape[1]
    probs = softmax_forward(scores)
    right_probs = probs[torch.arange(N), y]
    # slip: right_probs = probs[:, y]
    loss = -torch.log(right_probs).sum() / N
    # slip: loss = -torch.log(right_probs.sum() / N)
    dscores = probs.clone()
    # slip: dscores = scores.clone()
    dscores[torch.arange(N), y] -= 1
    # slip: dscores[torch.arange(N), y] = -1
    dscores /= N
    # slip: (left out)
    return loss, dscores


def svm_loss(scores, y, margin=1.0):
    num_samples, num_classes = scores.shape
    loss = torch.zeros((), dtype=scores.dtype)
    grad = torch.zeros_like(scores)
    for i in range(num_samples):
        correct = scores[i, y[i]]
        for j in range(num_classes):
            if j == y[i]:
                # slip: if j == i:
                continue
                # slip: break
            gap = scores[i, j] - correct + margin
            # slip: gap = scores[i, j] - correct + 1
            if gap > 0:
                loss = loss + gap
                grad[i, j] += 1
                grad[i, y[i]] -= 1
                # slip: grad[i, y[i]] = -1
    return loss / num_samples, grad / num_samples
    # slip: return loss / num_samples, grad


def binary_cross_entropy_loss(logits, y):
    p = torch.sigmoid(logits)
    first = y * torch.log(p)
    second = (1 - y) * torch.log(1 - p)
    # slip: second = (1 - y) * (1 - torch.log(p))
    loss = -(first + second).mean()
    # slip: loss = (-first + second).mean()
    dlogits = (p - y) / len(y)
    # slip: dlogits = p - y / len(y)
    return loss, dlogits


def binary_hinge_loss(scores, y):
    n = len(scores)
    margins = 1 - y * scores
    loss = torch.clamp(margins, min=0).mean()
    # slip: loss = torch.clamp(margins, max=0).mean()
    active = margins > 0
    # slip: active = y * scores < 0
    dscores = -y * active / n
    # slip: dscores = y * active / n
    return loss, dscores
