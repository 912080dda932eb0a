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
        (y,) = ctx.saved_tensors
        # slip: y = ctx.saved_tensors
        return grad_out * y * (1 - y)
        # slip: return y * (1 - y)


class LeakyReLU(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, alpha):
        ctx.save_for_backward(x)
        ctx.alpha = alpha
        return torch.where(x > 0, x, x * alpha)

    @staticmethod
    def backward(ctx, grad_out):
        x = ctx.saved_tensors[0]
        grad_x = grad_out.clone()
        grad_x[x <= 0] *= ctx.alpha
        # slip: grad_x[x <= 0] = ctx.alpha
        return grad_x, None
        # slip: return grad_x


def numerical_gradient(f, x, h):
    flat = x.flatten()
    grad = torch.zeros_like(flat)
    for i in range(x.numel()):
        # slip: for i in range(len(x)):
        plus = flat.clone()
        # slip 1: plus = flat
        minus = flat.clone()
        # slip 1: minus = flat
        plus[i] += h
        minus[i] -= h
        change = f(plus.reshape(x.shape)) - f(minus.reshape(x.shape))
        grad[i] = change / (2 * h)
        # slip: grad[i] = change / 2 * h
    return grad.reshape(x.shape)
    # slip: return grad


def train_two_layer_net(x, y, w1, w2, lr, steps):
    w1 = w1.clone().requires_grad_()
    # slip 1: (left out)
    w2 = w2.clone().requires_grad_()
    # slip 1: (left out)
    losses = []
    for step in range(steps):
        # slip: for step in range(1, steps):
        prediction = torch.relu(x @ w1) @ w2
        loss = ((prediction - y) ** 2).mean()
        # slip: loss = ((prediction - y) ** 2).sum()
        losses.append(loss.item())
        loss.backward()
        with torch.no_grad():
            w1 -= lr * w1.grad
            # slip 2: w1 = w1 - lr * w1.grad
            w2 -= lr * w2.grad
            # slip 2: w2 = w2 - lr * w2.grad
        w1.grad.zero_()
        # slip 3: (left out)
        w2.grad.zero_()
        # slip 3: (left out)
    return w1.detach(), w2.detach(), losses
    # slip: (indented)
