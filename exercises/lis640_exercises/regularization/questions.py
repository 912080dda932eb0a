"""Questions on penalties, dropout and DropBlock."""

from random import Random

from lis640_grader.questions import (
    Question,
    Redraw,
    Wrong,
    array,
    choice,
    formula,
    num,
    number,
    template,
    tex_array,
)

from ..question_tools import choice_among, integers, nonzero, squares, tensor, total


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


@template
def dropout_by_hand(rng: Random) -> Question:
    p, mask = rng.choice([0.2, 0.6, 0.75, 0.8]), rng.sample([1, 1, 0, rng.randrange(2)], 4)
    x = [2 * nonzero(rng, 5) for _ in mask]
    kept = [value * keep for value, keep in zip(x, mask, strict=True)]
    out = [value / (1 - p) for value in kept]
    wrong = [
        Wrong("no-rescaling", kept, "Inverted dropout also divides the survivors by $1 - p$."),
        Wrong(
            "divides-by-p",
            [value / p for value in kept],
            "Divide by the probability of keeping a value, $1 - p$.",
        ),
        Wrong(
            "multiplies-by-keep-probability",
            [value * (1 - p) for value in kept],
            "The survivors must grow to make up for the dropped values.",
        ),
    ]
    return Question(
        prompt=f"""
            In training, inverted dropout drops each value with probability $p = {p}$. It gets
            $x = {tex_array(x)}$ and draws the mask $m = {tex_array(mask)}$, where 1 keeps a value.
            What does it output?
        """,
        answer=array(out, decimals=1, wrong=wrong),
        hint="Each output's expected value must equal its input.",
        solution=f"Masking gives ${tex_array(kept)}$. Dividing by $1 - p = {num(1 - p)}$ keeps "
        f"the expected values, and gives ${tex_array(out)}$.",
    )


@template
def dropout_in_test_mode(rng: Random) -> Question:
    p, x = rng.choice([0.2, 0.25, 0.6, 0.75]), [4 * nonzero(rng, 5) for _ in range(3)]
    wrong = [
        Wrong(
            "scales-at-test-time",
            [value * (1 - p) for value in x],
            "That is the older form of dropout. The inverted form has already scaled in training.",
        ),
        Wrong(
            "rescales-at-test-time",
            [value / (1 - p) for value in x],
            "Nothing is dropped at test time, so there is nothing to make up for.",
        ),
    ]
    return Question(
        prompt=f"An inverted dropout layer, such as `nn.Dropout`, has the drop probability "
        f"$p = {p}$. What does it output for $x = {tex_array(x)}$ in **test** mode?",
        answer=array(x, decimals=1, wrong=wrong),
        hint="When does the inverted form do its scaling?",
        solution=f"It outputs ${tex_array(x)}$, unchanged. Dividing by $1 - p$ in training has "
        f"already made the two modes agree on average.",
    )


@template
def dropblock_or_dropout(rng: Random) -> Question:
    dropout, dropblock, *_ = methods = [
        Wrong(
            "dropout-for-dropblock",
            "Single activations, each chosen independently",
            "That is dropout.",
        ),
        Wrong(
            "dropout-for-dropblock",
            "Whole squares of a hidden feature map",
            "That is DropBlock, a method of its own. Dropout treats each value alone, in a CNN "
            "too.",
        ),
        Wrong("takes-for-cutout", "One square patch of the input image only", "That is cutout."),
        Wrong(
            "drops-weights",
            "The smallest weights of each filter, for good",
            "That is pruning. These methods mask activations, afresh at every step.",
        ),
    ]
    name, right = rng.choice(
        [("ordinary dropout (`nn.Dropout`)", dropout), ("DropBlock", dropblock)]
    )
    return Question(
        prompt=f"What does {name} set to zero when it follows a convolution in training?",
        answer=choice_among(methods, right),
        hint="Dropout and DropBlock are different methods. One cares about which values are "
        "neighbours.",
        solution="""
            Dropout zeroes single values independently, wherever it is used. In a feature map,
            neighbours hold nearly the same information, so little is hidden. DropBlock therefore
            zeroes whole squares. Both scale up what is left.
        """,
    )


@template
def dropblock_rescaling(rng: Random) -> Question:
    size, block, count = rng.choice([6, 8, 10]), rng.randint(2, 4), rng.randint(1, 2)
    cells, dropped = size * size, count * block * block
    if 2 * block > size:
        raise Redraw
    wrong = [
        Wrong("no-rescaling", 1, "The survivors are scaled up, as in dropout."),
        Wrong(
            "multiplies-by-keep-probability",
            (cells - dropped) / cells,
            "That is the share kept. The survivors must grow, so divide by it.",
        ),
        Wrong(
            "divides-by-p",
            cells / dropped,
            "Divide by the share that is kept, not the share dropped.",
        ),
    ]
    blocks = ["one block", "two separate blocks"][count - 1]
    return Question(
        prompt=rf"""
            In training, DropBlock zeroes {blocks} of ${block} \times {block}$ inside a single
            ${size} \times {size}$ feature map. It then rescales the rest to make up for the share
            that it dropped. By which factor?
        """,
        answer=number(cells / (cells - dropped), decimals=2, wrong=wrong),
        hint="A map of ones should have the same sum before and after.",
        solution=rf"It keeps ${cells} - {dropped} = {cells - dropped}$ of the {cells} values, so "
        rf"the factor is "
        rf"${cells} / {cells - dropped} \approx {num(cells / (cells - dropped), 2)}$.",
    )
