"""Partial credit and feedback on wrong code, each kind in the styles that students write it."""

import textwrap

import pytest

from lis640.assessment.source import Source
from lis640.course.exercises import Course

HEADER_LINES = 4  # that the `grade` fixture puts first


def edited(source, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return source


def pointed_at(result, source):
    """The text of the likeliest line."""
    assert result.lines, result.message
    return textwrap.dedent(source).split("\n")[result.lines[0].line - HEADER_LINES - 1]


@pytest.fixture(scope="module")
def numpy_course(repo, copy_numpy_course, tmp_path_factory):
    return Source(copy_numpy_course(tmp_path_factory.mktemp("np") / "course") / "homework.toml")


ADAM = [
    """
def adam_step(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-7):
    m = beta1 * m + (1 - beta1) * grad
    v = beta2 * v + (1 - beta2) * grad**2
    m_hat, v_hat = m / (1 - beta1**t), v / (1 - beta2**t)
    return w - lr * m_hat / (v_hat.sqrt() + eps), m, v
""",
    """
def adam_step(w, g, m, v, t, lr, b1=0.9, b2=0.999, eps=1e-7):
    m.mul_(b1).add_(g, alpha=1 - b1)
    v.mul_(b2).add_(g * g, alpha=1 - b2)
    m_hat, v_hat = m / (1 - b1**t), v / (1 - b2**t)
    w -= lr * m_hat / (v_hat.sqrt() + eps)
    return w, m, v
""",
]


@pytest.mark.parametrize("right", ADAM, ids=["new tensors", "in place"])
def test_nan_weights_earn_clearly_less_than_no_bias_correction(grade, right):
    nan = grade(edited(right, "v_hat.sqrt()", "(-v_hat).sqrt()"), "adam_step")
    uncorrected = grade(edited(right, "m_hat / (v_hat", "m / (v"), "adam_step")
    assert (nan.score, uncorrected.score) == (0.33, 0.66)


BATCHNORM = [
    """
def batchnorm_forward(x, gamma, beta, rm, rv, training, m=0.01, eps=1e-5):
    if not training:
        return TEST, rm, rv
    mu, var = x.mean(0), x.var(0, unbiased=False)
    out = gamma * (x - mu) / (var + eps).sqrt() + beta
    return out, (1 - m) * rm + m * mu, (1 - m) * rv + m * var
""",
    """
def batchnorm_forward(x, gamma, beta, rm, rv, training, m=0.01, eps=1e-5):
    if training:
        mu = x.sum(dim=0) / len(x)
        var = ((x - mu) ** 2).mean(dim=0)
        rm, rv = rm + m * (mu - rm), rv + m * (var - rv)
        out = (x - mu) / torch.sqrt(var + eps) * gamma + beta
    else:
        out = TEST
    return out, rm, rv
""",
]


@pytest.mark.parametrize("source", BATCHNORM, ids=["early return", "branches"])
def test_nonsense_in_test_mode_loses_the_output(grade, source):
    assert grade(edited(source, "TEST", "x * 7"), "batchnorm_forward").score == 0.33


CONVOLUTIONS = [
    """
def conv2d_forward(x, w, b, s=1, p=0):
    x, (kh, kw) = F.pad(x, [p] * 4), w.shape[2:]
    out = torch.zeros(len(x), len(w), (x.shape[2] - kh) // s + 1, (x.shape[3] - kw) // s + 1)
    for n in range(len(x)):
        for f, i, j in np.ndindex(*out.shape[1:]):
            out[n, f, i, j] = (x[n, :, i*s:i*s + kh, j*s:j*s + kw] * w[f]).sum() + b[f]
        return out
""",
    """
def conv2d_forward(x, w, b, s=1, p=0):
    outs = []
    for image in F.pad(x, [p] * 4):
        windows = image.unfold(1, w.shape[2], s).unfold(2, w.shape[3], s)
        outs.append(torch.einsum("cijuv,fcuv->fij", windows, w) + b[:, None, None])
        return torch.stack(outs)
""",
]


@pytest.mark.parametrize("source", CONVOLUTIONS, ids=["filled", "stacked"])
def test_a_return_inside_the_batch_loop_earns_half(grade, source):
    result = grade(source, "conv2d_forward")
    assert result.score == 0.5 and "return" in pointed_at(result, source)


DROPOUT = """
def dropout_forward(x, p, training):
    if not training:
        return x, torch.ones_like(x)
    mask = torch.rand(x.shape) > p
    return x * mask / (1 - p), mask
"""
BLOCK = """
from torch import nn
class ResidualBlock(nn.Module):
    def __init__(self, a, b, stride=1):
        super().__init__()
        self.conv1 = nn.Conv2d(a, b, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(b)
        self.conv2 = nn.Conv2d(b, b, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(b)
        self.side = nn.Identity()
        if a != b or stride != 1:
            self.side = nn.Sequential(nn.Conv2d(a, b, 1, stride, bias=False), nn.BatchNorm2d(b))

    def forward(self, x):
        out = F.relu(self.bn1(self.conv1(x)))
        out = self.bn2(self.conv2(out))
        return F.relu(out + self.side(x))
"""
ALEXNETS = [
    """
from torch import nn
class AlexNet(nn.Module):
    def __init__(self, num_classes=1000):
        super().__init__()
        self.net = nn.Sequential(
            nn.Conv2d(3, 64, 11, 4, 2), nn.ReLU(), nn.MaxPool2d(3, 2),
            nn.Conv2d(64, 192, 5, padding=2), nn.ReLU(), nn.MaxPool2d(3, 2),
            nn.Conv2d(192, 384, 3, padding=1), nn.ReLU(),
            nn.Conv2d(384, 256, 3, padding=1), nn.ReLU(),
            nn.Conv2d(256, 256, 3, padding=1), nn.ReLU(), nn.MaxPool2d(3, 2),
            nn.Flatten(), nn.Dropout(), nn.Linear(9216, 4096), nn.ReLU(),
            nn.Dropout(), nn.Linear(4096, 4096), nn.ReLU(), nn.Linear(4096, num_classes),
        )

    def forward(self, x):
        return self.net(x)
""",
    """
from torch import nn
class AlexNet(nn.Module):
    def __init__(self, num_classes=1000):
        super().__init__()
        self.c1 = nn.Conv2d(3, 64, kernel_size=11, stride=4, padding=2)
        self.c2 = nn.Conv2d(64, 192, 5, padding=2)
        self.c3 = nn.Conv2d(192, 384, 3, padding=1)
        self.c4 = nn.Conv2d(384, 256, 3, padding=1)
        self.c5 = nn.Conv2d(256, 256, 3, padding=1)
        self.pool, self.drop = nn.MaxPool2d(3, 2), nn.Dropout(0.5)
        self.f1, self.f2 = nn.Linear(256 * 6 * 6, 4096), nn.Linear(4096, 4096)
        self.f3 = nn.Linear(4096, num_classes)

    def forward(self, x):
        x = self.pool(F.relu(self.c2(self.pool(F.relu(self.c1(x))))))
        x = self.pool(F.relu(self.c5(F.relu(self.c4(F.relu(self.c3(x)))))))
        x = F.relu(self.f1(self.drop(x.flatten(1))))
        return self.f3(F.relu(self.f2(self.drop(x))))
""",
]
TYPOS = {
    "no root, broadcast": "def pairwise_distances(a, b): return ((a[:, None] - b) ** 2).sum(2)",
    "no root, loops": """
def pairwise_distances(a, b):
    d = torch.zeros(len(a), len(b))
    for i in range(len(a)):
        for j in range(len(b)):
            d[i, j] = torch.sum((a[i] - b[j]) ** 2)
    return d
""",
    "/ 1 - p": edited(DROPOUT, "(1 - p)", "1 - p"),
    "/ 1 - p in the mask": edited(
        DROPOUT, " / (1 - p)", "", "torch.rand(x.shape) > p", "(torch.rand(x.shape) > p) / 1 - p"
    ),
    "bn1 used for bn2": edited(BLOCK, "self.bn2(", "self.bn1("),
    "bn1 for bn2 in a loop": edited(
        BLOCK,
        "out = self.bn2(self.conv2(out))",
        "for layer in self.conv2, self.bn1:\n            out = layer(out)",
    ),
    "a kernel of 5": edited(ALEXNETS[0], "384, 3, padding", "384, 5, padding"),
    "a stride of 2": edited(ALEXNETS[1], "stride=4", "stride=2"),
}


@pytest.mark.parametrize("typo", TYPOS)
def test_one_typo_earns_half(grade, typo):
    names = ("pairwise_distances", "dropout_forward", "ResidualBlock", "AlexNet")
    result = grade(TYPOS[typo], next(name for name in names if name in TYPOS[typo]))
    assert result.score == result.max_score / 2, result.message


@pytest.mark.parametrize(
    "body",
    [
        "torch.relu(x @ w + b).argmax(dim=1)",
        "[int(np.argmax([max(0, float(s)) for s in row @ w + b])) for row in x]",
    ],
)
def test_a_relu_before_the_argmax_has_one_mark_at_every_seed(grade, body):
    source = f"def linear_predict(x, w, b): return {body}"
    results = [grade(source, "linear_predict", seed=seed) for seed in range(1, 9)]
    assert {(r.score, r.mistake) for r in results} == {(0.5, "negative-scores-lost")}


POOL_BACKWARD = """
def max_pool_backward(dout, x, k, s, p=0):
    xp = F.pad(x, [p] * 4, value=-math.inf)
    dx = torch.zeros_like(xp)
    for n, c, i, j in np.ndindex(*dout.shape):
        window = xp[n, c, i*s:i*s + k[0], j*s:j*s + k[1]]
        ASSIGNS
    return dx[:, :, p:p + x.shape[2], p:p + x.shape[3]]
"""


@pytest.mark.parametrize(
    "assigns",
    [
        "dx[n, c, i*s:i*s + k[0], j*s:j*s + k[1]] = (window == window.max()) * dout[n, c, i, j]",
        "u, v = divmod(int(window.argmax()), k[1]); dx[n, c, i*s + u, j*s + v] = dout[n, c, i, j]",
    ],
)
def test_assigning_for_adding_earns_the_same_in_any_style(grade, assigns):
    result = grade(edited(POOL_BACKWARD, "ASSIGNS", assigns), "max_pool_backward")
    assert (result.score, result.mistake) == (0.5, "assigns-instead-of-accumulating")


AFFINE = [
    """
def affine_forward(x, w, b):
    out = x @ w + b
    return out, (x, w)

def affine_backward(dout, cache):
    x, w = cache
    return dout @ w.T, x.T @ dout, dout.sum(axis=0)
""",
    """
def affine_forward(x, w, b):
    cache = x, w
    out = np.dot(x, w) + b
    return out, cache

def affine_backward(dout, cache):
    dx = np.dot(dout, cache[1].T)
    dw = np.dot(cache[0].T, dout)
    return dx, dw, np.sum(dout, axis=0)
""",
]


@pytest.mark.parametrize("typo", ["+ bias", "+ b.T.foo", "+ + b)"])
@pytest.mark.parametrize("right", AFFINE, ids=["operators", "functions"])
def test_a_right_backward_passes_after_a_forward_with_a_typo(grade, numpy_course, right, typo):
    forward, backward = grade(
        edited(right, "+ b", typo), "affine_forward", "affine_backward", assignment=numpy_course
    )
    assert (forward.status, backward.status) == ("error", "passed")


def test_a_backward_gets_the_references_cache_only_if_the_forward_fails(grade, numpy_course):
    def graded(*pairs):
        source = edited(AFFINE[0], *pairs)
        results = grade(source, "affine_forward", "affine_backward", assignment=numpy_course)
        return [result.status == "passed" for result in results]

    swapped = "out, (x, w)", "out, (w, x)"
    assert graded(*swapped) == [True, False]
    assert graded(*swapped, "+ b", "- b") == [False, True]
    assert graded(*swapped, "x, w = cache", "w, x = cache") == [True, True]
    assert graded("+ b", "- b", "x.T @", "2 * x.T @") == [False, False]


POOLING = [
    """
def avg_pool_forward(x, k, s, p=0):
    x = F.pad(x, [p] * 4)
    out = torch.zeros(*x.shape[:2], (x.shape[2] - k[0]) // s + 1, (x.shape[3] - k[1]) // s + 1)
    for i in range(out.shape[2]):
        for j in range(out.shape[3]):
            out[:, :, i, j] = x[:, :, i*s:i*s + k[0], j*s:j*s + k[1]].sum((2, 3)) / (k[0] * k[1])
    return out
""",
    """
def avg_pool_forward(x, k, s, p=0):
    windows = F.pad(x, [p] * 4).unfold(2, k[0], s).unfold(3, k[1], s)
    return windows.sum((4, 5)) / (k[0] * k[1])
""",
]


@pytest.mark.parametrize("right", POOLING, ids=["loops", "unfold"])
def test_a_name_is_not_guessed_from_which_cases_fail(grade, right):
    """Between them, the two bugs spoil most of the cases whose stride is not the kernel."""
    source = edited(right, "k[0] * k[1]", "k[0] * k[0]", "[p] * 4", "[p] * 4, value=1")
    result = grade(source, "avg_pool_forward")
    assert result.status == "failed" and result.mistake is None


def test_a_symptom_is_named_if_one_edit_mends_it_all(grade):
    source = edited(BATCHNORM[1], "TEST", "(x - rm) / torch.sqrt(rv + eps) * gamma - beta")
    assert grade(source, "batchnorm_forward").mistake == "test-mode"
    assert grade(edited(BATCHNORM[1], "TEST", "x.sin()"), "batchnorm_forward").mistake is None


@pytest.mark.parametrize("right", ALEXNETS, ids=["sequential", "attributes"])
def test_a_padding_given_as_stride_is_found_in_its_own_line(grade, right):
    source = edited(right, "5, padding=2", "5, 2")
    result = grade(source, "AlexNet")
    assert "Conv2d(64, 192, 5, 2)" in pointed_at(result, source)
    assert (result.mistake, result.score) == (None, 1)


@pytest.mark.parametrize("doubled", ["kernel * 2", "(kernel + kernel)"])
def test_a_doubled_kernel_is_not_said_to_count_once(grade, doubled):
    source = f"""
        def conv_parameters(c, f, kernel, bias=True): return f * (c * {doubled} + bias)
        def conv_multiply_adds(c, f, kernel, h, w): return f * h * w * c * {doubled}
    """
    for result in grade(source, "conv_parameters", "conv_multiply_adds"):
        assert "counts once" not in result.message and "doubled" in result.message


BACKWARD = """
def batchnorm_backward(dout, x, gamma, eps=1e-5):
    zeros = torch.zeros_like(gamma)
    x_hat = batchnorm_forward(x, zeros + 1, zeros, zeros, zeros + 1, True, 0.1, eps)[0]
    g, std = dout * gamma, (x.var(0, unbiased=False) + eps).sqrt()
    dx = (g - g.mean(0) - x_hat * (g * x_hat).mean(0)) / std
    return dx, (dout * x_hat).sum(0), dout.sum(0)
"""


@pytest.mark.parametrize("bug", ["+ g.mean(0)", "- g.sin().cumsum(0).cos()"])
@pytest.mark.parametrize("forward", BATCHNORM, ids=["early return", "branches"])
def test_a_forward_that_is_wrong_in_test_mode_is_not_blamed_for_the_backward(grade, forward, bug):
    source = edited(forward, "TEST", "x * 7") + BACKWARD
    assert grade(source, "batchnorm_backward").status == "passed"
    result = grade(edited(source, "- g.mean(0)", bug), "batchnorm_backward")
    assert result.status == "failed" and "batchnorm_forward" not in result.message


WRONG_SIGMOID = "def sigmoid_forward(x):\n    return 1 / (1 + torch.exp(x))\n"


@pytest.mark.parametrize(
    "body",
    [
        "s = sigmoid_forward(x) if x is None else 1 / (1 + torch.exp(-x))\n    return g * s.sin()",
        "raise ValueError\n    return sigmoid_forward(x)",
        "s = sigmoid_forward(x)\n    return g * s * (1 - s))",
        "import os; os._exit(0)\n    return sigmoid_forward(x)",
    ],
)
def test_an_exercise_that_never_ran_is_not_blamed(grade, body):
    result = grade(f"{WRONG_SIGMOID}def sigmoid_backward(g, x):\n    {body}", "sigmoid_backward")
    assert result.status != "passed" and "relies on" not in result.message


@pytest.mark.parametrize("body", ["return 2 / (1 + torch.exp(-x))", "import os; os._exit(0)"])
def test_an_exercise_that_it_ran_into_is_blamed(grade, body):
    source = f"""
        def sigmoid_forward(x):
            {body}
        def tanh_forward(x):
            return 2 * sigmoid_forward(2 * x) - 1
    """
    assert grade(source, "tanh_forward").message.startswith("This relies on your sigmoid_forward")


@pytest.mark.parametrize(
    ("body", "second"),
    [
        ("e = torch.exp(s)\n    return e / e.sum(1, keepdim=True) / 2", "constant factor"),
        ("e = s.exp()\n    return e / e.sum(0)", "wrong axis"),
        ("e = s.exp()\n    return (e / e.sum(1, keepdim=True)).sin() + s.cos()", "also wrong"),
    ],
)
def test_an_overflow_hides_no_other_bug(grade, body, second):
    message = grade(f"def softmax_forward(s):\n    {body}", "softmax_forward").message
    assert "NaN or infinity" in message and second in message


@pytest.mark.parametrize(
    "body", ["(x @ w + b).view(1, -1).view(1, 2)", "[x[0] @ w + b][len(x) - 1][None]"]
)
def test_an_answer_that_mostly_raises_is_not_praised(grade, body):
    result = grade(f"def linear_forward(x, w, b): return {body}", "linear_forward")
    assert result.status == "error" and "Right in all" not in result.message


STEP = """
def train_step(model, optimizer, x, y):
    model.train()
    optimizer.zero_grad()
    loss = F.cross_entropy(model(x), y)
    loss.backward()
    optimizer.step()
    return loss.item()
"""
TWO_LAYERS = """
def two_layer_forward(x, w1, b1, w2, b2):
    h = x @ w1 + b1
    RELU
    return h @ w2 + b2
"""


@pytest.mark.parametrize(
    ("name", "source", "line", "words"),
    [
        ("train_step", edited(STEP, "step()", "step"), "optimizer.step", "never called"),
        ("train_step", edited(STEP, "grad()", "grad"), "optimizer.zero_grad", "never called"),
        ("two_layer_forward", edited(TWO_LAYERS, "RELU", "F.relu(h)"), "F.relu(h)", "not kept"),
        ("two_layer_forward", edited(TWO_LAYERS, "RELU", "h.relu()"), "h.relu()", "not kept"),
    ],
    ids=["step", "zero_grad", "function", "method"],
)
def test_a_statement_without_effect_is_called_that(grade, name, source, line, words):
    result = grade(source, name)
    assert pointed_at(result, source).strip() == line
    assert result.message.startswith("Look at") and words in result.message


CNN = """
from torch import nn
def train_cnn(batches, num_classes):
    model = nn.Sequential(
        nn.Conv2d(1, 8, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(392, num_classes)
    )
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)
    for x, y in batches:
        ZERO
        F.cross_entropy(model(x), y).backward()
        optimizer.step()
    return model.eval()
"""


@pytest.mark.parametrize("zero", ["pass", "optimizer.zero_grad"])
def test_half_marks_for_old_gradients_come_with_that_reason(grade, zero):
    result = grade(edited(CNN, "ZERO", zero), "train_cnn")
    assert (result.score, result.mistake) == (2, "gradients-never-zeroed")
    assert "at most half until the gradients are zeroed" in result.message
    assert "Full marks need" not in result.message
    assert ("never called" in result.message) == (zero != "pass")
    assert "keeps old gradients" in Course().listings["train_cnn"].stub


def test_choosing_among_the_inputs_is_not_doing_nothing(grade):
    source = """
        def grid_search(loss, lrs, strengths):
            return min(((lr, s) for lr in lrs for s in strengths), key=lambda pair: loss(*pair))
    """
    result = grade(source, "grid_search")
    assert (result.score, result.mistake) == (0.75, "diverged-run-wins")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("relu_forward", "def relu_forward(x): return x"),
        ("relu_backward", "def relu_backward(g, x): return g"),
        ("sgd_step", "def sgd_step(w, grad, lr): return w"),
        ("momentum_step", "def momentum_step(w, grad, v, lr, rho=0.9): return w, v"),
        ("linear_backward", "def linear_backward(g, x, w): return x, w, g"),
        ("l2_penalty", "def l2_penalty(w, strength): return 0, w"),
        ("same_padding", "def same_padding(kernel): return kernel"),
        ("same_padding", "def same_padding(kernel): return 1"),
        ("dropout_forward", "def dropout_forward(x, p, training): return x, torch.ones_like(x)"),
        ("grid_search", "def grid_search(loss, lrs, strengths): return lrs[0], strengths[-1]"),
        ("grid_search", "def grid_search(loss, lrs, strengths): return lrs[1], strengths[1]"),
        ("translate", "def translate(images, down, right): return images"),
        ("relu_forward", "def relu_forward(x): raise ValueError(x)"),
        ("relu_forward", "def relu_forward(x): return out"),
    ],
)
def test_doing_nothing_earns_nothing(grade, name, source):
    assert grade(source, name).score == 0


def test_a_mistake_in_the_state_earns_nothing_for_a_step_that_is_far_from_right(grade):
    source = "def adam_step(w, grad, m, v, *settings):\n    return grad * 99, m, v"
    assert grade(source, "adam_step").score == 0
