"""Dropout and DropBlock."""

from random import Random

from lis640_grader.questions import (
    Question,
    Redraw,
    Wrong,
    array,
    num,
    number,
    template,
    tex_array,
)

from ...question_tools import choice_among, nonzero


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
        Wrong(
            "adds-share-dropped",
            1 + dropped / cells,
            "Growing by the share dropped falls short. Divide by the share that is kept.",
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
