"""Answers written as students write them, graded in a real worker."""

import pytest

SOURCES = {
    "Sigmoid": """
class Sigmoid(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return torch.sigmoid(x)

    @staticmethod
    def backward(ctx, g):
        x, = ctx.saved_tensors
        s = torch.sigmoid(x)
        return g.mul_(s * (1 - s))
""",
    "LeakyReLU": """
class LeakyReLU(torch.autograd.Function):
    @staticmethod
    def forward(x, alpha):
        return torch.maximum(x, alpha * x)

    @staticmethod
    def setup_context(ctx, inputs, output):
        ctx.x, ctx.alpha = inputs

    @staticmethod
    def backward(ctx, g):
        g = g.clone()
        g[ctx.x < 0] *= ctx.alpha
        return g, None
""",
    "numerical_gradient": """
def numerical_gradient(f, x, h):
    grad = torch.zeros_like(x)
    for i in np.ndindex(*x.shape):
        old = x[i].item()
        x[i] = old + h
        above = f(x)
        x[i] = old - h
        grad[i] = (above - f(x)) / (2 * h)
        x[i] = old
    return grad
""",
    "train_two_layer_net": """
def train_two_layer_net(x, y, w1, w2, lr, steps):
    w1.requires_grad = w2.requires_grad = True
    history = []
    for _ in range(steps):
        loss = F.mse_loss(x.mm(w1).relu().mm(w2), y)
        loss.backward()
        with torch.no_grad():
            w1 -= lr * w1.grad
            w2 -= lr * w2.grad
        w1.grad = w2.grad = None
        history.append(loss)
    return w1, w2, history
""",
}


def edited(name, old, new):
    assert old in SOURCES[name]
    return SOURCES[name].replace(old, new)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        *((name, "", "") for name in SOURCES),
        ("numerical_gradient", "    grad = ", "    x = x.float()\n    grad = "),
        ("train_two_layer_net", "w1 -= ", "w1.data -= "),
        ("train_two_layer_net", "x.mm(w1)", "x.float().mm(w1)"),
    ],
)
def test_a_right_answer_passes(grade, name, old, new):
    result = grade(edited(name, old, new), name)
    assert result.status == "passed", result.message


@pytest.mark.parametrize(
    ("name", "old", "new", "mistake"),
    [
        ("Sigmoid", "s = torch.sigmoid(x)", "s = x", "input-saved-for-output"),
        ("Sigmoid", "g.mul_(", "(", "ignores-upstream-gradient"),
        ("Sigmoid", "x, = ", "x = ", "saved-tensors-not-unpacked"),
        ("LeakyReLU", "g, None", "g", "gradient-per-argument"),
        ("LeakyReLU", "ctx.x < 0", "g < 0", "masks-by-gradient-sign"),
        ("numerical_gradient", "        x[i] = old\n", "", "element-not-restored"),
        ("numerical_gradient", "x[i].item()", "x[i]", "second-point-is-x"),
        ("numerical_gradient", "(2 * h)", "2 * h", "wrong-divisor"),
        ("train_two_layer_net", "w1.grad = w2.grad = None", "pass", "gradients-not-zeroed"),
        ("train_two_layer_net", "w1.grad = w2.grad", "w1.grad", "gradients-not-zeroed"),
        ("train_two_layer_net", "with torch.no_grad()", "if True", "update-recorded-by-autograd"),
        ("train_two_layer_net", "w1 -= ", "w1 = w1 - ", "update-not-in-place"),
        ("train_two_layer_net", ", y)", ", y, reduction='sum')", "loss-not-averaged"),
        ("train_two_layer_net", "history = []", "torch.optim.SGD([w1], lr)", "banned-shortcut"),
    ],
)
def test_a_mistake_is_named(grade, name, old, new, mistake):
    result = grade(edited(name, old, new), name)
    assert result.mistake == mistake, result.message
