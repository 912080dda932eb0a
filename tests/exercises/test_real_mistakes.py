"""The mistakes and the habits of real students, as edits of code in their own style."""

import pytest

RIGHT = {
    "conv2d_forward": """
def conv2d_forward(x, w, b, s=1, p=0):
    N, C, H, W = x.shape
    K, _, HH, WW = w.shape
    Ho, Wo = 1 + (H + 2*p - HH) // s, 1 + (W + 2*p - WW) // s
    cols = F.unfold(x.float(), (HH, WW), padding=p, stride=s)
    return (w.view(K, -1) @ cols + b.view(-1, 1)).view(N, K, Ho, Wo)
""",
    "conv2d_backward": """
def conv2d_backward(dout, x, w, s=1, p=0):
    xp = F.pad(x, (p, p, p, p))
    dx, dw = torch.zeros(xp.shape), torch.zeros(w.shape)
    for n, f, i, j in np.ndindex(*dout.shape):
        at = n, slice(None), slice(i*s, i*s + w.shape[2]), slice(j*s, j*s + w.shape[3])
        dw[f] += xp[at] * dout[n, f, i, j]
        dx[at] += w[f] * dout[n, f, i, j]
    return dx[:, :, p:p + x.shape[2], p:p + x.shape[3]], dw, dout.sum((0, 2, 3))
""",
    "max_pool_forward": """
def max_pool_forward(x, k, s, p=0):
    x = F.pad(x, (p, p, p, p), value=-1e9)
    N, C, H, W = x.shape
    out = torch.zeros(N, C, 1 + (H - k[0]) // s, 1 + (W - k[1]) // s)
    for i in range(out.shape[2]):
        for j in range(out.shape[3]):
            out[:, :, i, j] = x[:, :, i*s:i*s + k[0], j*s:j*s + k[1]].amax((2, 3))
    return out
""",
    "max_pool_backward": """
def max_pool_backward(dout, x, k, s, p=0):
    _, winners = F.max_pool2d(x, k, s, p, return_indices=True)
    dx = torch.zeros(x.shape).float().flatten(2)
    return dx.scatter_add(2, winners.flatten(2), dout.flatten(2)).view(x.shape)
""",
    "cross_entropy_loss": """
def cross_entropy_loss(scores, y):
    loss, d = 0, torch.zeros(scores.shape)
    for i in range(len(y)):
        e = [math.exp(v - scores[i].max()) for v in scores[i]]
        loss -= math.log(e[y[i]] / sum(e) + 1e-12) / len(y)
        d[i] = torch.tensor(e) / sum(e)
        d[i, y[i]] -= 1
    return loss, d / len(y)
""",
    "binary_cross_entropy_loss": """
def binary_cross_entropy_loss(z, y):
    p = torch.sigmoid(z.float())
    return -(y * torch.log(p + 1e-8) + (1 - y) * torch.log(1 - p + 1e-8)).mean(), (p - y) / len(y)
""",
    "l2_penalty": "def l2_penalty(w, reg): return 0.5 * reg * torch.sum(w * w), reg * w",
    "knn_predict": """
def knn_predict(dists, labels, k):
    votes = [labels[row.argsort()[:k]].tolist() for row in dists]
    return [max(sorted(v), key=v.count) for v in votes]
""",
    "batchnorm_forward": """
def batchnorm_forward(x, gamma, beta, rm, rv, training, m=0.01, eps=1e-5):
    mu, var = rm, rv
    if training:
        mu, var = x.mean(0), x.var(0, unbiased=False)
        rm, rv = (1 - m) * rm + m * mu, (1 - m) * rv + m * var
    return gamma * (x - mu) / (var + eps) ** 0.5 + beta, rm, rv
""",
    "adam_step": """
def adam_step(w, g, m, v, t, lr, b1=0.9, b2=0.999, eps=1e-7):
    m, v = b1 * m + (1 - b1) * g, b2 * v + (1 - b2) * g**2
    w -= lr * math.sqrt(1 - b2**t) / (1 - b1**t) * m / (v.sqrt() + eps)
    return w, m, v
""",
    "dropout_forward": """
def dropout_forward(x, p, training):
    mask = torch.rand(x.shape) > p
    return (x * mask / (1 - p) if training else x), mask
""",
    "relu_backward": "def relu_backward(dout, x): return dout * (x > 0)",
    "conv_output_size": "def conv_output_size(W, k, s=1, p=0): return (W - k + 2*p) // s + 1",
    "linear_forward": "def linear_forward(x, w, b): return x @ w + b",
    "Sigmoid": """
class Sigmoid(torch.autograd.Function):
    def forward(ctx, x):
        ctx.y = 1 / (1 + torch.exp(-x))
        return ctx.y
    def backward(ctx, g):
        return g * ctx.y * (1 - ctx.y)
""",
    "evaluate_accuracy": """
def evaluate_accuracy(net, batches):
    net.eval()
    return torch.cat([net(x).argmax(1) == y for x, y in batches]).float().mean()
""",
}
UNSTABLE = {" - scores[i].max()": ""}
MISTAKES = [
    ("conv2d_forward", "height-width-mixed-up", {"K, Ho, Wo": "K, Wo, Ho"}),
    ("conv2d_forward", "height-width-mixed-up", {"(HH, WW),": "HH,"}),
    ("conv2d_forward", "output-size-not-floored", {"//": "/"}),
    ("conv2d_forward", "output-size-not-floored", {"cols =": "assert (H+2*p-HH) % s == 0; cols ="}),
    ("conv2d_forward", "padding-assumed", {"padding=p": "padding=1"}),
    ("conv2d_backward", "padding-slice", {"p + x.shape[2]": "-p", "p + x.shape[3]": "-p"}),
    ("max_pool_forward", "stride-assumed-equal-to-kernel", {"i*s": "i*k[0]", "j*s": "j*k[1]"}),
    ("max_pool_forward", "loop-overrun", {"out.shape[2]": "out.shape[2] + 1"}),
    ("max_pool_backward", "assigns-instead-of-accumulating", {"scatter_add": "scatter"}),
    ("cross_entropy_loss", "not-stabilised", UNSTABLE),
    ("cross_entropy_loss", "global-maximum", {"scores[i].max()": "scores.max()"}),
    ("cross_entropy_loss", "gradient-not-averaged", {"d / len(y)": "d"}),
    ("binary_cross_entropy_loss", "sigmoid-of-one-minus", {"1 - p": "torch.sigmoid(1 - z)"}),
    ("l2_penalty", "penalty-factor-of-two", {"0.5 * ": ""}),
    ("l2_penalty", "penalty-averaged", {"sum": "mean"}),
    ("knn_predict", "tie-not-smallest-label", {"sorted(v)": "v"}),
    ("batchnorm_forward", "eps-dropped", {" + eps)": ")"}),
    ("batchnorm_forward", "eps-misplaced", {"(var + eps) ** 0.5": "(var**0.5 + eps)"}),
    ("batchnorm_forward", "test-mode-wrong-statistics", {"= rm, rv": "= x.mean(0), x.var(0)"}),
    ("batchnorm_forward", "variance-as-standard-deviation", {"var(0, unbiased=False)": "std(0)"}),
    ("batchnorm_forward", "momentum-reversed", {"(1 - m) *": "m*", "+ m * ": "+ (1 - m) * "}),
    ("adam_step", "no-bias-correction", {"math.sqrt(1 - b2**t) / (1 - b1**t) * ": ""}),
    ("adam_step", "step-count", {"**t": "**(t + 1)"}),
    ("adam_step", "step-count", {"**t": "**(t - 1)"}),
    ("adam_step", "correction-times-t", {"b2**t": "b2*t"}),
    ("dropout_forward", "mask-from-normal-distribution", {"rand(": "randn("}),
    ("dropout_forward", "divides-by-p", {"(1 - p)": "p"}),
    ("dropout_forward", "no-rescaling", {" / (1 - p)": ""}),
    ("relu_backward", "sigmoid-derivative", {"dout * (x > 0)": "x.sigmoid() * (1 - x.sigmoid())"}),
    ("conv_output_size", "output-size-not-floored", {"//": "/"}),
    ("conv_output_size", "padding-assumed", {"2*p": "k - 1"}),
]
HABITS = [
    ("linear_forward", {"x @ w": "torch.tensordot(x.float(), w, 1)"}),
    ("linear_forward", {"x @ w": "x.pin_memory().to(0) @ w"}),
    ("linear_forward", {"x @ w": "x.type('torch.cuda.FloatTensor') @ w"}),
    ("linear_forward", {"return": "print(torch.cuda.get_device_name(0)); return"}),
    (
        "dropout_forward",
        {"x.shape": "x.shape, generator=GPU", "def": "GPU = torch.Generator('cuda')\ndef"},
    ),
    ("Sigmoid", {"-x": "-x.cuda()", "g * ctx": "g.cuda() * ctx"}),
    ("evaluate_accuracy", {"net(x)": "net(x.float())"}),
    (
        "evaluate_accuracy",
        {
            "in batches": "in tqdm(batches, desc='test')",
            "def": "from tqdm.notebook import tqdm\ndef",
        },
    ),
]


def edited(name, edits):
    source = RIGHT[name]
    for old, new in edits.items():
        assert old in source
        source = source.replace(old, new)
    return source


@pytest.mark.parametrize(("name", "edits"), [*((name, {}) for name in RIGHT), *HABITS])
def test_right_code_earns_full_marks(grade, name, edits):
    result = grade(edited(name, edits), name)
    assert (result.status, result.message) == ("passed", "")


@pytest.mark.parametrize(("name", "mistake", "edits"), MISTAKES)
def test_the_mistake_costs_marks_and_is_named(grade, name, mistake, edits):
    result = grade(edited(name, edits), name)
    assert result.mistake == mistake
    assert result.score < result.max_score


def test_an_overflow_error_is_named_beside_a_second_mistake(grade):
    source = edited("cross_entropy_loss", UNSTABLE | {"d / len(y)": "d"})
    assert grade(source, "cross_entropy_loss").mistake == "not-stabilised"
