"""Picking the better weights by their loss."""

from random import Random

from lis640_grader.questions import (
    Question,
    Redraw,
    Wrong,
    exam_template,
    num,
    number,
    pipe_table,
    tex_array,
)

from ...question_tools import (
    choice_among,
    integers,
    tensor,
)


@exam_template
def better_weights(rng: Random) -> Question:
    from lis640_solutions.linear import pick_best_weights
    from lis640_solutions.losses import cross_entropy_loss

    x, y, candidates = integers(rng, 1, 3, 1, 2), rng.randrange(2), integers(rng, -2, 3, 3, 2, 2)
    scores, label = (x @ candidates)[:, 0], tensor([y]).long()
    leads, best = scores[:, y] - scores[:, 1 - y], pick_best_weights(x, label, candidates)
    if len(leads.unique()) < 3 or leads.abs().max() > 6:
        raise Redraw
    options = [
        Wrong(
            "highest-loss" if lead == leads.min() else "picks-higher-loss",
            f"$W_{k}$",
            f"With $W_{k}$ the right score minus the wrong one is ${num(lead)}$. Another does "
            f"better.",
        )
        for k, lead in enumerate(leads, 1)
    ]
    rows = [
        (f"$W_{k}$", tex_array(row), num(lead), num(cross_entropy_loss(row[None], label)[0], 3))
        for k, (row, lead) in enumerate(zip(scores, leads, strict=True), 1)
    ]
    return Question(
        prompt=rf"""
            A classifier gives classes 0 and 1 the scores $xW$. The sample $x = {tex_array(x[0])}$
            has the label $y = {y}$. Which weights give it the best softmax cross-entropy loss?

            $$W_1 = {tex_array(candidates[0])}$$

            $$W_2 = {tex_array(candidates[1])}$$

            $$W_3 = {tex_array(candidates[2])}$$
        """,
        answer=choice_among(options, options[best]),
        hint="You need no exponentials: the loss depends only on how far the right score leads.",
        solution=rf"""
            If the right score leads by $d$, the loss is $\ln(1 + e^{{-d}})$, which falls as $d$
            grows.

            {pipe_table(["Weights", "Scores", "Lead", "Loss"], rows)}

            A lower loss is better, so $W_{best + 1}$ wins.
        """,
    )


@exam_template
def loss_of_better_weights(rng: Random) -> Question:
    from lis640_solutions.losses import svm_loss

    x, y, candidates = (
        integers(rng, 1, 3, 2, 2),
        tensor([0, 1]).long(),
        integers(rng, -2, 2, 2, 2, 2),
    )
    if x[0].equal(x[1]):
        raise Redraw
    scores = x @ candidates
    each = [[svm_loss(s[i : i + 1], y[i : i + 1])[0] for i in range(2)] for s in scores]
    losses = [float(svm_loss(s, y)[0]) for s in scores]
    wrong = [
        Wrong(
            "picks-higher-loss",
            max(losses),
            "That is the loss of the worse weights. Lower is better.",
        ),
        Wrong(
            "loss-not-averaged",
            2 * min(losses),
            "That is the sum over the samples. Take their mean.",
        ),
    ]
    rows = [
        (
            f"$W_{k + 1}$",
            *(f"{tex_array(scores[k, i])}, loss {num(each[k][i])}" for i in range(2)),
            num(losses[k]),
        )
        for k in range(2)
    ]
    return Question(
        prompt=rf"""
            A classifier gives classes 0 and 1 the scores $xW$. Sample $x_a = {tex_array(x[0])}$ is
            of class 0, and $x_b = {tex_array(x[1])}$ is of class 1.

            $$W_1 = {tex_array(candidates[0])}$$

            $$W_2 = {tex_array(candidates[1])}$$

            A sample's SVM loss is $\max(0, s_\text{{wrong}} - s_\text{{right}} + 1)$. What is the
            mean loss of the **better** of the two weight matrices?
        """,
        answer=number(min(losses), decimals=1, wrong=wrong),
        hint="For each matrix, find both samples' scores, then their losses, then the mean.",
        solution=f"""
            {pipe_table(["Weights", "Scores of a", "Scores of b", "Mean loss"], rows)}

            The better weights are $W_{losses.index(min(losses)) + 1}$, with the lower loss,
            {num(min(losses))}.
        """,
    )
