"""Sample answers for the topic optimizers, with slips."""

import math

import torch


def make_minibatches(x, batch_size):
    batches = []
    starts = range(0, len(x), batch_size)
    # slip: starts = range(math.ceil(len(x) / batch_size))
    for start in starts:
        batches.append(x[start : start + batch_size])
        # slip: batches.append(x[start : start + batch_size - 1])
    return batches


def sgd_step(w, grad, lr):
    step = lr * grad
    return w - step
    # slip: return w + step


def momentum_step(w, grad, v, lr, rho=0.9):
    v_new = rho * v + grad
    w_new = w - lr * v_new
    # slip: w_new = w - lr * v
    return w_new, v_new
    # slip: return w_new, v


def momentum_average_step(w, grad, v, lr, beta=0.9):
    v = beta * v + (1 - beta) * grad
    # slip: v = beta * v + grad
    w = w - lr * v
    # slip: w = w - lr * grad
    return w, v


def adagrad_step(w, grad, grad_squared, lr, eps=1e-7):
    grad_squared = grad_squared + grad * grad
    # slip: grad_squared = grad * grad
    denom = grad_squared.sqrt() + eps
    # slip: denom = (grad_squared + eps).sqrt()
    return w - lr * grad / denom, grad_squared


def rmsprop_step(w, grad, grad_squared, lr, decay=0.99, eps=1e-7):
    cache = decay * grad_squared + (1 - decay) * grad**2
    # slip: cache = decay * grad_squared + (1 - decay) * grad_squared
    next_w = w - lr * grad / (torch.sqrt(cache) + eps)
    # slip: next_w = w - lr * grad / (math.sqrt(cache) + eps)
    return next_w, cache


def adam_uncorrected_step(w, grad, m, v, lr, beta1=0.9, beta2=0.999, eps=1e-7):
    m = beta1 * m + (1 - beta1) * grad
    v = beta2 * v + (1 - beta2) * grad.pow(2)
    # slip: v = beta2 * v + (1 - beta1) * grad.pow(2)
    update = m / (v.sqrt() + eps)
    # slip: update = grad / (v.sqrt() + eps)
    return w - lr * update, m, v


def adam_step(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-7):
    m = beta1 * m + (1 - beta1) * grad
    v = beta2 * v + (1 - beta2) * grad**2
    # slip: v = beta2 * v + (1 - beta2) * grad
    m_hat = m / (1 - beta1**t)
    # slip 2: m_hat = m / (1 - beta1 ** (t + 1))
    v_hat = v / (1 - beta2**t)
    # slip 2: v_hat = v / (1 - beta2 ** (t + 1))
    w = w - lr * m_hat / (torch.sqrt(v_hat) + eps)
    # slip: w = w - lr * m_hat / (torch.sqrt(v) + eps)
    return w, m, v
    # slip: return w, m_hat, v_hat


def step_decay(lr, epoch, every, factor=0.1):
    drops = epoch // every
    # slip: drops = epoch / every
    return lr * factor**drops
    # slip: return lr * factor * drops


def cosine_decay(lr, epoch, total_epochs):
    angle = math.pi * epoch / total_epochs
    # slip: angle = epoch / total_epochs
    return 0.5 * lr * (1 + math.cos(angle))
    # slip: return 0.5 * lr * (1 + torch.cos(angle))
