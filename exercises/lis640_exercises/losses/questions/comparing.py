"""Hinge and cross-entropy losses on the same predictions."""

import math
from random import Random

from lis640_grader.questions import (
    Answer,
    Plot,
    Question,
    Redraw,
    Wrong,
    array,
    curve,
    exam_template,
    num,
    number,
    table,
    tex_array,
)

from ...question_tools import bullets, choice_among, product, require_steady, tensor
from .shared import (
    LOG_BASE_10,
    cross_entropy_working,
    require_steady_entropy,
    sample_losses,
    svm_working,
)


@exam_template
def compare_multiclass_losses(rng: Random) -> Question:
    y = rng.randrange(3)
    ahead, behind = rng.sample(range(-2, 4), 3), rng.sample(range(-2, 4), 3)
    if ahead[y] != max(ahead) or behind[y] == max(behind):
        raise Redraw
    rows: list[list[str | Answer]] = []
    working = []
    for name, scores in zip("ab", rng.sample([ahead, behind], 2), strict=True):
        svm, entropy = sample_losses(scores, y)
        require_steady_entropy(scores, y, entropy)
        own_class = Wrong("right-class-counted", svm + 1, "The right class is left out of the sum.")
        base_10 = Wrong("logarithm-base", entropy / math.log(10), LOG_BASE_10)
        rows.append(
            [
                f"${name} = {tex_array(scores)}$",
                number(svm, wrong=[own_class]),
                number(entropy, decimals=2, wrong=[base_10]),
            ]
        )
        working += [
            f"SVM of ${name}$: ${svm_working(scores, y)} = {num(svm)}$",
            rf"Cross-entropy of ${name}$: "
            rf"${cross_entropy_working(scores, y)} \approx {num(entropy, 2)}$",
        ]
    return Question(
        prompt=f"""
            Two models give one sample the scores $a$ and $b$. Its label is $y = {y}$, counting
            from 0. Give each model's SVM loss (margin 1, summed over the wrong classes) and
            softmax cross-entropy (natural logarithm).
        """,
        answer=table(["Scores", "SVM", "Cross-entropy"], rows),
        hint="SVM compares each wrong score with the right one. Cross-entropy needs the softmax.",
        solution=f"""
            {bullets(working)}

            Once the right class leads by the margin, the SVM loss is 0. Cross-entropy never is.
        """,
    )


@exam_template
def compare_binary_losses(rng: Random) -> Question:
    from lis640_solutions.losses import binary_cross_entropy_loss, binary_hinge_loss

    z = rng.choice([-1, 1]) * rng.randint(2, 25) / 10
    hinge = float(binary_hinge_loss(tensor([z]), tensor([-1]))[0])
    entropy = float(binary_cross_entropy_loss(tensor([z]), tensor([0]))[0])
    require_steady(entropy, (-math.log(round(math.exp(-entropy), n)) for n in (3, 4)), decimals=2)
    wrong = [
        Wrong(
            "sigmoid-of-one-minus",
            [hinge, math.log1p(math.exp(z - 1))],
            r"The probability of the negative class is $1 - \sigma(z)$, not $\sigma(1 - z)$.",
        ),
        Wrong(
            "labels-swapped",
            [max(0, 1 - z), math.log1p(math.exp(-z))],
            "Those are the losses of a positive sample.",
        ),
    ]
    curves = (
        curve("hinge", lambda s: max(0, 1 + s), -3, 3),
        curve("cross-entropy", lambda s: math.log1p(math.exp(s)), -3, 3),
    )
    return Question(
        prompt=f"""
            A binary classifier gives the score (logit) $z = {z}$ to a sample of the **negative**
            class: its label is $-1$ for the hinge loss and $0$ for cross-entropy.

            Give its hinge loss (margin 1) and its binary cross-entropy (natural logarithm), in
            that order.
        """,
        answer=array([hinge, entropy], decimals=2, wrong=wrong),
        hint=r"The hinge loss uses $yz$. Cross-entropy uses the probability of the negative class.",
        solution=rf"""
            - Hinge: $\max(0, 1 - {product(-1, z)}) = {num(hinge)}$
            - Cross-entropy:
            $-\ln(1 - \sigma({z})) \approx -\ln {num(math.exp(-entropy))} \approx {num(entropy, 2)}$
        """,
        solution_figure=(Plot(curves, "A negative sample", "score z", "loss"),),
    )


@exam_template
def losses_after_a_change(rng: Random) -> Question:
    y, step = rng.randrange(3), rng.randint(2, 4)
    rank, all_rise = rng.choice([(2, False), (1, False), (1, True)])
    before = sorted(rng.sample(range(-2, 6), 3))
    before.insert(y, before.pop(rank))
    after = [score + step if all_rise or j == y else score for j, score in enumerate(before)]
    (svm, entropy), (new_svm, new_entropy) = sample_losses(before, y), sample_losses(after, y)
    outcomes = {
        (True, True): Wrong(
            "both-losses-fall",
            "Both losses fall",
            "The SVM loss falls only if a margin was violated and the right class gains on it.",
        ),
        (False, True): Wrong(
            "only-cross-entropy-falls",
            "Only cross-entropy falls",
            "That happens when the right class gains although it already led by the margin.",
        ),
        (True, False): Wrong(
            "only-svm-falls",
            "Only the SVM loss falls",
            "Cross-entropy rewards every gain of the right class on the others.",
        ),
        (False, False): Wrong(
            "neither-loss-falls",
            "Neither loss falls",
            "The right class gained on the others, and cross-entropy always rewards that.",
        ),
    }
    right = outcomes[new_svm < svm, new_entropy < entropy - 1e-9]
    return Question(
        prompt=f"""
            A sample has the label $y = {y}$, counting from 0. Its scores change from
            $a = {tex_array(before)}$ to $b = {tex_array(after)}$. What happens to its SVM loss
            (margin 1) and its softmax cross-entropy?
        """,
        answer=choice_among(outcomes.values(), right),
        hint="Both depend only on differences between scores. Which of them can reach 0?",
        solution=f"""
            The SVM loss is {num(svm)} before and {num(new_svm)} after. Cross-entropy is
            {num(entropy, 6)} before and {num(new_entropy, 6)} after.

            Both depend only on how far the right score leads the others. The SVM loss stops at 0
            once every lead is at least 1, while cross-entropy keeps falling.
        """,
    )
