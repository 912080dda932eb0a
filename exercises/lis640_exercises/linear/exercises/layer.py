"""The linear layer and the linear classifier."""

from collections.abc import Iterator

import numpy as np

from lis640_grader import Case, Draw, exercise
from lis640_solutions import linear

from ...extremes import FAR_BELOW_ZERO, FINITE_START, from_finite_start
from .common import (
    AVERAGED,
    AVERAGED_FORMS,
    BIAS_FORMS,
    BIAS_GRADIENT,
    NO_BIAS,
    SIZES,
    B,
    W,
    X,
)


@exercise(linear.linear_forward, returns="out", banned=["linear"])
def linear_forward(draw: Draw) -> Iterator[Case]:
    r"""A **linear layer** gives each output a weighted sum of the inputs, plus a bias. With one
    sample in each row of $X$, a single matrix product serves the whole batch:

    $$\underset{N \times M}{\text{out}} = \underset{N \times D}{X}\;\underset{D \times M}{W} + b$$
    """
    yield Case("small whole numbers", X, W, B)
    for label, (n, d, _, m) in SIZES.items():
        yield Case(label, draw.signed(n, d), draw.signed(d, m), draw.signed(m))


linear_forward.slip(*NO_BIAS, {"return x @ w + b": "return x @ w"})
linear_forward.slip(
    "bias-subtracted", "The bias is subtracted. It should be added.", {"w + b\n": "w - b\n"}
)
linear_forward.slip(
    "weights-transposed",
    "The weights are used as if they were (M, D), the way torch.nn.Linear stores them. Here they "
    "are (D, M) already.",
    {"return x @ w": "return x @ w.T"},
)
linear_forward.slip(
    "product-order",
    "The matrices are multiplied in the wrong order. Samples are the rows of x, so x comes first.",
    {"return x @ w": "return w @ x"},
    {"return x @ w": "return w.T @ x"},
)
linear_forward.slip(
    "elementwise-product",
    "* multiplies element by element. A linear layer needs the matrix product.",
    {"return x @ w": "return x * w"},
)
linear_forward.slip(
    "bias-axis",
    "The bias is added down the columns, one value per sample. It has one value per output.",
    {"w + b\n": "w + b[:, None]\n"},
)


@exercise(
    linear.linear_backward,
    backward_of=linear.linear_forward,
    gradient_of="x w b",
    returns="dx dw db",
)
def linear_backward(draw: Draw) -> Iterator[Case]:
    r"""Since $\text{out}_{nm} = \sum_d x_{nd}\,w_{dm} + b_m$, the chain rule gives, with $g$ for
    `grad_out`,

    $$dx_{nd} = \sum_m g_{nm}\,w_{dm} \qquad dw_{dm} = \sum_n x_{nd}\,g_{nm} \qquad
    db_m = \sum_n g_{nm}$$

    The first two are matrix products. Each gradient has its variable's shape, and that tells you
    what to transpose.
    """
    yield from linear_forward.cases(draw)


linear_backward.slip(
    *AVERAGED, *AVERAGED_FORMS, {"dx = grad_out": "grad_out = grad_out / len(x); dx = grad_out"}
)
linear_backward.slip(*BIAS_GRADIENT, *BIAS_FORMS)
linear_backward.slip(
    "transpose-missing",
    "A matrix product lacks a transpose, so it runs only when the sizes happen to be equal. Write "
    "down the shapes: the inner sizes must match, and the outer ones are the gradient's.",
    {"@ w.T": "@ w"},
    {"x.T @": "x @"},
)
linear_backward.slip(
    "reshape-for-transpose",
    "A matrix is reshaped where it should be transposed. Reshaping keeps the order of the values; "
    "only transposing turns rows into columns.",
    {"w.T": "w.reshape(w.T.shape)"},
    {"x.T": "x.reshape(x.T.shape)"},
)


@exercise(linear.linear_predict, returns="classes", edges=["large negative scores"])
def linear_predict(draw: Draw) -> Iterator[Case]:
    r"""A **linear classifier** gives each class a score, and predicts the class that scores
    highest: $\hat y = \arg\max_m\,(xW + b)_m$.

    The boundary between two classes is flat, so it can only separate data that a straight line
    (or a plane) separates.
    """
    yield Case("small whole numbers", np.array([[1.0, 0.0], [-2.0, 1.0]]), W, B)
    for label, (n, d, _, m) in SIZES.items():
        while m > 1:
            x, w, b = draw.signed(n, d), draw.signed(d, m), draw.signed(m)
            if _are_apart(x @ w + b) and (x @ w + b).argmax(axis=1).any():
                yield Case(label, x, w, b)
                break
    x, w = draw.signed(6, 2, high=1), draw.signed(2, 4, high=0.3)
    yield Case("the bias decides", x, w, _best_inside(draw, 4, low=-8, high=8))
    yield Case("only negative scores", x, w, _best_inside(draw, 4, low=-20, high=-4))
    b = _best_inside(draw, 6, **FAR_BELOW_ZERO)
    yield Case("large negative scores", x[:2], draw.signed(2, 6), b)


def _best_inside(draw: Draw, classes: int, low: float, high: float) -> np.ndarray:
    """The best class is neither the first nor the last, where a search that finds nothing ends."""
    biases = np.sort(draw.distinct(classes, low=low, high=high))
    return np.roll(biases, draw.integer(2, classes - 1))


def _are_apart(values: np.ndarray) -> bool:
    """Whether no two in a row are near enough for rounding to change their order."""
    return bool(np.diff(np.sort(values)).min() > 0.02)


linear_predict.slip(*NO_BIAS, {"(x, w, b).argmax": "(x, w, 0).argmax"})
_SCORES = "linear_forward(x, w, b)"
linear_predict.slip(
    *FINITE_START, *from_finite_start(f"{_SCORES}.argmax(dim=1)", f"{_SCORES}.amax(dim=1) > -100")
)
linear_predict.slip(
    "negative-scores-lost",
    "It goes wrong where all of a sample's scores are negative, as after a ReLU, or in a search "
    "that starts from 0. The highest score wins, whatever its sign.",
    {f"{_SCORES}.argmax": f"{_SCORES}.relu().argmax"},
)
linear_predict.slip(
    "lowest-score",
    "You pick the class with the lowest score. Higher is better.",
    {"argmax": "argmin"},
)
linear_predict.slip(
    "argmax-axis",
    "The best score is sought along the wrong axis. Each sample is a row, and needs the best of "
    "its own scores.",
    {"dim=1": "dim=0"},
    {"dim=1": ""},
)
linear_predict.slip(
    "score-for-index",
    "You return the highest score. The prediction is its position: the class.",
    {"argmax": "amax"},
    {"argmax": "max"},
)


@exercise(linear.pick_best_weights, returns="index", edges=["every loss is above 100"])
def pick_best_weights(draw: Draw) -> Iterator[Case]:
    r"""A **loss** turns "which weights are better?" into a comparison of two numbers. Score the
    samples with each candidate $W_k$, take the mean cross-entropy

    $$L_k = -\frac{1}{N} \sum_i \log \text{softmax}(x_i W_k)_{y_i}$$

    and keep the candidate whose loss is lowest. Training is a faster way to run this search.
    """
    right = np.eye(2)
    yield Case("wrong against right", np.eye(2), np.arange(2), np.stack([1 - right, right]))
    sureness = np.roll(np.arange(1, 7) / 2, draw.choice([0, 2, 3, 4, 5]))
    yield Case("equal accuracy", np.eye(2), np.arange(2), sureness[:, None, None] * right)
    yield Case("the first is best", np.eye(2), np.arange(2), np.stack([right, -right]))
    for label, (n, d, k, m) in SIZES.items():
        while m > 1:
            x, y = draw.signed(n, d, high=1), draw.integers(n, high=m - 1)
            candidates = draw.signed(k + 2, d, m)
            weights = np.exp(x @ candidates)
            losses = -np.log(weights[:, range(n), y] / weights.sum(axis=2)).mean(axis=1)
            if _are_apart(losses) and losses.argmin() > 0:
                yield Case(label, x, y, candidates)
                break
    # All candidates are hopeless on 60 samples, alike and just within float32's reach, so code that
    # guards its logarithm still ranks them rightly, by the last sample.
    margins = np.roll(np.linspace(-3, 2, 6), draw.integer(2, 5))
    candidates = np.array([[[-51.125, 51.125], [margin, 0]] for margin in margins])
    yield Case("every loss is above 100", right[[0] * 60 + [1]], np.zeros(61, int), candidates)


pick_best_weights.slip(
    "highest-loss",
    "You pick the highest loss. A loss measures error: lower is better.",
    {"argmin": "argmax"},
)
pick_best_weights.slip(
    *FINITE_START, *from_finite_start("torch.stack(losses).argmin()", "min(losses) < 100")
)
pick_best_weights.slip(
    "loss-for-index",
    "You return the best loss or the best weights. Return the candidate's position.",
    {"int(torch.stack(losses).argmin())": "min(losses)"},
    {"int(torch.stack(losses).argmin())": "candidates[torch.stack(losses).argmin()]"},
)
pick_best_weights.slip(
    "accuracy-for-loss",
    "You compare accuracies. Two candidates can be right equally often and still differ in loss, "
    "which also measures how sure they are.",
    {"cross_entropy_loss(x @ w, y)[0]": "((x @ w).argmax(dim=1) != y).sum()"},
)
