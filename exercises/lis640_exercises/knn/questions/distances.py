"""Distances, and the nearest neighbour."""

from random import Random

from lis640_grader.questions import (
    Plot,
    Question,
    Redraw,
    Wrong,
    num,
    number,
    pipe_table,
    series,
    shape,
    template,
    tex_array,
)

from ...question_tools import choice_among, integers, point, squares, tensor


@template
def l2_distance(rng: Random) -> Question:
    from lis640_solutions.knn import pairwise_distances

    steps = rng.choice(
        [(1, 2, 2), (2, 3, 6), (1, 4, 8), (4, 4, 7), (2, 4, 4), (2, 6, 9), (0, 3, 4)]
    )
    difference = tensor([rng.choice([-1, 1]) * step for step in rng.sample(steps, 3)])
    b = integers(rng, -3, 6, 3)
    a = b + difference
    distance = round(float(pairwise_distances(a[None], b[None])))
    wrong = [
        Wrong("no-square-root", distance**2, "That is the squared distance. Take its square root."),
        Wrong(
            "manhattan-distance",
            difference.abs().sum(),
            "Adding absolute differences gives the L1 distance. L2 adds their squares.",
        ),
    ]
    return Question(
        prompt=f"What is the L2 (Euclidean) distance between $a = {tex_array(a)}$ and "
        f"$b = {tex_array(b)}$?",
        answer=number(distance, wrong=wrong),
        hint="Subtract, square, add, and take the root.",
        solution=rf"""
            $a - b = {tex_array(difference)}$, so the distance is
            $\sqrt{{{squares(difference)}}} = \sqrt{{{distance**2}}} = {distance}$.
        """,
    )


@template
def distance_matrix_shape(rng: Random) -> Question:
    train, test, features = (
        1000 * rng.randint(2, 9),
        50 * rng.randint(2, 9),
        rng.choice([784, 3072]),
    )
    wrong = [
        Wrong("transposed", (train, test), "The rows are the test images."),
        Wrong(
            "features-not-summed",
            (test, train, features),
            "Each distance sums over the features, so that axis disappears.",
        ),
    ]
    return Question(
        prompt=f"""
            k-NN compares {test} test images with {train} training images, each flattened to
            {features} values. What is the shape of the table of all their distances, with a row
            for each test image?
        """,
        answer=shape((test, train), wrong=wrong),
        hint="How many numbers does one pair of images give?",
        solution=f"Each pair of a test and a training image gives one number, so the shape is "
        f"${(test, train)}$.",
    )


@template
def nearest_point(rng: Random) -> Question:
    from lis640_solutions.knn import pairwise_distances

    query = integers(rng, 4, 6, 2)
    offsets = integers(rng, -4, 4, 4, 2)
    points, labels = query + offsets, rng.sample(["cat", "dog", "frog", "ship"], 4)
    squared = (pairwise_distances(query[None], points)[0] ** 2).round()
    if len(squared.unique()) < 4 or squared.min() < 5:
        raise Redraw
    nearest = int(squared.argmin())
    options = [
        Wrong(
            f"neighbor-{int((squared <= far).sum())}-for-nearest",
            label,
            f"Its squared distance is {num(far)}, and another point is closer.",
        )
        for label, far in zip(labels, squared, strict=True)
    ]
    marks = [
        series(label, [x], [y], "points")
        for label, (x, y) in zip([*labels, "test"], [*points.tolist(), query.tolist()], strict=True)
    ]
    rows = zip(labels, map(squares, offsets), map(num, squared), strict=True)
    given = pipe_table(
        ["Training point", "Label"], zip(map(point, points.tolist()), labels, strict=True)
    )
    worked = pipe_table(
        ["Label", "Squared distance"], [(label, f"${work} = {far}$") for label, work, far in rows]
    )
    return Question(
        prompt=f"""
            Which label does the nearest-neighbour classifier, with L2 distance, give the test
            point ${point(query.tolist())}$?

            {given}
        """,
        answer=choice_among(options, options[nearest]),
        hint="Squared distances have the same order as distances, so you need no roots.",
        solution=f"""
            {worked}

            The smallest belongs to the {labels[nearest]}.
        """,
        solution_figure=(Plot(tuple(marks), x_label="x1", y_label="x2"),),
    )
