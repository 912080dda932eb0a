"""Sample answers for the topic linear, with slips."""

import torch
import torch.nn.functional as F


def linear_forward(x, w, b):
    product = torch.matmul(x, w)
    # slip: product = torch.matmul(x, w.T)
    return product + b
    # slip: return product


def linear_backward(grad_out, x, w):
    dx = grad_out.mm(w.t())
    dw = x.t().mm(grad_out)
    # slip: dw = grad_out.t().mm(x)
    db = torch.sum(grad_out, 0)
    # slip: db = torch.mean(grad_out, 0)
    return dx, dw, db


def linear_predict(x, w, b):
    scores = x @ w + b
    # slip: scores = x @ w
    _, classes = torch.max(scores, dim=1)
    # slip: classes, _ = torch.max(scores, dim=1)
    return classes


def pick_best_weights(x, y, candidates):
    losses = []
    for weights in candidates:
        scores = x @ weights
        log_probs = F.log_softmax(scores, dim=1)
        # slip: log_probs = F.log_softmax(scores, dim=0)
        picked = log_probs[range(len(y)), y]
        # slip: picked = log_probs[:, y]
        losses.append(-picked.mean().item())
        # slip: losses.append(picked.mean().item())
    return losses.index(min(losses))


def merge_linear_layers(w1, b1, w2, b2):
    new_w = w1 @ w2
    # slip: new_w = w2 @ w1
    new_b = b1 @ w2 + b2
    # slip: new_b = b1 + b2
    return new_w, new_b


def two_layer_forward(x, w1, b1, w2, b2):
    hidden = linear_forward(x, w1, b1)
    hidden = torch.relu(hidden)
    # slip: torch.relu(hidden)
    scores = linear_forward(hidden, w2, b2)
    return scores
    # slip: return torch.relu(scores)


def two_layer_backward(grad_out, x, w1, b1, w2):
    z = x @ w1 + b1
    # slip: z = x @ w1
    h = z.clamp(min=0)
    dw2 = h.T @ grad_out
    # slip: dw2 = z.T @ grad_out
    db2 = grad_out.sum(dim=0)
    dh = grad_out @ w2.T
    dz = dh * (z > 0)
    # slip: dz = dh * (dh > 0)
    dw1 = x.T @ dz
    db1 = dz.sum(dim=0)
    # slip: db1 = dh.sum(dim=0)
    dx = dz @ w1.T
    return dx, dw1, db1, dw2, db2
    # slip: return dx, dw1, dw2, db1, db2
