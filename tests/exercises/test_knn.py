"""Answers written as students write them, graded in a real worker."""

import pytest

DISTANCES = "def pairwise_distances(a, b):\n    return {}"
EXPANDED = "(a**2).sum(1)[:, None] + (b**2).sum(1) - 2 * a @ b.T"
VOTE = """
from collections import Counter

def knn_predict(distances, y_train, k):
    out = torch.zeros(len(distances))
    for i, row in enumerate(distances):
        votes = y_train[torch.argsort(row)[:k]].tolist()
        out[i] = {}
    return out
"""
CHOOSE = f"""{VOTE.format("np.bincount(votes).argmax()")}
def choose_k(distances, y_train, y_val, ks):
    scores = [(knn_predict(distances, y_train, k) == y_val).float().mean() for k in ks]
    return {{}}, scores
"""


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("pairwise_distances", DISTANCES.format(f"({EXPANDED}).sqrt()")),
        (
            "pairwise_distances",
            f"{DISTANCES.format(f'({EXPANDED}) ** 0.5')}".replace(
                ":\n", ":\n    a, b = a.float(), b.float()\n"
            ),
        ),
        ("pairwise_distances", DISTANCES.format("[[torch.norm(p - q) for q in b] for p in a]")),
        ("knn_predict", VOTE.format("max(sorted(votes), key=votes.count)")),
        ("knn_predict", VOTE.format("torch.tensor(votes).mode().values")),
        ("choose_k", CHOOSE.format("min(zip(ks, scores), key=lambda p: (-p[1], p[0]))[0]")),
    ],
    ids=lambda text: text[-30:],
)
def test_a_right_answer_passes(grade, name, source):
    result = grade(source, name)
    assert result.status == "passed", result.message


@pytest.mark.parametrize(
    ("name", "source", "mistake"),
    [
        ("pairwise_distances", DISTANCES.format(EXPANDED), "no-square-root"),
        ("pairwise_distances", DISTANCES.format("torch.cdist(a, b)"), "banned-shortcut"),
        (
            "knn_predict",
            VOTE.format("Counter(votes).most_common(1)[0][0]"),
            "tie-not-smallest-label",
        ),
        ("knn_predict", VOTE.format("max(set(votes), key=votes.count)"), "tie-not-smallest-label"),
        (
            "knn_predict",
            VOTE.format("max((votes.count(v), v) for v in votes)[1]"),
            "tie-not-smallest-label",
        ),
        ("knn_predict", VOTE.format("votes[0]"), "ignores-k"),
        ("knn_predict", VOTE.format("min(votes)"), "no-vote"),
        ("knn_predict", VOTE.format("torch.tensor(votes).median()"), "no-vote"),
        ("choose_k", CHOOSE.format("ks[np.argmax(scores)]"), "tie-not-smallest-k"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_is_named(grade, name, source, mistake):
    result = grade(source, name)
    assert result.mistake == mistake, result.message
