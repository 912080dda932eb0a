"""Sample answers for the topic linear, with slips."""

import torch


def linear_forward(x, w, b):
    out = torch.mm(x, w)
    # slip: out = torch.mm(x, w.t())
    # slip: out = x * w
    return out + b


def linear_backward(grad_out, x, w):
    dx = grad_out.mm(w.t())
    dw = x.t().mm(grad_out)
    # slip: dw = grad_out.t().mm(x)
    db = grad_out.sum(0)
    # slip: db = grad_out.mean(0)
    return dx, dw, db


def linear_predict(x, w, b):
    scores = linear_forward(x, w, b)
    # slip: scores = x @ w
    _, pred = scores.max(dim=1)
    # slip: pred = scores.argmax()
    return pred


def average_loss(scores, y):
    logp = torch.log_softmax(scores, dim=1)
    picked = logp[torch.arange(len(y)), y]
    return -picked.mean().item()
    # slip: return picked.mean().item()


def pick_best_weights(x, y, candidates):
    losses = [average_loss(x @ W, y) for W in candidates]
    return losses.index(min(losses))
    # slip: return min(losses)


def merge_linear_layers(w1, b1, w2, b2):
    new_w = w1 @ w2
    new_b = b1 @ w2 + b2
    # slip: new_b = b1 + b2
    # slip: new_b = b1 @ w2
    return new_w, new_b


def two_layer_forward(x, w1, b1, w2, b2):
    hidden = x @ w1 + b1
    hidden = torch.relu(hidden)
    # slip: torch.relu(hidden)
    scores = hidden @ w2 + b2
    return scores
    # slip: return torch.relu(scores)


def two_layer_backward(grad_out, x, w1, b1, w2):
    z1 = x @ w1 + b1
    # slip: z1 = x @ w1
    a1 = z1.clamp(min=0)
    dW2 = a1.T @ grad_out
    # slip: dW2 = z1.T @ grad_out
    db2 = torch.sum(grad_out, dim=0)
    da1 = grad_out @ w2.T
    dz1 = da1 * (z1 > 0)
    dW1 = x.T @ dz1
    db1 = torch.sum(dz1, dim=0)
    # slip: db1 = torch.sum(da1, dim=0)
    dx = dz1 @ w1.T
    return dx, dW1, db1, dW2, db2
    # slip: return dx, dW1, dW2, db1, db2
