"""Sample answers for the topic autograd, with slips."""

import torch


class Sigmoid(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        y = 1 / (1 + torch.exp(-x))
        ctx.save_for_backward(y)
        # slip: ctx.save_for_backward(x)
        return y

    @staticmethod
    def backward(ctx, grad_out):
        y = ctx.saved_tensors[0]
        # slip: y = ctx.saved_tensors
        return grad_out * y * (1 - y)


class LeakyReLU(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, alpha):
        ctx.save_for_backward(x)
        ctx.alpha = alpha
        return torch.where(x > 0, x, alpha * x)

    @staticmethod
    def backward(ctx, grad_out):
        (x,) = ctx.saved_tensors
        grad_x = torch.where(x > 0, grad_out, ctx.alpha * grad_out)
        # slip: grad_x = torch.where(grad_out > 0, grad_out, ctx.alpha * grad_out)
        return grad_x, None
        # slip: return grad_x


def numerical_gradient(f, x, h):
    flat = x.flatten()
    grad = torch.zeros_like(flat)
    for i in range(len(flat)):
        plus = flat.clone()
        # slip 1: plus = flat
        minus = flat.clone()
        # slip 1: minus = flat
        plus[i] += h
        # slip 2: plus += h
        minus[i] -= h
        # slip 2: minus -= h
        diff = f(plus.reshape(x.shape)) - f(minus.reshape(x.shape))
        grad[i] = diff / (2 * h)
    return grad.reshape(x.shape)
    # slip: return grad


def train_two_layer_net(x, y, w1, w2, lr, steps):
    w1 = w1.clone().requires_grad_(True)
    # slip 1: (left out)
    w2 = w2.clone().requires_grad_(True)
    # slip 1: (left out)
    history = []
    for _ in range(steps):
        pred = torch.relu(x @ w1) @ w2
        loss = ((pred - y) ** 2).mean()
        # slip: loss = ((pred - y) ** 2).sum() / len(x)
        history.append(loss.item())
        loss.backward()
        with torch.no_grad():
            w1 -= lr * w1.grad
            w2 -= lr * w2.grad
        w1.grad.zero_()
        w2.grad.zero_()
        # slip: (dedented)
    return w1.detach(), w2.detach(), history
