"""Sample Student 01: all of the code is right."""

import torch


def sigmoid_forward(x):
    return 1 / (1 + (-x).exp())


def sigmoid_backward(grad_out, x):
    return grad_out * sigmoid_forward(x) * sigmoid_forward(-x)


def adam_step(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-7):
    m = m * beta1 + grad * (1 - beta1)
    v = v * beta2 + grad**2 * (1 - beta2)
    step = (m / (1 - beta1**t)) / (torch.sqrt(v / (1 - beta2**t)) + eps)
    return w - lr * step, m, v


def swish(x, beta):
    return x * sigmoid_forward(beta * x)
