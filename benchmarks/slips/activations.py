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
    local_grad = sig * (1 - sig)
    return grad_out * local_grad
    # slip: return local_grad


def tanh_forward(x):
    top = torch.exp(x) - torch.exp(-x)
    # slip: top = torch.exp(-x) - torch.exp(x)
    bottom = torch.exp(x) + torch.exp(-x)
    return top / bottom


def tanh_backward(grad_out, x):
    t = tanh_forward(x)
    # slip: t = tanh_forward(grad_out)
    dx = grad_out * (1 - t**2)
    # slip: dx = grad_out * (1 - t) ** 2
    return dx


def relu_forward(x):
    return torch.maximum(x, torch.zeros_like(x))
    # slip: return max(0, x)


def relu_backward(grad_out, x):
    dx = grad_out.clone()
    # slip: dx = x.clone()
    dx[x <= 0] = 0
    # slip: dx[dx <= 0] = 0
    return dx


def leaky_relu_forward(x, alpha=0.01):
    leak = alpha * x
    # slip: leak = 0.01 * x
    return torch.where(x > 0, x, leak)
    # slip: return torch.where(x > 0, x, alpha)


def leaky_relu_backward(grad_out, x, alpha=0.01):
    slope = torch.ones_like(x)
    slope[x < 0] = alpha
    # slip: slope[x < 0] = -alpha
    return slope * grad_out
    # slip: return slope * x
