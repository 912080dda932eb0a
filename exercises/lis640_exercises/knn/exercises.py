"""Distances, the vote of the nearest neighbours, and the choice of k."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lis640_grader import Case, Draw, exercise
from lis640_solutions import knn

from ..extremes import FAR_ABOVE_ZERO, FINITE_START, from_finite_start


@exercise(knn.pairwise_distances, returns="distances", banned=["cdist", "sklearn"])
def pairwise_distances(draw: Draw) -> Iterator[Case]:
    r"""Nearest neighbours compares examples by their Euclidean (L2) distance:

    $$d(a, b) = \sqrt{\sum_k (a_k - b_k)^2}$$

    Loops are fine. For speed, expand the square, $\|a\|^2 - 2\,a \cdot b + \|b\|^2$, and the
    middle term of all pairs is one matrix product.
    """
    for label, tests, trains, features, scale in [
        ("one pair of points", 1, 1, 2, 1),
        ("one test point", 1, 4, 3, 1),
        ("one training point", 3, 1, 2, 1),
        ("one feature", 2, 3, 1, 1),
        ("points in a plane", 2, 3, 2, 1),
        ("as many test as training points", 3, 3, 2, 1),
        ("every size the same", 3, 3, 3, 1),
        ("more test than training points", 5, 2, 4, 1),
        ("many features", 3, 4, 20, 1),
        ("large values", 2, 4, 3, 100),
    ]:
        # Spread along every feature, so that no two points are close enough for rounding to matter.
        points = np.stack([draw.distinct(tests + trains) for _ in range(features)], axis=1)
        points = (points * scale).astype(np.float32)
        yield Case(label, points[:tests], points[tests:])


_ROOT = "squared.clamp(min=0).sqrt()"
_GAPS = "(a[:, None] - b)"
_UNCENTRED = {"x_test - centre, x_train - centre": "x_test, x_train"}
pairwise_distances.slip(
    "no-square-root",
    "These are squared distances. They rank the neighbours alike, but the Euclidean distance is "
    "the square root of the sum.",
    {_ROOT: "squared"},
)
pairwise_distances.slip(
    "manhattan-distance",
    "This adds up absolute differences, the L1 distance, which is also what a root taken before "
    "the sum gives. Square, then sum over the features, and take the root last.",
    {_ROOT: f"{_GAPS}.abs().sum(2)"},
)
pairwise_distances.slip(
    "squares-the-sum",
    "The differences are summed before they are squared, so positive and negative ones cancel. "
    "Square each feature's difference first.",
    {_ROOT: f"{_GAPS}.sum(2).abs()"},
)
pairwise_distances.slip(
    "mean-over-features",
    "The squared differences are averaged over the features. The distance adds them up.",
    {_ROOT: f"{_GAPS}.square().mean(2).sqrt()"},
)
pairwise_distances.slip(
    "wrong-cross-term",
    "The middle term is wrong. Expand (a - b)² by hand, and check that term's sign and factor.",
    {**_UNCENTRED, "- 2 * a @": "+ 2 * a @"},
    {**_UNCENTRED, "- 2 * a @": "- a @"},
)
pairwise_distances.slip(
    "norms-along-wrong-axis",
    "The test points' squared lengths are added along the wrong axis. Each test point is a row of "
    "the result, so they must form a column.",
    {**_UNCENTRED, ", keepdim=True": "", ".clamp(min=0)": ""},
    {**_UNCENTRED, ", keepdim=True": ""},
)


def _distances(draw: Draw, tests: int, trains: int) -> Any:
    return draw.distinct(tests, trains, low=0.1, high=9)


def _labels(draw: Draw, count: int, classes: Any) -> Any:
    """The classes in turn, shuffled, so that each one occurs."""
    return draw.generator.permutation(np.resize(classes, count))


def _moved(draw: Draw, classes: Any) -> Any:
    """Other labels at each seed, unless they count from 0."""
    return np.add(classes, draw.integer(0, 9) if min(classes) else 0)


_FARTHEST = "You pick the farthest points. The nearest have the smallest distances."
_INDEX = "You use the neighbour's position in the training set. Look up its label in y_train."


@exercise(knn.nearest_neighbor, returns="labels", banned=["sklearn"], edges=["large distances"])
def nearest_neighbor(draw: Draw) -> Iterator[Case]:
    """The simplest classifier remembers all the training data, and gives a new point the label of
    the closest training point. It is **non-parametric**: training costs nothing, and every
    prediction has to look at the whole training set.
    """
    for label, tests, trains, classes in [
        ("one test point", 1, 3, [4, 5, 6]),
        ("one training point", 2, 1, [3]),
        ("two classes", 4, 5, [0, 1]),
        ("three classes", 4, 6, [0, 1, 2]),
        ("as many test as training points", 5, 5, range(5)),
        ("more test than training points", 8, 3, [2, 3, 4]),
        ("labels with gaps", 4, 6, [2, 7, 11]),
        ("a class per training point", 5, 8, range(8)),
        ("ten classes", 6, 20, range(10)),
        ("many training points", 5, 60, range(4)),
    ]:
        yield Case(
            label, _distances(draw, tests, trains), _labels(draw, trains, _moved(draw, classes))
        )
    yield Case(
        "large distances", draw.distinct(6, 5, **FAR_ABOVE_ZERO), _labels(draw, 5, range(1, 6))
    )


nearest_neighbor.slip(
    *FINITE_START, *from_finite_start("distances.argmin(dim=1)", "distances.amin(dim=1) < 100")
)
nearest_neighbor.slip("farthest-neighbours", _FARTHEST, {"argmin": "argmax"})
nearest_neighbor.slip(
    "index-for-label", _INDEX, {"y_train[distances.argmin(dim=1)]": "distances.argmin(1)"}
)
nearest_neighbor.slip(
    "nearest-along-wrong-axis",
    "You search each column, which finds the nearest test point. A test point is a row.",
    {"dim=1": "dim=0"},
)


def _has_a_tied_vote(case: Any) -> bool:
    nearest = case.y_train[case.distances.argsort(axis=1)[:, : case.k]]
    return any((votes == votes.max()).sum() > 1 for votes in map(np.bincount, nearest))


def _clear_winners(draw: Draw) -> tuple[Any, Any]:
    """Votes of 2, 1, 1 and 1, so that the winner has no majority and is not always the median."""
    y_train = _moved(draw, np.repeat([1, 2, 4, 9], 2))
    # Both points of one class are near, and one of each other.
    near = [np.repeat(np.arange(4) == winner, 2) | (np.arange(8) % 2 == 0) for winner in range(4)]
    distances = np.where(draw.generator.permutation(near), 0, 9) + _distances(draw, 4, 8)
    return distances.astype(np.float32), y_train


@exercise(
    knn.knn_predict,
    returns="labels",
    banned=["sklearn"],
    traits={"a vote is tied": _has_a_tied_vote},
    edges=["a vote is tied", "large distances"],
)
def knn_predict(draw: Draw) -> Iterator[Case]:
    """One mislabelled neighbour can fool the nearest-neighbour rule. Letting the $k$ nearest points
    vote smooths the boundary between classes. Votes can tie, above all when $k$ is even, so the
    rule must say who wins: here, the smallest label.
    """
    for label, tests, trains, classes, k in [
        ("k = 1", 3, 4, [1, 2, 3], 1),
        ("one test point", 1, 5, [1, 2], 3),
        ("k = 3, two classes", 6, 7, [0, 1], 3),
        ("k = 5, two classes", 8, 12, [0, 1], 5),
        ("every training point votes", 3, 5, [4, 1], 5),
        ("labels with gaps", 6, 9, [3, 12], 3),
        ("large labels", 4, 7, [150, 1200], 3),
        ("as many test as training points", 7, 7, [1, 2], 3),
        ("k = 2, tied votes", 12, 5, [1, 2, 3, 8, 16], 2),
        ("k = 4, tied votes", 24, 9, [1, 2, 8], 4),
        ("k = 3, three-way ties", 12, 6, [1, 2, 5, 8, 9, 16], 3),
        ("ten classes, tied votes", 12, 30, range(10), 6),
    ]:
        labels = _labels(draw, trains, classes if "tie" in label else _moved(draw, classes))
        yield Case(label, _distances(draw, tests, trains), labels, k)
    yield Case("four classes, clear winners", *_clear_winners(draw), 5)
    yield Case(
        "large distances", draw.distinct(32, 7, **FAR_ABOVE_ZERO), _labels(draw, 7, [1, 2]), 3
    )


_WINNER = "votes.argmax(dim=1)"
_TIE = (
    "The vote is right unless it is tied. A tie must go to the smallest label, whichever "
    "neighbour is nearest or was counted first."
)


def _first_winner_in(voters: str) -> dict[str, str]:
    best = f"votes.gather(1, y_train[{voters}]).argmax(dim=1, keepdim=True)"
    return {_WINNER: f"y_train[{voters}].gather(1, {best})[:, 0]"}


knn_predict.slip(
    "tie-not-smallest-label",
    _TIE,
    {_WINNER: "votes.shape[1] - 1 - votes.flip(1).argmax(dim=1)"},
    *map(_first_winner_in, ["nearest", "nearest.flip(1)", "nearest.sort().values"]),
)
knn_predict.symptom("tie-not-smallest-label", _TIE, when="a vote is tied")
knn_predict.slip("farthest-neighbours", _FARTHEST, {"largest=False": "largest=True"})
knn_predict.slip("index-for-label", _INDEX, {"y_train[nearest]": "nearest"})
knn_predict.slip(
    "ignores-k",
    "Only the single nearest neighbour decides. All k nearest should vote.",
    {"topk(k,": "topk(1,"},
)
knn_predict.slip(
    "wrong-number-of-neighbours",
    "The wrong neighbours vote: one too many, or the nearest is skipped. Exactly the k nearest do.",
    {"distances.topk(k, dim=1, largest=False).indices": "distances.argsort(dim=1)[:, : k + 1]"},
    {"distances.topk(k, dim=1, largest=False).indices": "distances.argsort(dim=1)[:, 1 : k + 1]"},
)
knn_predict.slip(
    "count-for-label",
    "You return how many votes the winner got, instead of which label won.",
    {_WINNER: "votes.amax(dim=1)"},
)
knn_predict.slip(
    "no-vote",
    "You take the mean, median or an extreme of the neighbours' labels. Labels are names, not "
    "amounts: count each one's votes.",
    *({_WINNER: f"y_train[nearest].{pick}(dim=1).values"} for pick in ("median", "min", "max")),
    *(
        {_WINNER: f"y_train[nearest].double().mean(dim=1){end}"}
        for end in ("", ".round()", ".long()")
    ),
)


def _winners(distances: Any, y_train: Any, k: int) -> Any:
    voters = y_train[distances.argsort(axis=1)[:, :k]]
    return np.array([np.bincount(row).argmax() for row in voters])


_EQUALLY_GOOD = {
    "equally good candidates": [3, 5, 7],
    "equally good candidates, out of order": [7, 3, 5],
}


@exercise(
    knn.choose_k,
    returns="best_k accuracies",
    banned=["sklearn"],
    edges=[*_EQUALLY_GOOD, "every accuracy is 0"],
)
def choose_k(draw: Draw) -> Iterator[Case]:
    """$k$ is a **hyper-parameter**: training does not learn it. On the training set $k = 1$ always
    looks perfect, and choosing on the test set would spoil the test. So try each candidate on the
    validation set, and keep the best.
    """
    # The validation labels are what k = best predicts, so no other k can beat it.
    middle, inside = draw.integer(3, 22), draw.integer(4, 23)
    for label, vals, trains, classes, candidates, best in [
        ("one candidate", 3, 5, 2, [3], 1),
        ("two candidates", 6, 5, 2, [1, 3], 3),
        ("the smallest k is best", 8, 9, 3, [1, 3, 5], 1),
        ("the largest k is best", 8, 9, 2, [1, 3, 7], 7),
        ("a middle k is best", 10, 27, 3, [1, middle, 27], middle),
        ("candidates out of order", 8, 27, 3, [27, 1, inside, 2], inside),
        ("even k", 10, 12, 3, [2, 4, 6], 4),
        ("no candidate is perfect", 16, 20, 3, [1, 3, 9], 5),
    ]:
        while True:  # until one candidate is better than every other
            distances, y_train = (
                _distances(draw, vals, trains),
                _labels(draw, trains, range(classes)),
            )
            y_val = _winners(distances, y_train, best)
            right = [(_winners(distances, y_train, k) == y_val).sum() for k in candidates]
            if right.count(max(right)) == 1:
                break
        yield Case(label, distances, y_train, y_val, candidates)
    for label, candidates in _EQUALLY_GOOD.items():
        y_train = _labels(draw, 8, [0] + [1] * 7)  # the lone 0 is outvoted by any k from 3 up
        y_val = _labels(draw, draw.integer(3, 9), [0, 1, 1, 1, 1])
        yield Case(label, _distances(draw, len(y_val), 8), y_train, y_val, candidates)
    y_train, candidates = _labels(draw, 7, [0, 1]), [7, draw.integer(2, 5), 6]
    yield Case("every accuracy is 0", _distances(draw, 3, 7), y_train, np.full(3, 2), candidates)


choose_k.slip(
    "tie-not-smallest-k",
    "Of several equally good candidates the smallest must win, wherever it stands in the list.",
    *({"min(best)": pick} for pick in ("best[0]", "best[-1]", "max(best)")),
)
choose_k.slip(
    *FINITE_START,
    *({"min(best)": f"(min(best) if max(accuracies) else {k})"} for k in ("None", "0", "1", "-1")),
)
choose_k.slip(
    "position-for-k",
    "You return the best candidate's position in the list, instead of the candidate itself.",
    *({"min(best)": f"candidates.index({pick})"} for pick in ("min(best)", "best[0]")),
)
choose_k.slip(
    "picks-the-worst-k",
    "You pick the lowest accuracy. Unlike a loss, an accuracy is better when it is higher.",
    {"max(accuracies)": "min(accuracies)"},
    {"max(accuracies)": "min(accuracies)", "min(best)": "best[0]"},
)
choose_k.slip(
    "accuracy-not-a-fraction",
    "Each accuracy must be a fraction of the validation points, from 0 to 1.",
    *({" / len(right)": scale} for scale in ("", " / len(right) * 100", " / len(y_train)")),
)
choose_k.slip(
    "accuracies-reordered",
    "The accuracies are in order of k. They must follow the order of the candidates as given.",
    {"    accuracies = []": "    accuracies, candidates = [], sorted(candidates)"},
)
