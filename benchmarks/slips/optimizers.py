"""Sample answers for the topic optimizers, with slips."""

import math

import torch


def make_minibatches(x, batch_size):
    batches = []
    start = 0
    while start < len(x):
        # slip: while start + batch_size <= len(x):
        batches.append(x[start : start + batch_size])
        # slip: batches.append(x[start:batch_size])
        start += batch_size
    return batches
    # slip: (indented)


def sgd_step(w, grad, lr):
    new_w = w - lr * grad
    # slip: new_w = w + lr * grad
    return new_w
    # slip: return w


def momentum_step(w, grad, v, lr, rho=0.9):
    new_v = rho * v + grad
    # slip: new_v = rho * v + (1 - rho) * grad
    new_w = w - lr * new_v
    # slip: new_w = w - lr * v
    return new_w, new_v


def momentum_average_step(w, grad, v, lr, beta=0.9):
    v = beta * v + (1 - beta) * grad
    # slip: v = beta * v + grad
    w = w - lr * v
    # slip: w = w - lr * grad
    return w, v


def adagrad_step(w, grad, grad_squared, lr, eps=1e-7):
    grad_squared = grad_squared + grad * grad
    # slip: grad_squared = grad * grad
    denom = torch.sqrt(grad_squared) + eps
    # slip: denom = torch.sqrt(grad_squared + eps)
    return w - lr * grad / denom, grad_squared


def rmsprop_step(w, grad, grad_squared, lr, decay=0.99, eps=1e-7):
    average = decay * grad_squared + (1 - decay) * grad**2
    # slip: average = decay * grad_squared + (1 - decay) * grad * 2
    step = lr * grad / (average.sqrt() + eps)
    # slip: step = lr * grad / average.sqrt() + eps
    return w - step, average
    # slip: return w - step, grad_squared


def adam_uncorrected_step(w, grad, m, v, lr, beta1=0.9, beta2=0.999, eps=1e-7):
    m = beta1 * m + (1 - beta1) * grad
    v = beta2 * v + (1 - beta2) * grad**2
    # slip: v = beta2 * v + (1 - beta1) * grad**2
    w = w - lr * m / (torch.sqrt(v) + eps)
    # slip: w = w - lr * m / (math.sqrt(v) + eps)
    return w, m, v


def adam_step(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-7):
    m = beta1 * m + (1 - beta1) * grad
    v = beta2 * v + (1 - beta2) * grad.pow(2)
    # slip: v = beta2 * v + (1 - beta2) * grad
    m_hat = m / (1 - beta1**t)
    # slip 1: m_hat = m / (1 - beta1) ** t
    v_hat = v / (1 - beta2**t)
    # slip 1: v_hat = v / (1 - beta2) ** t
    w = w - lr * m_hat / (v_hat.sqrt() + eps)
    # slip: w = w - lr * m_hat / (v.sqrt() + eps)
    return w, m, v
    # slip: return w, m_hat, v_hat


def step_decay(lr, epoch, every, factor=0.1):
    cuts = epoch // every
    # slip: cuts = epoch / every
    return lr * factor**cuts
    # slip: return lr * factor * cuts


def cosine_decay(lr, epoch, total_epochs):
    angle = math.pi * epoch / total_epochs
    # slip: angle = epoch / total_epochs
    return 0.5 * lr * (1 + math.cos(angle))
    # slip: return 0.5 * lr * (1 + torch.cos(angle))
