"""Answers written as students write them, graded in a real worker."""

import pytest

SPLIT = """
def split_indices(n, train_fraction=0.7, val_fraction=0.15):
    import random
    order = list(range(n))
    {}
    a, b = round(n * train_fraction), round(n * val_fraction)
    return {}
"""
PARTS = "order[:a], order[a : a + b], order[a + b :]"
STATISTICS = "def channel_statistics(x):\n    c = range(x.shape[1])\n    return {}"
NORMALIZE = """
def normalize_images(x, mean, std):
    m, s = mean.view(1, -1, 1, 1), std.view(1, -1, 1, 1)
    return {}
"""
ACCURACY = "def classification_accuracy(scores, y):\n    return {}"


@pytest.mark.parametrize(
    "source",
    [
        SPLIT.format("random.shuffle(order)", PARTS),
        SPLIT.format("order = np.random.default_rng(42).permutation(n)", PARTS),
        SPLIT.format("random.shuffle(order)", f"[torch.tensor(sorted(p)) for p in ({PARTS})]"),
        STATISTICS.format("[x[:, i].mean() for i in c], [x[:, i].std().item() for i in c]"),
        STATISTICS.format("x.numpy().mean((0, 2, 3)), x.float().numpy().std((0, 2, 3))"),
        NORMALIZE.format("x.sub_(m).div_(s + 1e-8)"),
        ACCURACY.format("(scores.max(1)[1] == y).float().mean()"),
    ],
    ids=lambda source: source[-40:],
)
def test_a_right_answer_passes(grade_function, source):
    result = grade_function(source)
    assert result.status == "passed", result.message


@pytest.mark.parametrize(
    ("source", "mistake"),
    [
        (SPLIT.format("random.shuffle(order[:])", PARTS), "not-shuffled"),
        (SPLIT.format("order = np.random.choice(n, n)", PARTS), "drawn-with-replacement"),
        (SPLIT.format("random.shuffle(order)", "order[:a], order[a:b], order[b:]"), "size-for-end"),
        (STATISTICS.format("x.mean((0, 2, 3)), x.var((0, 2, 3))"), "variance-for-std"),
        (STATISTICS.format("x.mean((0, 2, 3)), x.flatten(2).std(2).mean(0)"), "mean-of-image-stds"),
        (NORMALIZE.format("(x - mean) / std"), "statistics-along-width"),
        (NORMALIZE.format("(x - m) / torch.sqrt(s)"), "std-taken-for-variance"),
        (
            ACCURACY.format("100 * (scores.argmax(1) == y).sum() / len(y)"),
            "accuracy-not-a-fraction",
        ),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_is_named(grade_function, source, mistake):
    result = grade_function(source)
    assert result.mistake == mistake, result.message
