"""Sample Student 02: two mistakes that lis640 knows by name."""

import torch


def sigmoid_forward(x):
    return 1 / (1 + torch.exp(-x))


def sigmoid_backward(grad_out, x):
    out = sigmoid_forward(x)
    return out * (1 - out) * grad_out


def adam_step(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-7):
    m = m * beta1 + grad * (1 - beta1)
    v = v * beta2 + grad**2 * (1 - beta2)
    return w - lr * m / (torch.sqrt(v) + eps), m, v


def swish(x, beta):
    return x * sigmoid_forward(x)
