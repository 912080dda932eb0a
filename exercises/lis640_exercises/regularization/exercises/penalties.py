"""The L1 and L2 penalties."""

from collections.abc import Iterator

from lis640_grader import Case, Draw, exercise
from lis640_solutions import regularization


def _penalty_cases(draw: Draw) -> Iterator[Case]:
    yield Case("two weights", draw.signed(2), 0.7)
    yield Case("a vector", draw.signed(5), draw.number(1.2, 1.8))
    yield Case("a matrix", draw.signed(2, 3), draw.number(0.6, 0.9))
    yield Case("a square matrix", draw.signed(3, 3), draw.number(0.6, 0.9))
    yield Case("a column", draw.signed(4, 1), draw.number(1.2, 1.8))
    yield Case("convolution filters", draw.signed(2, 2, 2, 3), draw.number(0.6, 0.9))
    yield Case("negative weights only", draw.uniform(3, 2, low=-2, high=-0.1), 1.5)
    yield Case("large weights", draw.signed(2, 4, low=5, high=50), 0.3)
    yield Case("strength 1", draw.signed(3, 2), 1.0)
    yield Case("a weak penalty", draw.signed(3, 4), 0.05)
    yield Case("strength 0", draw.signed(3, 4), 0.0)


_NO_STRENGTH = "strength is left out. It scales the penalty, and so the gradient too."
_AVERAGED = "It is divided by a number of weights. The penalty is a plain sum over all of them."
_NO_GRADIENT = (
    "penalty-gradient-missing",
    "dw is all zeros, so the penalty would never move a weight. It needs its gradient too.",
)
_NOT_SUMMED = "The penalty is added to the loss, so it must be one number: sum over every weight."


@exercise(regularization.l1_penalty, gradient_of="w", returns="penalty dw")
def l1_penalty(draw: Draw) -> Iterator[Case]:
    r"""A penalty added to the loss makes the model prefer small weights. The L1 penalty is
    $\lambda \sum_i |w_i|$. It pulls on every weight equally hard, however small the weight is
    already, so it drives many of them to exactly zero.
    """
    yield from _penalty_cases(draw)


_L1, _DL1 = "strength * w.abs().sum()", "strength * w.sign()"
l1_penalty.slip(
    "no-absolute-value",
    "Positive and negative weights cancel in your penalty. L1 adds up their absolute values.",
    *({_L1: f"strength * {value}"} for value in ("w.sum()", "w.sum().abs()", "w")),
)
l1_penalty.slip(*_NO_GRADIENT, {_DL1: "0 * w"})
l1_penalty.slip("penalty-not-summed", _NOT_SUMMED, {_L1: "strength * w.abs()"})
l1_penalty.slip(
    "strength-missing",
    _NO_STRENGTH,
    {_L1: "w.abs().sum()"},
    {_DL1: "w.sign()"},
    {_L1: "w.abs().sum()", _DL1: "w.sign()"},
)
l1_penalty.slip(
    "penalty-averaged",
    _AVERAGED,
    *(
        edits
        for count in ("w.numel()", "len(w)")
        for edits in (
            {_L1: f"{_L1} / {count}"},
            {_DL1: f"{_DL1} / {count}"},
            {_L1: f"{_L1} / {count}", _DL1: f"{_DL1} / {count}"},
        )
    ),
)
l1_penalty.slip(
    "penalty-factor-of-two",
    "It is half of what it should be. The 1/2 belongs to the L2 penalty alone.",
    {_L1: f"{_L1} / 2"},
    {_L1: f"{_L1} / 2", _DL1: f"{_DL1} / 2"},
)
l1_penalty.slip(
    "l2-for-l1",
    "That is what the L2 penalty gives. L1 grows with |w|, so its slope depends only on w's sign.",
    {_DL1: "strength * w"},
    {_L1: "strength / 2 * (w * w).sum()", _DL1: "strength * w"},
)
l1_penalty.slip(
    "wrong-slope-below-zero",
    "The gradient is wrong for negative weights. There |w| falls as w rises.",
    {_DL1: "strength * (w > 0)"},
    {_DL1: "strength * torch.ones_like(w)"},
)


@exercise(regularization.l2_penalty, gradient_of="w", returns="penalty dw")
def l2_penalty(draw: Draw) -> Iterator[Case]:
    r"""The L2 penalty is $\frac{\lambda}{2} \sum_i w_i^2$; the half is there to cancel the 2 in the
    derivative. Its pull weakens as a weight nears zero, so it shrinks weights (*weight decay*)
    without switching them off.
    """
    yield from _penalty_cases(draw)


_L2, _DL2 = "strength / 2 * (w * w).sum()", ", strength * w"
l2_penalty.slip(
    "penalty-factor-of-two",
    "It is off by a factor of 2. Here the penalty has a 1/2 in front, which cancels the 2 that "
    "differentiating the square brings down.",
    {_L2: f"2 * {_L2}"},
    {_DL2: f"{_DL2} * 2"},
    {_DL2: f"{_DL2} / 2"},
    {_L2: f"2 * {_L2}", _DL2: f"{_DL2} * 2"},
)
l2_penalty.slip(
    "strength-missing",
    _NO_STRENGTH,
    {_L2: "(w * w).sum() / 2"},
    {_DL2: ", w"},
    {_L2: "(w * w).sum() / 2", _DL2: ", w"},
)
l2_penalty.slip(
    "penalty-averaged",
    _AVERAGED,
    *(
        edits
        for count in ("w.numel()", "len(w)")
        for edits in (
            {_L2: f"{_L2} / {count}"},
            {_DL2: f"{_DL2} / {count}"},
            {_L2: f"{_L2} / {count}", _DL2: f"{_DL2} / {count}"},
        )
    ),
)
l2_penalty.slip(*_NO_GRADIENT, {_DL2: ", 0 * w"})
l2_penalty.slip("penalty-not-summed", _NOT_SUMMED, {"(w * w).sum()": "(w * w)"})
l2_penalty.slip(
    "matrix-product-for-squares",
    "WᵀW is the sum of squares only for a vector. For a matrix it also multiplies different "
    "weights with each other: square each element instead.",
    *({"(w * w).sum()": form} for form in ("(w.T @ w)", "(w.T @ w).sum()", "(w @ w.T).sum()")),
)
l2_penalty.slip(
    "norm-not-squared",
    "You use the L2 norm, which ends with a square root. The penalty is the sum of squares itself.",
    {"(w * w).sum()": "w.norm()"},
)
l2_penalty.slip(
    "squares-the-sum",
    "The weights are summed and then squared, so they cancel. Square each one first.",
    {"(w * w).sum()": "w.sum() ** 2"},
)
