"""Voting among k neighbours, and choosing k."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    choice,
    choices,
    number,
    pipe_table,
    template,
    tex_array,
)

from ...question_tools import tensor


@template
def non_parametric_method(rng: Random) -> Question:
    true = [
        "k-NN needs the training set at test time",
        "k-NN predicts more slowly as the training set grows",
        "A trained linear classifier can discard its training set",
        "A linear classifier's size does not depend on the number of samples",
    ]
    wrong = [
        Wrong(
            "knn-learns-weights",
            "k-NN learns its weights by gradient descent",
            "k-NN has no weights. Its training is just storing the data.",
        ),
        Wrong(
            "k-is-a-parameter",
            "k-NN is parametric, because it has the parameter k",
            "k is a hyper-parameter: you choose it. Parameters are fitted to the training set.",
        ),
        Wrong(
            "parametric-grows-with-data",
            "A linear classifier predicts more slowly as the training set grows",
            "Its prediction is one matrix product, however much data it was trained on.",
        ),
    ]
    return Question(
        prompt="Compare plain k nearest neighbours (k-NN) with a linear classifier. Which "
        "statements are true?",
        answer=choices(
            rng.sample(true, rng.randint(2, 3)), wrong=rng.sample(wrong, rng.randint(2, 3))
        ),
        hint="What does each method keep when training is over?",
        solution="""
            k-NN is non-parametric: it fits no weights, keeps the whole training set, and compares
            each test point with all of it. A linear classifier is parametric: it sums up the data
            in a fixed number of weights, and needs nothing else to predict.
        """,
    )


@template
def knn_vote(rng: Random) -> Question:
    from lis640_solutions.knn import knn_predict

    k, distances = rng.choice([3, 5]), [tenths / 10 for tenths in rng.sample(range(5, 60), 7)]
    labels = [rng.randrange(4) for _ in distances]
    row, y = tensor([distances]), tensor(labels).long()
    right, nearest, farthest = (
        int(knn_predict(d, y, n)) for d, n in [(row, k), (row, 1), (-row, k)]
    )
    voters = sorted(zip(distances, labels, strict=True))[:k]
    wrong = [
        Wrong(
            "ignores-k",
            nearest,
            f"That is the label of the single nearest point. All {k} neighbours vote.",
        ),
        Wrong(
            "farthest-neighbours",
            farthest,
            f"That is the vote of the {k} farthest points. Neighbours have small distances.",
        ),
    ]
    return Question(
        prompt=f"""
            These are the distances from a test point to seven training points.

            {pipe_table(["Distance", "Label"], zip(distances, labels, strict=True))}

            Which label does k-NN predict with $k = {k}$? Each neighbour has one vote, and a tied
            vote goes to the smallest label.
        """,
        answer=number(right, wrong=wrong),
        hint=f"Find the {k} smallest distances, then count their labels.",
        solution=f"""
            The {k} smallest distances are ${tex_array([far for far, _ in voters])}$, with labels
            ${tex_array([label for _, label in voters])}$. The vote goes to label {right}.
        """,
    )


@template
def best_k_from_table(rng: Random) -> Question:
    ks = [1, *sorted(rng.sample([3, 5, 7, 9, 11, 15, 21], 4))]
    train = [100, *sorted(rng.sample(range(80, 95), 4), reverse=True)]
    val, test = rng.sample(range(68, 79), 5), rng.sample(range(68, 79), 5)
    best, best_on_test = (ks[scores.index(max(scores))] for scores in (val, test))
    wrong = [
        Wrong(
            "tunes-on-training",
            1,
            "With $k = 1$ each training point is its own neighbour, so 100% means nothing.",
        ),
        Wrong(
            "tunes-on-test",
            best_on_test,
            "Choosing by test accuracy makes the reported result too optimistic.",
        ),
    ]
    results = pipe_table(
        ["k", "Training", "Validation", "Test"], zip(ks, train, val, test, strict=True)
    )
    return Question(
        prompt=f"""
            The table gives the accuracy of k-NN, in percent. Which $k$ should you choose?

            {results}
        """,
        answer=number(best, wrong=wrong),
        hint="Only one of the three columns may be used to choose a hyper-parameter.",
        solution=f"Hyper-parameters are chosen on the validation set, where $k = {best}$ is best "
        f"with {max(val)}%.",
    )


@template
def knn_with_every_point(rng: Random) -> Question:
    counts = dict(zip(["cat", "dog", "frog"], rng.sample(range(20, 70, 5), 3), strict=True))
    n, common = sum(counts.values()), max(counts, key=lambda label: counts[label])
    rare = min(counts, key=lambda label: counts[label])
    wrong = [
        Wrong(
            "ignores-k",
            "The label of the nearest point",
            "That is $k = 1$. Here every point votes.",
        ),
        Wrong(
            "vote-is-random",
            "A label drawn at random",
            "The vote is a count, with nothing random in it.",
        ),
        Wrong(
            "minority-wins",
            f'"{rare}" for every test point',
            "The commonest label wins the vote, not the rarest.",
        ),
    ]
    return Question(
        prompt=f"""
            A training set has {counts["cat"]} cats, {counts["dog"]} dogs and {counts["frog"]}
            frogs. What does k-NN predict with $k = {n}$, if each neighbour has one vote?
        """,
        answer=choice(f'"{common}" for every test point', wrong=wrong),
        hint="Which points are among the neighbours?",
        solution=f"""
            All {n} points vote, wherever the test point is, so the {counts[common]} {common}s
            always win. A very large $k$ underfits, just as $k = 1$ tends to overfit.
        """,
    )
