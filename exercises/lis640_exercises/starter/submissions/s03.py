"""Sample Student 03: a shortcut, a wrong sign and an exercise that was not begun."""

import torch


def sigmoid_forward(x):
    return torch.sigmoid(x)


def sigmoid_backward(grad_out, x):
    out = 1 / (1 + torch.exp(-x))
    return out * (out - 1) * grad_out


def adam_step(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-7):
    raise NotImplementedError


def swish(x, beta):
    return x / (1 + (-beta * x).exp())
