"""The linear classifier: its shapes, its scores and its limits."""

from random import Random

from lis640_grader.questions import (
    Plot,
    Question,
    Wrong,
    array,
    choice,
    factor,
    num,
    number,
    series,
    shape,
    table,
    template,
    tex_array,
)
from lis640_solutions.shapes import linear_parameters

from ...question_tools import (
    bullets,
    dot,
    integers,
    point,
    product,
    times,
)


@template
def classifier_shapes(rng: Random) -> Question:
    n, size, classes = (
        rng.choice([16, 50, 64, 128]),
        rng.choice([8, 10, 20, 32]),
        rng.randint(4, 12),
    )
    features = 3 * size * size
    weights = shape(
        (features, classes),
        wrong=[
            Wrong(
                "transposed",
                (classes, features),
                "In $XW$, the rows of $W$ must match the columns of $X$.",
            ),
            Wrong(
                "forgets-channels",
                (size * size, classes),
                "All three channels are flattened into the row.",
            ),
        ],
    )
    scores = shape(
        (n, classes),
        wrong=[
            Wrong(
                "scores-transposed",
                (classes, n),
                "The scores have a row for each image, as $X$ has.",
            )
        ],
    )
    count = number(
        linear_parameters(features, classes),
        wrong=[Wrong("bias-missing", features * classes, "Each class has a bias too.")],
    )
    return Question(
        prompt=f"""
            A linear classifier with {classes} classes computes $XW + b$. Each row of $X$ is one
            flattened image of ${times((3, size, size))}$, and the batch has {n} images.
        """,
        answer=table(
            ["Quantity", "Answer"],
            [
                ["Shape of W", weights],
                ["Shape of the scores", scores],
                ["Parameters, with biases", count],
            ],
        ),
        hint="Write down the shape of $X$ first. The inner sizes of a matrix product must agree.",
        solution=rf"""
            An image has ${product(3, size, size)} = {features}$ values, so $X$ is
            ${times((n, features))}$, $W$ is ${times((features, classes))}$ and the scores are
            ${times((n, classes))}$.

            With a bias for each class there are
            ${product(features, classes)} + {classes} = {linear_parameters(features, classes)}$
            parameters.
        """,
    )


@template
def classifier_scores(rng: Random) -> Question:
    from lis640_solutions.linear import linear_forward

    x, w, b = integers(rng, 1, 4, 2), integers(rng, -3, 3, 2, 3), integers(rng, -3, 3, 3)
    scores = linear_forward(x, w, b)
    wrong = [
        Wrong("bias-missing", x @ w, "The bias is missing."),
        Wrong(
            "activation-on-scores",
            scores.relu(),
            "A linear classifier has no activation: scores may be negative.",
        ),
    ]
    return Question(
        prompt=rf"""
            Compute the three class scores $xW + b$ for the row vector $x = {tex_array(x)}$, with
            $b = {tex_array(b)}$ and

            $$W = {tex_array(w)}$$
        """,
        answer=array(scores, wrong=wrong),
        hint="Each class has one column of $W$ and one bias.",
        solution=bullets(
            f"Class {j}: ${dot(x, w[:, j])} + {factor(b[j])} = {num(scores[j])}$" for j in range(3)
        ),
    )


@template
def scaled_input_scores(rng: Random) -> Question:
    scores, scale = rng.sample(range(-18, 19, 2), 3), rng.choice([0.5, 2, 3])
    scaled = [scale * score for score in scores]
    wrong = [
        Wrong(
            "scores-ignore-scale",
            scores,
            "The predicted class stays the same, but the scores do not.",
        ),
        Wrong(
            "scale-squared",
            [scale * score for score in scaled],
            "Only $x$ is scaled, not $W$, so the factor appears once.",
        ),
    ]
    return Question(
        prompt=f"""
            A linear classifier without a bias gives an image the scores $s = {tex_array(scores)}$.
            What are the scores after every pixel is multiplied by $c = {scale}$?
        """,
        answer=array(scaled, wrong=wrong),
        hint="Write the new scores as $(cx)W$.",
        solution=f"$(cx)W = c(xW) = {tex_array(scaled)}$. The order of the scores, and so the "
        f"prediction, is unchanged.",
    )


@template
def linearly_separable(rng: Random) -> Question:
    x, y, step = rng.randint(0, 3), rng.randint(0, 3), rng.randint(1, 3)
    corners = [(x, y), (x + step, y), (x + step, y + step), (x, y + step)]
    turn = rng.randrange(4)
    a, b, c, d = corners[turn:] + corners[:turn]

    def split(first: list[tuple[int, int]]) -> str:
        first = sorted(first)
        rest = sorted(set(corners) - set(first))
        return f"{', '.join(map(point, first))} against {', '.join(map(point, rest))}"

    wrong = [
        Wrong("side-not-separable", split([a, b]), "A line parallel to an axis separates these."),
        Wrong(
            "other-side-not-separable", split([a, d]), "A line parallel to an axis separates these."
        ),
        Wrong("corner-not-separable", split([b]), "A slanted line cuts this corner off."),
    ]
    classes = [
        series(label, [p[0] for p in pair], [p[1] for p in pair], "points")
        for label, pair in [("one class", (a, c)), ("the other", (b, d))]
    ]
    return Question(
        prompt="Four points are put into two classes. Which labelling can **no** linear "
        "classifier (with a bias) get entirely right?",
        answer=choice(split([a, c]), wrong=wrong),
        hint="Sketch the points. A linear classifier's boundary is one straight line.",
        solution=f"""
            The points form a square. {point(a)} and {point(c)} are opposite corners, as are
            {point(b)} and {point(d)}. The two diagonals cross, so no line has one on each side.
            This is the XOR pattern, and it needs a hidden layer with an activation.
        """,
        solution_figure=(Plot(tuple(classes), x_label="x1", y_label="x2"),),
    )
