"""Answers written as students write them, graded in a real worker."""

import pytest

DROPOUT = """
import random

def dropout_forward(x, p, training):
    if not training:
        return x, None
    mask = {}
    return {}, mask
"""
DROPBLOCK = """
def dropblock_forward(x, p, b, training):
    if not training:
        return x, None
    n, c, h, w = x.shape
    gamma = p * h * w / (b * b * (h - b + 1) * (w - b + 1))
    mask = torch.ones_like(x)
    for i, k, r, s in np.argwhere(np.random.rand(n, c, h - b + 1, w - b + 1) < gamma):
        mask[i, k, r : r + b, s : s + b] = 0
    return x * mask * mask.numel() / mask.sum(), mask
"""
UNIFORM, SCALED = "torch.rand_like(x) > p", "x * mask / (1 - p)"


@pytest.mark.parametrize(
    "source",
    [
        DROPOUT.format(UNIFORM, SCALED),
        DROPOUT.format("torch.bernoulli(torch.full_like(x, 1 - p)) / (1 - p)", "x.mul_(mask)"),
        DROPOUT.format("np.random.binomial(1, 1 - p, x.shape)", "x.numpy() * mask / (1 - p)"),
        DROPOUT.format(
            "torch.tensor([random.random() >= p for _ in range(x.numel())]).view(x.shape)", SCALED
        ),
        DROPOUT.format("(torch.randperm(x.numel()) >= p * x.numel()).view(x.shape)", SCALED),
        DROPOUT.format(
            "(torch.rand(x.shape).cuda() > p).float()", "x.float() * mask / (1 - p + 1e-8)"
        ),
        DROPBLOCK,
        "def l1_penalty(w, s):\n    return s * w.norm(1).item(), torch.where(w > 0, s, -s)",
        "def l2_penalty(w, s):\n    return [0.5 * s * np.sum(w.numpy() ** 2), w.mul_(s)]",
    ],
    ids=lambda source: source[-50:],
)
def test_a_right_answer_passes(grade_function, source):
    result = grade_function(source)
    assert result.status == "passed", result.message


@pytest.mark.parametrize(
    ("source", "mistake"),
    [
        (DROPOUT.format("torch.randn_like(x) > p", SCALED), "mask-from-normal-distribution"),
        (
            DROPOUT.format("torch.tensor(np.random.randn(*x.shape) < p) / p", "x * mask"),
            "mask-from-normal-distribution",
        ),
        (DROPOUT.format(f"({UNIFORM}) / p", "x * mask"), "divides-by-p"),
        (DROPOUT.format("torch.bernoulli(torch.full_like(x, p))", SCALED), "keeps-with-p"),
        (DROPOUT.format(UNIFORM, "x * mask"), "no-rescaling"),
        (
            DROPOUT.format(UNIFORM, "x * mask").replace("x, None", "x * (1 - p), None"),
            "rescales-at-test-time",
        ),
        (DROPOUT.format(UNIFORM, "x * mask / 1 - p"), None),
        (DROPOUT.format("torch.rand(x.shape[-1]) > p", SCALED), "mask-shared"),
        (DROPOUT.format(f"torch.manual_seed(0) and {UNIFORM}", SCALED), "same-mask-every-call"),
        (DROPOUT.format("torch.nn.Dropout(p)(torch.ones_like(x))", "x * mask"), "banned-shortcut"),
        (DROPBLOCK.replace("< gamma", "< p"), "gamma-is-p"),
        (DROPBLOCK.replace("h - b + 1, w - b + 1", "h, w"), "square-cut-off"),
        (DROPBLOCK.replace("r : r + b, s : s + b", "r, s"), "dropout-for-dropblock"),
        (DROPBLOCK.replace("* mask.numel() / mask.sum()", "/ (1 - p)"), "wrong-rescaling"),
        ("def l1_penalty(w, s):\n    return s * w.sum(), s * w.sign()", "no-absolute-value"),
        ("def l2_penalty(w, s):\n    return s * (w**2).sum(), 2 * s * w", "penalty-factor-of-two"),
        ("def l2_penalty(w, s):\n    return s / 2 * (w**2).mean(), s * w", "penalty-averaged"),
    ],
    ids=lambda text: str(text)[-30:],
)
def test_a_mistake_is_named_and_never_misnamed(grade_function, source, mistake):
    result = grade_function(source)
    assert result.status != "passed"
    assert result.mistake == mistake, result.message


@pytest.mark.parametrize("returned", ["x, torch.ones_like(x)", "0 * x, 0 * x"])
@pytest.mark.parametrize("signature", ["dropout_forward(x, p, t)", "dropblock_forward(x, p, b, t)"])
def test_doing_nothing_earns_nothing(grade_function, signature, returned):
    result = grade_function(f"def {signature}:\n    return {returned}")
    assert (result.score, result.mistake) == (0, None)
