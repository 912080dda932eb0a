"""The L1 and L2 penalties."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    array,
    choice,
    formula,
    num,
    number,
    template,
    tex_array,
)

from ...question_tools import integers, nonzero, squares, tensor, total


@template
def l1_penalty_value(rng: Random) -> Question:
    from lis640_solutions.regularization import l1_penalty

    w, strength = integers(rng, -5, 5, 2, 2), rng.choice([0.1, 0.2, 0.5])
    penalty, _ = l1_penalty(w, strength)
    wrong = [
        Wrong(
            "no-absolute-value",
            strength * w.sum(),
            "The L1 penalty is not $W$ itself. Add up the absolute values.",
        ),
        Wrong("l2-for-l1", strength * (w * w).sum(), "Squares belong to the L2 penalty."),
        Wrong("strength-missing", w.abs().sum(), r"Multiply by the strength $\lambda$."),
    ]
    return Question(
        prompt=rf"""
            What does an L1 penalty of strength $\lambda = {strength}$ add to the loss for these
            weights? Nothing is averaged.

            $$W = {tex_array(w)}$$
        """,
        answer=number(penalty, decimals=2, wrong=wrong),
        hint="A penalty is one number, and weights of opposite sign must not cancel.",
        solution=rf"It is $\lambda$ times the sum of the absolute values: "
        rf"${strength} \cdot ({total(w.abs().flatten())}) = {num(penalty)}$.",
    )


@template
def l2_penalty_value(rng: Random) -> Question:
    from lis640_solutions.regularization import l2_penalty

    w, strength = integers(rng, -4, 4, 2, 2), rng.choice([0.1, 0.2, 0.4])
    penalty, _ = l2_penalty(w, strength)
    wrong = [
        Wrong(
            "matrix-product-for-squares",
            strength / 2 * (w.T @ w).sum(),
            "$W^T W$ is a matrix, with products of different weights in it. Add up the squares of "
            "the entries.",
        ),
        Wrong("penalty-factor-of-two", 2 * penalty, "The factor 1/2 is missing."),
        Wrong(
            "norm-not-squared",
            strength / 2 * w.norm(),
            "The penalty is the sum of squares, with no square root.",
        ),
    ]
    return Question(
        prompt=rf"""
            What does an L2 penalty of strength $\lambda = {strength}$ add to the loss for these
            weights? Use the convention with the factor $\lambda / 2$, whose gradient is
            $\lambda W$.

            $$W = {tex_array(w)}$$
        """,
        answer=number(penalty, decimals=2, wrong=wrong),
        hint="A penalty is one number, to which each weight contributes by itself.",
        solution=rf"It is $\lambda / 2$ times the sum of the squares: "
        rf"${num(strength / 2)} \cdot ({squares(w.flatten())}) = {num(penalty)}$.",
    )


@template
def penalty_gradient(rng: Random) -> Question:
    from lis640_solutions.regularization import l1_penalty, l2_penalty

    w, strength = tensor([nonzero(rng, 6) for _ in range(3)]), rng.choice([0.1, 0.2, 0.5])
    l1, l2 = l1_penalty(w, strength)[1], l2_penalty(w, strength)[1]
    wrong = [
        Wrong(
            "l2-for-l1",
            l2,
            "That is the L2 penalty's gradient. The slope of $|w|$ does not depend on the size of "
            "$w$.",
        ),
        Wrong(
            "wrong-slope-below-zero", l1.abs(), "The slope of $|w|$ is $-1$ for a negative weight."
        ),
        Wrong("strength-missing", w.sign(), r"Multiply by the strength $\lambda$."),
    ]
    return Question(
        prompt=rf"What is the gradient of the L1 penalty $\lambda \sum_i |w_i|$ at "
        rf"$w = {tex_array(w)}$, with $\lambda = {strength}$?",
        answer=array(l1, decimals=2, wrong=wrong),
        hint="Sketch $|w|$, and read off its slope on each side.",
        solution=rf"It is $\lambda$ times each weight's sign: ${tex_array(l1)}$. Small weights "
        rf"are pushed as hard as large ones, which drives them to 0.",
    )


@template
def weight_decay_formula(rng: Random) -> Question:
    wrong = [
        Wrong(
            "penalty-factor-of-two",
            "w - alpha*(g + 2*c*w)",
            "The 2 from the square cancels the 1/2.",
        ),
        Wrong(
            "penalty-outside-step",
            "w - alpha*g - c*w",
            "The learning rate scales the penalty's gradient too.",
        ),
        Wrong(
            "penalty-sign",
            "w - alpha*(g - c*w)",
            "The penalty is added to the loss, so its gradient is added to $g$.",
        ),
    ]
    return Question(
        prompt=r"""
            The L2 penalty $c w^2 / 2$ is added to a loss whose own gradient is $g$. Write the
            weight $w$ after one step of SGD with the learning rate $\alpha$.
        """,
        answer=formula(
            "w - alpha*(g + c*w)",
            {"w": None, "g": None, "c": (0.1, 2.0), "alpha": (0.05, 0.9)},
            wrong=wrong,
        ),
        hint="Differentiate the penalty, and add that to $g$.",
        solution=r"""
            The whole gradient is $g + cw$, so the step gives
            $w - \alpha (g + cw) = (1 - \alpha c) w - \alpha g$. Each step shrinks $w$ by a factor,
            hence the name weight decay.
        """,
    )


@template
def which_penalty_gives_zeros(rng: Random) -> Question:
    wrong = [
        Wrong(
            "l2-turns-weights-off",
            "L2 sets many weights to zero; L1 only shrinks them",
            "L2's pull fades as a weight nears 0, so it only shrinks. L1's pull does not fade.",
        ),
        Wrong(
            "both-give-zeros",
            "L1 and L2 both set many of the weights to zero",
            "L2's pull fades as a weight nears 0, so it never gets there.",
        ),
        Wrong(
            "neither-gives-zeros",
            "L1 and L2 both only shrink the weights, never to zero",
            "L1 pulls with the same force however small a weight is.",
        ),
    ]
    return Question(
        prompt="What do the L1 and L2 penalties typically do to the weights that minimise the "
        "loss?",
        answer=choice("L1 sets many weights to zero; L2 only shrinks them", wrong=wrong),
        hint="Compare the two gradients for a very small weight.",
        solution=r"""
            L1 pulls every weight towards 0 with the constant force $\lambda$, so weights of little
            use end at exactly 0. L2 pulls with $\lambda w$, which fades near 0: it leaves many
            small weights.
        """,
    )
