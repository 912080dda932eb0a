"""Output shapes and padding."""

import math
from random import Random

from lis640_grader.questions import (
    Question,
    Redraw,
    Wrong,
    choice,
    exam_template,
    formula,
    number,
    shape,
    template,
)
from lis640_solutions.shapes import (
    conv_output_size,
    same_padding,
)

from ...question_tools import (
    bullets,
    output_size_working,
    times,
)

PADDING_ONCE = "Padding goes on both sides, so it counts twice."


NO_PLUS_ONE = "The quotient counts the filter's moves. Add 1 for its first position."


@template
def output_size_formula(rng: Random) -> Question:
    domains = {"W": range(12, 40), "k": range(1, 8), "p": range(4), "s": range(1, 5)}
    wrong = [
        Wrong(
            "output-size-not-floored",
            "(W - k + 2*p)/s + 1",
            "The stride need not divide evenly. The quotient is rounded down.",
        ),
        Wrong(
            "output-size-not-floored",
            "ceil((W - k + 2*p)/s) + 1",
            "A filter that does not fit is not applied, so round down.",
        ),
        Wrong("padding-one-sided", "floor((W - k + p)/s) + 1", PADDING_ONCE),
        Wrong("last-window-missing", "floor((W - k + 2*p)/s)", NO_PLUS_ONE),
    ]
    return Question(
        prompt="""
            A convolution has input width $W$, kernel size $k$, stride $s$, and padding $p$ on each
            side. Write its output width, as a formula that holds for **every** stride. You may use
            `floor` and `ceil`.
        """,
        answer=formula("floor((W - k + 2*p)/s) + 1", domains, wrong=wrong),
        hint="How far can the filter move in the padded input, and how many whole strides is that?",
        solution=r"""
            The filter can move $W + 2p - k$ pixels. Only whole strides count, and the first
            position adds one: $\lfloor (W - k + 2p) / s \rfloor + 1$.
        """,
    )


@exam_template
def strided_output_width(rng: Random) -> Question:
    size, kernel, stride, padding = (
        rng.randint(20, 64),
        rng.choice([3, 5, 7]),
        rng.choice([2, 4]),
        rng.randint(1, 3),
    )
    exact = (size - kernel + 2 * padding) / stride + 1
    out = conv_output_size(size, kernel, stride, padding)
    wrong = [
        Wrong(
            "output-size-not-floored",
            exact,
            "There is no such thing as part of an output. Round the quotient down.",
        ),
        Wrong(
            "output-size-not-floored",
            math.ceil(exact),
            "A filter that does not fit is not applied, so round down.",
        ),
    ]
    if padding > kernel // 2:
        raise Redraw
    return Question(
        prompt=f"""
            An input of width {size} goes through a convolution with kernel size {kernel}, stride
            {stride} and padding {padding} on each side. How wide is the output?
        """,
        answer=number(out, wrong=wrong),
        hint="Count the positions at which the whole filter fits in the padded input.",
        solution=f"${output_size_working(size, kernel, stride, padding)}$. The pixels left over "
        f"at the edge are dropped.",
    )


@exam_template
def conv_output_shape(rng: Random) -> Question:
    channels, filters = rng.choice([3, 4, 8]), rng.choice([10, 16, 24, 32, 64])
    kernel, stride = rng.choice([3, 5, 7]), rng.choice([2, 3])
    padding, sizes = rng.randint(1, kernel // 2), rng.sample(range(20, 49), 2)
    out = [conv_output_size(size, kernel, stride, padding) for size in sizes]
    unpadded = [conv_output_size(size + padding, kernel, stride) for size in sizes]
    rounded_up = [conv_output_size(size + stride - 1, kernel, stride, padding) for size in sizes]
    wrong = [
        Wrong(
            "keeps-input-channels",
            (channels, *out),
            "Each filter spans all input channels and makes one output channel.",
        ),
        Wrong(
            "output-size-not-floored",
            (filters, *rounded_up),
            "A filter that does not fit is not applied, so round down.",
        ),
        Wrong("padding-one-sided", (filters, *unpadded), PADDING_ONCE),
        Wrong("last-window-missing", (filters, out[0] - 1, out[1] - 1), NO_PLUS_ONE),
    ]
    height, width = (output_size_working(size, kernel, stride, padding) for size in sizes)
    return Question(
        prompt=f"""
            An input of shape $(C, H, W) = {(channels, *sizes)}$ goes through a convolution with
            {filters} filters of ${times((kernel, kernel))}$, stride {stride} and padding {padding}
            on each side. What is the output's shape $(C, H, W)$?
        """,
        answer=shape((filters, *out), wrong=wrong),
        hint="Treat height and width separately. What decides the number of channels?",
        solution=bullets(
            [
                f"Channels: one for each filter, so {filters}",
                f"Height: ${height}$",
                f"Width: ${width}$",
            ]
        ),
    )


@template
def same_size_padding(rng: Random) -> Question:
    kernel, size = rng.choice([3, 5, 7, 9, 11]), rng.choice([28, 32, 56, 64])
    padding = same_padding(kernel)
    wrong = [
        Wrong("padding-for-both-sides", kernel - 1, "That is the padding of both sides together."),
        Wrong("centre-counted", padding + 1, "That makes the output 2 larger than the input."),
    ]
    return Question(
        prompt=f"""
            A ${times((size, size))}$ image goes through a convolution with kernel size {kernel}
            and stride 1. How much padding on each side keeps its size?
        """,
        answer=number(padding, wrong=wrong),
        hint="How many pixels of width would be lost without padding?",
        solution=f"Without padding, $k - 1 = {kernel - 1}$ pixels are lost. Half of that on each "
        f"side, $p = {padding}$, makes up for it.",
    )


@template
def when_padding_keeps_size(rng: Random) -> Question:
    odd, even = rng.choice([3, 5, 7]), rng.choice([2, 4, 6])
    other = rng.choice([k for k in (3, 5, 7, 9) if k != odd])

    def layer(kernel: int, stride: int, padding: int) -> str:
        return f"Kernel {kernel}, stride {stride}, padding {padding}"

    def fails(name: str, kernel: int, stride: int, padding: int, why: str) -> Wrong:
        width = conv_output_size(32, kernel, stride, padding)
        return Wrong(name, layer(kernel, stride, padding), f"That gives width {width}. {why}")

    wrong = [
        fails(
            "same-padding-any-stride",
            other,
            2,
            same_padding(other),
            "$p = (k - 1)/2$ keeps the size only with stride 1.",
        ),
        fails(
            "same-padding-even-kernel",
            even,
            1,
            even // 2,
            "With an even kernel, no equal padding keeps the size.",
        ),
        fails("padding-for-both-sides", other, 1, other - 1, PADDING_ONCE),
    ]
    return Question(
        prompt="Which convolution turns an input of width 32 into an output of width 32? Padding "
        "is on each side.",
        answer=choice(layer(odd, 1, same_padding(odd)), wrong=wrong),
        hint="The rule $p = (k - 1)/2$ has conditions.",
        solution=f"${output_size_working(32, odd, 1, same_padding(odd))}$. The rule "
        f"$p = (k - 1)/2$ keeps the size only for an odd kernel with stride 1.",
    )
