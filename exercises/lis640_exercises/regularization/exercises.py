"""Weight penalties, dropout and DropBlock."""

from collections.abc import Iterator

from lis640_grader import Case, Draw, exercise
from lis640_solutions import regularization

from .measures import SHARE, call_dropblock, call_dropout, measure_dropblock, measure_dropout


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
    "Positive and negative weights cancel in your penalty. L1 adds up each weight's absolute value.",
    *({_L1: f"strength * {value}"} for value in ("w.sum()", "w.sum().abs()", "w")),
)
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


# Two shares of 6000 draws each differ with a standard deviation of at most sqrt(2 * 0.25 / 6000)
# = 0.0091. The margin is 6 of those: a right answer misses it with probability 2e-9 per case.
@exercise(
    regularization.dropout_forward,
    banned=["dropout", "native_dropout"],
    driver=call_dropout,
    measure=measure_dropout,
    margins={SHARE: 0.055},
)
def dropout_forward(draw: Draw) -> Iterator[Case]:
    r"""Dropout sets each activation to zero with probability $p$ while training, so that no neuron
    can rely on another. *Inverted* dropout divides the survivors by $1 - p$:

    $$E[\text{out}] = p \cdot 0 + (1 - p) \cdot \frac{x}{1 - p} = x$$

    The next layer then sees the same average in both modes, and test time needs no change.
    """
    yield Case("a small batch", draw.signed(10, 20), 0.2, True)
    yield Case("a square batch", draw.signed(30, 30), 0.8, True)
    yield Case("most are dropped", draw.signed(40, 25), 0.8, True)
    yield Case("few are dropped", draw.signed(25, 40), 0.1, True)
    yield Case("a vector", draw.signed(200), 0.5, True)
    yield Case("one example", draw.signed(1, 200), 0.5, True)
    yield Case("feature maps", draw.signed(4, 5, 6, 10), 0.2, True)
    yield Case("test time", draw.signed(3, 4), 0.2, False)
    yield Case("test time, most would be dropped", draw.signed(4, 6), 0.8, False)
    yield Case("test time, feature maps", draw.signed(2, 2, 3, 3), 0.5, False)


_MASK, _OUT = "torch.rand(x.shape, device=x.device) >= p", "x * mask / (1 - p)"
_AT_TEST_TIME = "return x, torch.ones_like"
_ALWAYS_ON = (
    "Elements are dropped at test time too. When training is False, x must come back as it is."
)
_MASK_INVERTED = "out is right, but mask marks what was dropped. It must mark what was kept."
dropout_forward.slip(
    "mask-from-normal-distribution",
    "The share dropped fits a mask drawn from a normal distribution (randn). Only a uniform number "
    "from 0 to 1 falls below p with probability p.",
    *({_MASK: f"torch.randn(x.shape) {test}"} for test in ("> p", "< p", "< 1 - p", "> 1 - p")),
)
dropout_forward.slip(
    "keeps-with-p",
    "You keep each element with probability p. Here p is the probability of being dropped, and "
    "1 - p the share that survives.",
    {">= p": "< p"},
    {">= p": "< p", _OUT: "x * mask / p"},
)
dropout_forward.slip(
    "divides-by-p",
    "The survivors are divided by p, the share that is dropped. To keep the expected value, "
    "divide by the share that survives.",
    {_OUT: "x * mask / p"},
)
dropout_forward.slip(
    "no-rescaling",
    "The survivors are not scaled up, so the next layer sees smaller values in training than at "
    "test time. Inverted dropout makes up for the dropped share while training.",
    {_OUT: "x * mask"},
)
dropout_forward.slip(
    "rescales-at-test-time",
    "The output is scaled at test time. Inverted dropout does all of its scaling in training, and "
    "at test time passes x on unchanged.",
    {_AT_TEST_TIME: "return x * (1 - p), torch.ones_like", _OUT: "x * mask"},
    *(
        {_AT_TEST_TIME: f"return x {by}, torch.ones_like"}
        for by in ("* (1 - p)", "/ (1 - p)", "* p")
    ),
)
dropout_forward.slip(
    "multiplies-by-keep-probability",
    "The survivors are multiplied by 1 - p, which shrinks them further. They must grow, to make up "
    "for the ones dropped.",
    {_OUT: "x * mask * (1 - p)"},
)
dropout_forward.slip(
    "rescales-twice",
    "The survivors are scaled twice. If the mask already holds the factor, out needs no other.",
    {_OUT: f"{_OUT} / (1 - p)"},
)
dropout_forward.slip(
    "drops-at-test-time",
    _ALWAYS_ON,
    {"if not training": "if False"},
)
dropout_forward.slip(
    "mask-shared",
    "Whole rows, columns or channels share one draw. Every element needs its own, so the random "
    "numbers must have the full shape of x.",
    *(
        {_MASK: f"(torch.rand({shape}) >= p).expand_as(x)"}
        for shape in (
            "x.shape[1:]",
            "x.shape[-1]",
            "*x.shape[:-1], 1",
            "x.shape[:2] + (1,) * (x.ndim - 2)",
        )
    ),
)
dropout_forward.slip(
    "same-mask-every-call",
    "Every call drops the same elements. Draw a new mask each time, and do not set a seed inside "
    "the function.",
    {"device=x.device": "generator=torch.Generator().manual_seed(0)"},
)
dropout_forward.slip("mask-inverted", _MASK_INVERTED, {"(1 - p), mask": "(1 - p), ~mask"})


# A square covers b^2 <= 16 elements and p <= 0.4, with b^2 * p <= 4.8, so two shares of 36,000
# elements each differ with a standard deviation of at most sqrt(2 * 4.8 / 36000) = 0.0163. The
# margin is 6.1 of those: a right answer misses it with probability 1e-9 per case.
@exercise(
    regularization.dropblock_forward,
    banned=["torchvision"],
    driver=call_dropblock,
    measure=measure_dropblock,
    margins={SHARE: 0.1},
)
def dropblock_forward(draw: Draw) -> Iterator[Case]:
    r"""Neighbouring values of a feature map say nearly the same thing, so dropping single ones hides
    little. DropBlock drops whole $b \times b$ squares. One square takes $b^2$ values with it, and
    fits at only some places, so each is chosen with a probability smaller than $p$:

    $$\gamma = \frac{p}{b^2} \cdot \frac{HW}{(H - b + 1)(W - b + 1)}$$
    """
    yield Case("3 x 3 squares", draw.signed(2, 3, 8, 8), 0.3, 3, True)
    yield Case("2 x 2 squares", draw.signed(3, 3, 7, 7), 0.2, 2, True)
    yield Case("a wide map", draw.signed(2, 4, 5, 10), 0.3, 3, True)
    yield Case("one image", draw.signed(1, 6, 9, 7), 0.3, 3, True)
    yield Case("a square as large as the map", draw.signed(2, 4, 3, 3), 0.3, 3, True)
    yield Case("squares of one element", draw.signed(10, 10, 6, 5), 0.3, 1, True)
    yield Case("large squares, many maps", draw.signed(6, 6, 5, 5), 0.3, 4, True)
    yield Case("oblong maps, many of them", draw.signed(14, 9, 4, 6), 0.4, 3, True)
    yield Case("test time", draw.signed(1, 2, 4, 4), 0.3, 2, False)
    yield Case("test time, oblong maps", draw.signed(2, 2, 3, 5), 0.5, 3, False)


_GAMMA = "p * height * width / (block_size**2 * rows * columns)"
_SCALE = " * (mask.numel() / mask.sum().clamp(min=1))"
_SQUARES = "F.max_pool2d(padded, block_size, stride=1) == 0"
dropblock_forward.slip(
    "dropout-for-dropblock",
    "Single elements are dropped, as in plain dropout. DropBlock drops the whole square that "
    "belongs to each chosen place.",
    {_SQUARES: "torch.rand(x.shape) >= p"},
)
dropblock_forward.slip(
    "square-cut-off",
    "Some dropped patches are not whole squares of the given size, as when a square hangs over "
    "the edge. Choose only among the places where it fits.",
    {"channels, rows, columns, device": "channels, height, width, device", "1] * 4": "1, 0] * 2"},
)
dropblock_forward.slip("drops-at-test-time", _ALWAYS_ON, {"if not training": "if False"})
dropblock_forward.slip(
    "gamma-is-p",
    "Far too much is dropped: each square is chosen with probability p. A square takes many "
    "elements with it, which is why gamma is smaller.",
    {_GAMMA: "p"},
)
dropblock_forward.slip(
    "gamma-ignores-edges",
    "Too little is dropped. A square fits at fewer places than the map has elements, and gamma "
    "must make up for that.",
    {_GAMMA: "p / block_size**2"},
)
dropblock_forward.slip(
    "wrong-rescaling",
    "The survivors are not scaled as the docstring says. The factor comes from how many elements "
    "of the whole batch this call really kept.",
    {_SCALE: ""},
)
dropblock_forward.slip(
    "mask-shared",
    "Images or channels share one mask. Each channel of each image draws its own squares.",
    {"rand(n, channels,": "rand(n, 1,", "== 0\n": "== 0\n    mask = mask.expand_as(x)\n"},
    {"rand(n, channels,": "rand(1, channels,", "== 0\n": "== 0\n    mask = mask.expand_as(x)\n"},
    {"rand(n, channels,": "rand(1, 1,", "== 0\n": "== 0\n    mask = mask.expand_as(x)\n"},
)
dropblock_forward.slip(
    "last-place-never-chosen",
    "The last row or column is never dropped. Count the places where a square fits: both ends do.",
    {"    # Max-pooling": "    corners[..., max(rows - 1, 1) :, :] = False\n    #"},
)
dropblock_forward.slip("mask-inverted", _MASK_INVERTED, {"min=1)), mask": "min=1)), ~mask"})
