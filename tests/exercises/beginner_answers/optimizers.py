import numpy as np
import torch


def make_minibatches(data, size):
    batches = []
    start = 0
    while start < len(data):
        batches.append(data[start : start + size])
        start += size
    return batches


def sgd_step(w, dw, learning_rate):
    w -= learning_rate * dw
    return w


def momentum_step(w, dw, velocity, lr, rho=0.9):
    velocity *= rho
    velocity += dw
    return sgd_step(w, velocity, lr), velocity


def momentum_average_step(w, dw, velocity, lr, beta=0.9):
    velocity = beta * velocity + (1 - beta) * dw
    return (w - lr * velocity).float(), velocity


def adagrad_step(w, dw, cache, lr, eps=1e-7):
    cache += dw * dw
    w -= lr * dw / (np.sqrt(cache) + eps)
    return w, cache


def rmsprop_step(w, dw, cache, lr, decay=0.99, eps=1e-7):
    cache = decay * cache.float() + (1 - decay) * dw.float() ** 2
    return w - lr * dw / (cache**0.5 + eps), cache


def adam_uncorrected_step(w, dw, m, v, lr, b1=0.9, b2=0.999, eps=1e-7):
    m = b1 * m + (1 - b1) * dw
    v = b2 * v + (1 - b2) * dw**2
    w -= lr * m / (torch.sqrt(v) + eps)
    return w, m, v


def adam_step(w, dw, m, v, t, lr, b1=0.9, b2=0.999, eps=1e-7):
    m = b1 * m + (1 - b1) * dw
    v = b2 * v + (1 - b2) * dw**2
    first = m / (1 - b1**t)
    second = v / (1 - pow(b2, t))
    w -= lr * first / (second.sqrt() + eps)
    return w, m, v


def step_decay(lr, epoch, every, factor=0.1):
    for e in range(1, epoch + 1):
        if e % every == 0:
            lr *= factor
    return lr


def cosine_decay(lr, epoch, total):
    return 0.5 * lr * (1 + np.cos(3.14159 * epoch / total))
