import torch


class Sigmoid(torch.autograd.Function):
    @staticmethod
    def forward(ctx, inp):
        ctx.save_for_backward(inp)
        return 1 / (1 + torch.exp(-inp))

    @staticmethod
    def backward(ctx, grad_output):
        s = 1 / (1 + torch.exp(-ctx.saved_tensors[0]))
        return grad_output * s * (1 - s)


class LeakyReLU(torch.autograd.Function):
    @staticmethod
    def forward(ctx, inp, slope):
        ctx.negative = inp < 0
        ctx.slope = slope
        inp[inp < 0] *= slope
        return inp

    @staticmethod
    def backward(ctx, grad_output):
        grad_output[ctx.negative] *= ctx.slope
        return grad_output, None


def numerical_gradient(f, x, h):
    grad = torch.zeros(x.numel())
    flat = x.view(-1)
    for i in range(x.numel()):
        old = flat[i].item()
        flat[i] = old + h
        above = f(x)
        flat[i] = old - h
        below = f(x)
        flat[i] = old
        grad[i] = (above - below) / (2 * h)
    return grad.view(x.shape)


def train_two_layer_net(x, y, w1, w2, lr, steps):
    w1.requires_grad = True
    w2.requires_grad = True
    history = []
    for t in range(steps):
        loss = (x.mm(w1).clamp(min=0).mm(w2) - y).pow(2).mean()
        print(t, loss.item())
        history.append(loss)
        loss.backward()
        with torch.no_grad():
            w1 -= lr * w1.grad
            w2 -= lr * w2.grad
            w1.grad.zero_()
            w2.grad.zero_()
    return w1, w2, history
