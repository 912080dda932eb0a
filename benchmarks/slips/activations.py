"""Sample answers for the topic activations, with slips."""

import torch


def sigmoid_forward(x):
    e = torch.exp(-x)
    # slip: e = torch.exp(x)
    return 1 / (1 + e)
    # slip: return 1 / 1 + e


def sigmoid_backward(grad_out, x):
    sig = sigmoid_forward(x)
    # slip: sig = x
    local = sig * (1 - sig)
    return local * grad_out
    # slip: return local


def tanh_forward(x):
    a = torch.exp(x)
    b = torch.exp(-x)
    # slip: b = -torch.exp(x)
    return (a - b) / (a + b)
    # slip: return a - b / (a + b)


def tanh_backward(grad_out, x):
    t = torch.tanh(x)
    return grad_out * (1 - t**2)
    # slip: return grad_out * (1 - t) ** 2
    # slip: return grad_out * (1 - t ^ 2)


def relu_forward(x):
    return torch.clamp(x, min=0)
    # slip: return max(0, x)
    # slip: return torch.clamp(x, max=0)


def relu_backward(grad_out, x):
    dx = grad_out.clone()
    # slip: dx = x.clone()
    dx[x <= 0] = 0
    # slip: dx[dx <= 0] = 0
    return dx


def leaky_relu_forward(x, alpha=0.01):
    return torch.where(x > 0, x, x * alpha)
    # slip: return torch.where(x > 0, x, x * 0.01)
    # slip: return torch.where(x > 0, x, alpha)


def leaky_relu_backward(grad_out, x, alpha=0.01):
    slope = torch.ones_like(x)
    # slip: slope = torch.zeros_like(x)
    slope[x < 0] = alpha
    # slip: slope[x < 0] = alpha * x[x < 0]
    return slope * grad_out
