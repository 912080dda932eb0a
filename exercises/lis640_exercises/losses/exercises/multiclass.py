"""Softmax, cross-entropy and the multi-class SVM loss."""

from collections.abc import Iterator

import numpy as np

from lis640_grader import Case, Draw, Exercise, exercise
from lis640_solutions import losses

from .common import LOG_BASE, MINUS_MISSING, averaging_slips

SHAPES = {
    "one sample": (1, 4),
    "two classes": (3, 2),
    "more classes than samples": (2, 5),
    "more samples than classes": (5, 3),
    "as many samples as classes": (3, 3),
}
SHIFTS = {
    "one sample near 1000": [1],
    "all scores near 1000": [1, 1, 1],
    "all scores near -1000": [-1, -1],
    "one row near 1000, one near -1000": [1, -1],
    "one row near 1000, the others near 0": [0, 1, 0],
    "one row near -1000, the others near 0": [0, 0, -1, 0],
}
LARGE, UNEVEN = "the scores are far from zero", "the rows are shifted by different amounts"
TRAITS = {
    LARGE: lambda case: np.abs(case.scores).max() > 500,
    UNEVEN: lambda case: np.ptp(case.scores) > 500,
    "there is more than one sample": lambda case: len(case.scores) > 1,
}
NOT_STABILISED = (
    "not-stabilised",
    "exp overflows for large scores, and gives 0 for very negative ones. Softmax does not change "
    "when a whole row is shifted, so first shift each row until its largest score is 0.",
)
GLOBAL_MAXIMUM = (
    "global-maximum",
    "All rows are shifted by one amount, such as the maximum of the whole matrix. A row far below "
    "it then turns into 0 / 0. Each row needs its own maximum.",
)


def _labels(draw: Draw, samples: int, classes: int) -> np.ndarray:
    return (draw.generator.permutation(samples) + draw.integer(0, classes - 1)) % classes


def _scores(draw: Draw, samples: int, classes: int, spread: float) -> np.ndarray:
    return np.stack([draw.distinct(classes, low=-spread, high=spread) for _ in range(samples)])


def _softmax_cases(draw: Draw) -> Iterator[Case]:
    yield Case("two equal scores", np.zeros((1, 2)), np.array([1]))
    for label, shape in SHAPES.items():
        yield Case(label, _scores(draw, *shape, spread=2), _labels(draw, *shape))
    yield Case("every sample in one class", _scores(draw, 3, 4, spread=2), np.full(3, 3))
    scores = _scores(draw, 2, 3, spread=3)
    yield Case("every prediction right", scores, scores.argmax(axis=1))
    yield Case("every prediction wrong", scores, scores.argmin(axis=1))
    yield Case("a hopeless class", _scores(draw, 2, 3, spread=1) - [0, 25, 0], np.array([2, 0]))
    for label, shifts in SHIFTS.items():
        # Near 1000, float32 keeps four decimals: enough only if no class is nearly certain.
        scores = _scores(draw, len(shifts), 3, spread=1) + 999 * np.array(shifts)[:, None]
        yield Case(label, scores.astype(np.float32), _labels(draw, len(shifts), 3))


def _softmax_slips(softmax: Exercise) -> None:
    softmax.symptom(*NOT_STABILISED, when=LARGE)
    softmax.symptom(*GLOBAL_MAXIMUM, when=UNEVEN)
    softmax.slip(
        "softmax-axis",
        "The sum or the maximum runs over the wrong axis. Each row is one sample, and its own "
        "probabilities must add up to 1.",
        {"dim=1": "dim=0"},
        {".sum(dim=1": ".sum(dim=0"},
        {".amax(dim=1": ".amax(dim=0"},
        {".sum(dim=1, keepdim=True)": ".sum()"},
    )
    softmax.slip(
        "missing-keepdim",
        "A row's sum or maximum has shape (N,), which broadcasting lines up with the columns. Keep "
        "it as a column, of shape (N, 1), so that each row meets its own.",
        {", keepdim=True": ""},
        {".sum(dim=1, keepdim=True)": ".sum(dim=1)"},
        {".amax(dim=1, keepdim=True)": ".amax(dim=1)"},
    )


@exercise(
    losses.softmax_forward,
    returns="p",
    banned=["softmax", "log_softmax"],
    traits=TRAITS,
    edges=[LARGE],
)
def softmax_forward(draw: Draw) -> Iterator[Case]:
    r"""**Softmax** turns a row of scores into probabilities that add up to 1:

    $$p_j = \frac{e^{s_j}}{\sum_k e^{s_k}}$$

    A computer cannot hold $e^{1000}$. Luckily, adding one number to all the scores of a row
    cancels out of the fraction, so you may move each row to wherever is safe.
    """
    for case in _softmax_cases(draw):
        if case.label != "every prediction wrong":
            yield Case(case.label.replace("every prediction right", "a wide spread"), case.args[0])


_ROW_MAXIMUM = "scores.amax(dim=1, keepdim=True)"
_softmax_slips(softmax_forward)
softmax_forward.slip(*NOT_STABILISED, {_ROW_MAXIMUM: "0"})
softmax_forward.slip(*GLOBAL_MAXIMUM, {_ROW_MAXIMUM: "scores.max()"})


@exercise(
    losses.cross_entropy_loss,
    gradient_of="scores",
    returns="loss dscores",
    banned=["cross_entropy", "cross_entropy_loss"],
    traits=TRAITS,
    edges=[LARGE],
)
def cross_entropy_loss(draw: Draw) -> Iterator[Case]:
    r"""**Cross-entropy** is small when softmax gives the right class $y_i$ a high probability:

    $$L = -\frac{1}{N} \sum_i \log p_{i, y_i} \qquad
    \frac{\partial L}{\partial s_{ij}} = \frac{p_{ij} - [\,j = y_i\,]}{N}$$

    Here $[\,j = y_i\,]$ is 1 for the right class and 0 for the others. Mind that $e^s$ overflows
    for large scores, and that shifting a whole row changes nothing.
    """
    yield from _softmax_cases(draw)


def _unsafe_forms(shift: str) -> Iterator[dict[str, str]]:
    """The shift spoils the loss, the gradient or both, by way of probabilities or of logarithms."""
    p = f"((e := (scores - {shift}).exp()) / e.sum(dim=1, keepdim=True))"
    loss, gradient = {"-log_p.gather": f"-{p}.log().gather"}, {"log_p.exp()": p}
    yield from (loss, gradient, loss | gradient, {_ROW_MAXIMUM: shift})


_softmax_slips(cross_entropy_loss)
averaging_slips(cross_entropy_loss, " / len(scores)")
cross_entropy_loss.slip(*NOT_STABILISED, *_unsafe_forms("0"))
cross_entropy_loss.slip(*GLOBAL_MAXIMUM, *_unsafe_forms("scores.max()"))
cross_entropy_loss.slip(*MINUS_MISSING, {"-log_p.gather": "log_p.gather"})
cross_entropy_loss.slip(
    *LOG_BASE, *({"-log_p.gather": f"-log_p.exp().log{base}().gather"} for base in (2, 10))
)
cross_entropy_loss.slip(
    "logarithm-missing",
    "The loss averages the probabilities themselves. It should average their logarithms.",
    {"-log_p.gather": "-log_p.exp().gather"},
    {"-log_p.gather": "log_p.exp().gather"},
)
cross_entropy_loss.slip(
    "right-class-not-subtracted",
    "The gradient treats the right class like the others. Raising its score lowers the loss, so "
    "its entry, and only its entry, has an extra term.",
    {" - right)": ")"},
    {" - right)": " - 1)"},
)
cross_entropy_loss.slip(
    "averaged-over-classes",
    "You divide by the number of classes, or by the number of scores. The mean is over the N "
    "samples only.",
    {".mean()": ".sum() / scores.numel()"},
    {"len(scores)": "scores.numel()"},
    {".mean()": ".sum() / scores.numel()", "len(scores)": "scores.numel()"},
    {".mean()": ".sum() / scores.shape[1]", "len(scores)": "scores.shape[1]"},
)
_COLUMNS = {"log_p.gather(1, y.long()[:, None])": "log_p[:, y]"}
_ALL_ROWS = {"_one_hot(y, like=scores)": "torch.zeros_like(scores).index_fill(1, y, 1)"}
cross_entropy_loss.slip(
    "labels-index-columns",
    "Indexing with a colon and y takes every label's column from every row. Each row needs only "
    "its own label: pair the row numbers with y.",
    _COLUMNS,
    _ALL_ROWS,
    _COLUMNS | _ALL_ROWS,
)


@exercise(
    losses.svm_loss,
    gradient_of="scores",
    returns="loss dscores",
    banned=["multi_margin_loss"],
    edges=["scores in the hundreds"],
)
def svm_loss(draw: Draw) -> Iterator[Case]:
    r"""The **multi-class SVM loss** wants the right class to beat each other class by a margin
    $\Delta$, and charges for every shortfall:

    $$L = \frac{1}{N} \sum_i \sum_{j \ne y_i} \max(0,\; s_{ij} - s_{i y_i} + \Delta)$$

    Each term above zero has the slope $+1$ in the wrong class's score, and $-1$ in the right
    class's. Once every margin is met, the loss is 0 and learning stops.
    """

    def case(label: str, shortfalls: np.ndarray, *margin: float) -> Case:
        """Builds the scores from their shortfalls, which keeps them off the hinge."""
        samples, classes = shortfalls.shape
        y = _labels(draw, samples, classes)
        scores = shortfalls - (margin[0] if margin else 1)
        scores[range(samples), y] = 0
        return Case(label, (scores + draw.signed(samples, 1)).astype(np.float32), y, *margin)

    yield Case("small whole numbers", np.array([[3.0, 5.0, -1.0, 4.0]]), np.array([0]))
    for number, (label, shape) in enumerate(SHAPES.items()):
        scores, margin = draw.signed(*shape), draw.number(1.5, 3)
        yield case(label, scores, margin) if number % 2 else case(label, scores)
    yield case("every margin met", draw.uniform(2, 3, low=-2, high=-0.2))
    yield case("no margin met", draw.uniform(2, 4, low=1.2, high=3))
    yield case("right, but by less than the margin", draw.uniform(3, 4, low=0.2, high=0.8))
    yield case("a small margin", draw.signed(4, 3, high=0.5), draw.number(0.2, 0.5))
    yield case("a large margin", draw.signed(1, 5, high=4), 5.0)
    yield case("large scores", draw.signed(2, 4, low=5, high=30), 2.0)
    yield case("scores in the hundreds", draw.signed(1, 5, low=150, high=300))


averaging_slips(svm_loss, " / len(scores)")
svm_loss.slip(
    "right-class-counted",
    "The right class is compared with itself, and always falls short by the margin. Sum over the "
    "wrong classes only.",
    {" * (1 - right)": ""},
    {"right * active.sum(dim=1, keepdim=True)": "right * (active.sum(dim=1, keepdim=True) + 1)"},
    {" * (1 - right)": "", "dscores = active": "dscores = active * (1 - right)"},
)
svm_loss.slip(
    "margin-ignored",
    "The margin is a fixed number, or is left out. Use the argument margin.",
    {"right_score + margin)": "right_score + 1)"},
    {"right_score + margin)": "right_score)"},
)
svm_loss.slip(
    "margin-subtracted",
    "The margin is subtracted, which forgives a wrong class for winning. It should make the right "
    "class's job harder.",
    {"right_score + margin)": "right_score - margin)"},
)
svm_loss.slip(
    "difference-reversed",
    "The two scores are subtracted the wrong way round. The loss should grow with a wrong class's "
    "score.",
    {"scores - right_score": "right_score - scores"},
    {"scores - right_score": "right_score - scores", "dscores / ": "-dscores / "},
)
svm_loss.slip(
    "hinge-missing",
    "Margins that are met lower the loss. Each term stops at 0.",
    {".clamp(min=0)": ""},
)
svm_loss.slip(
    "right-class-gradient",
    "The wrong classes' gradients are fine, but the right class's is not. Its score appears once "
    "in every term that is above zero, so their number matters.",
    {"right * active.sum(": "right * active.amax("},
    {"right * active.sum(dim=1, keepdim=True)": "right"},
    {"right * active.sum(dim=1, keepdim=True)": "0"},
    {"right * active.sum(dim=1, keepdim=True)": "right * (scores.shape[1] - 1)"},
    {"active - right": "active + right"},
)
svm_loss.slip(
    "averaged-over-classes",
    "You divide by the number of classes too. Sum over the wrong classes, and take the mean over "
    "the samples only.",
    {"violation.sum(dim=1)": "violation"},
    {"violation.sum(dim=1)": "violation", "len(scores)": "scores.numel()"},
)
