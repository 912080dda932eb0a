"""The residual block and ResNet."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    array,
    choice,
    formula,
    template,
    tex_array,
)
from lis640_solutions.shapes import conv_output_size

from ...question_tools import (
    integers,
    output_size_working,
    times,
)


@template
def residual_block_output(rng: Random) -> Question:
    x, branch = integers(rng, 0, 4, 4), integers(rng, -6, 4, 4)
    out = (branch + x).relu()
    wrong = [
        Wrong(
            "shortcut-missing", branch.relu(), "The shortcut is missing: the block adds its input."
        ),
        Wrong("relu-before-addition", branch.relu() + x, "The last ReLU comes after the addition."),
        Wrong("activation-missing", branch + x, "A ReLU follows the addition."),
    ]
    return Question(
        prompt=f"""
            A residual block of the original ResNet, with an identity shortcut, gets
            $x = {tex_array(x)}$. Its branch (convolution, batchnorm, ReLU, convolution, batchnorm)
            gives $F(x) = {tex_array(branch)}$. What does the block output, after its last ReLU?
        """,
        answer=array(out, wrong=wrong),
        hint="The branch only has to learn a change to the input.",
        solution=f"Add the shortcut, $F(x) + x = {tex_array(branch + x)}$. The ReLU then gives "
        f"${tex_array(out)}$.",
    )


@template
def residual_gradient(rng: Random) -> Question:
    blocks = rng.randint(3, 9)
    wrong = [
        Wrong(
            "shortcut-missing",
            f"a^{blocks}",
            "That is a plain stack. The shortcut adds 1 to each block's slope.",
        ),
        Wrong("one-long-shortcut", f"1 + a^{blocks}", "Every block has a shortcut of its own."),
        Wrong("slopes-added", f"{blocks}*(1 + a)", "Along a chain, slopes multiply."),
    ]
    return Question(
        prompt=f"""
            A chain of {blocks} residual blocks works on a single number. Each turns its input $x$
            into $x + F(x)$, and every $F$ has the slope $a$. What is the derivative of the chain's
            output with respect to its input?
        """,
        answer=formula(f"(1 + a)^{blocks}", {"a": (-0.9, 1.5)}, wrong=wrong),
        hint="Differentiate one block, then use the chain rule.",
        solution=f"""
            Each block has the slope $1 + a$, so the chain has $(1 + a)^{blocks}$. For $a$ near 0
            that is near 1, whereas a plain stack's $a^{blocks}$ vanishes.
        """,
    )


@template
def projection_shortcut(rng: Random) -> Question:
    channels, size = rng.choice([16, 32, 64, 128]), rng.choice([8, 16, 28, 32, 56])
    out = conv_output_size(size, 3, stride=2, padding=1)

    def projection(filters: int, stride: int) -> str:
        return rf"{filters} filters of $1 \times 1$, stride {stride}"

    wrong = [
        Wrong(
            "projection-missing",
            "Nothing: the input is added as it is",
            "Only tensors of the same shape can be added.",
        ),
        Wrong(
            "shortcut-without-stride",
            projection(2 * channels, 1),
            "The channels would match, but not the height and width.",
        ),
        Wrong(
            "shortcut-keeps-shape",
            projection(channels, 1),
            "Neither the channels nor the size would match.",
        ),
        Wrong(
            "shortcut-keeps-channels",
            projection(channels, 2),
            "The height and width would match, but not the channels.",
        ),
    ]
    return Question(
        prompt=f"""
            The branch of a residual block turns ${times((channels, size, size))}$ into
            ${times((2 * channels, out, out))}$. Which convolution, if any, belongs on its shortcut?
        """,
        answer=choice(projection(2 * channels, 2), wrong=wrong),
        hint="The shortcut's result is added to the branch's, entry by entry.",
        solution=f"The shapes must agree. {2 * channels} filters give the channels, and stride 2 "
        f"gives the size: ${output_size_working(size, 1, 2)}$.",
    )


@template
def why_resnet(rng: Random) -> Question:
    deep, shallow = rng.choice([(56, 20), (34, 18)])
    wrong = [
        Wrong(
            "degradation-is-overfitting",
            "It overfits; ResNet's shortcuts act as a regularizer",
            "An overfitting network would have a lower training error, not a higher one.",
        ),
        Wrong(
            "deeper-expresses-less",
            "It can express less; ResNet's shortcuts add many weights",
            "It could copy the shallow network and add identity layers. Identity shortcuts have "
            "no weights.",
        ),
        Wrong(
            "degradation-needs-data",
            "It lacks data; ResNet's shortcuts augment the images",
            "Less data makes a training set easier to fit, and shortcuts do not alter the images.",
        ),
    ]
    return Question(
        prompt=f"A plain CNN of {deep} layers ends with a higher **training** error than "
        f"one of {shallow}. What is wrong, and how does ResNet help?",
        answer=choice("It is hard to optimize; ResNet's shortcuts ease that", wrong=wrong),
        hint="Could the deep network, in principle, do all that the shallow one does?",
        solution=f"""
            The {deep - shallow} extra layers could just pass their input on, so a solution as good
            exists, but training does not find it. In a residual block the identity is easy
            ($F(x) = 0$), and gradients flow back along the shortcuts.
        """,
    )
