"""Stacked convolutions: the receptive field, and what they equal without activations."""

import math
from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    array,
    choice,
    exam_template,
    formula,
    num,
    number,
    template,
    tex_array,
)
from lis640_solutions.shapes import (
    receptive_field,
)

from ...question_tools import (
    bullets,
    dot,
    nonzero,
    product,
    tensor,
    times,
    total,
)
from .shared import FLIPPED


@template
def receptive_field_of_stack(rng: Random) -> Question:
    kernels, strides = (
        [rng.choice([3, 5]) for _ in range(3)],
        [rng.randint(1, 2), rng.randint(1, 2), 1],
    )
    field = receptive_field(kernels, strides)
    wrong = [
        Wrong(
            "filter-size-only",
            kernels[-1],
            "The receptive field is the filter's size only for one layer. It grows with depth.",
        ),
        Wrong(
            "stride-ignored",
            receptive_field(kernels, [1, 1, 1]),
            "After a stride, neighbouring values lie further apart in the input.",
        ),
        Wrong(
            "kernels-multiplied",
            math.prod(kernels),
            "Neighbouring windows overlap, so kernel sizes do not multiply.",
        ),
    ]
    layers = [f"kernel {k}, stride {s}" for k, s in zip(kernels, strides, strict=True)]
    gains = " + ".join(product(k - 1, math.prod(strides[:at])) for at, k in enumerate(kernels))
    return Question(
        prompt=f"""
            An image goes through three convolutions, in this order:

            {bullets(layers)}

            How many input pixels wide is the receptive field of one output value, far from the
            edges?
        """,
        answer=number(field, wrong=wrong),
        hint="Start from one pixel. Each layer adds $k - 1$ steps. How long is a step there?",
        solution=f"Each layer adds $k - 1$ times the product of the strides before it: "
        f"$1 + {gains} = {field}$.",
    )


@template
def receptive_field_formula(rng: Random) -> Question:
    kernel = rng.choice([3, 5, 7])
    gain = receptive_field([kernel], [1]) - 1
    wrong = [
        Wrong(
            "filter-size-only",
            kernel,
            "The receptive field is the filter's size only for one layer. It grows with depth.",
        ),
        Wrong(
            "centre-counted",
            f"{kernel}*n",
            "Each layer adds $k - 1$, since its centre was already covered.",
        ),
        Wrong(
            "kernels-multiplied",
            f"{kernel}^n",
            "Neighbouring windows overlap, so kernel sizes do not multiply.",
        ),
    ]
    return Question(
        prompt=f"""
            A network stacks $n$ convolutions of ${times((kernel, kernel))}$, all with stride 1.
            How many input pixels wide is the receptive field of one output value, in terms of $n$?
        """,
        answer=formula(f"1 + {gain}*n", {"n": range(1, 12)}, wrong=wrong),
        hint="Draw one layer, then two. How much did the second add?",
        solution=f"Start from one pixel. Each layer adds {gain // 2} on either side, so the width "
        f"is $1 + {gain}n$.",
    )


@exam_template
def stacked_convolutions(rng: Random) -> Question:
    from lis640_solutions.conv import merge_conv_layers

    first, second = ([nonzero(rng, 4), nonzero(rng, 4)] for _ in range(2))
    no_bias = tensor([0])
    merged = merge_conv_layers(tensor([[[first]]]), no_bias, tensor([[[second]]]), no_bias)[
        0
    ].flatten()
    (a, b), (c, d) = first, second
    wrong = [
        Wrong("kernel-flipped", merged.flip(0), FLIPPED),
        Wrong(
            "second-filter-flipped",
            [a * d, a * c + b * d, b * c],
            "That slides one filter over the other. Substitute the first layer into the second.",
        ),
    ]
    return Question(
        prompt=f"""
            A signal goes through a 1-D convolution with the filter $u = {tex_array(first)}$, and
            then through one with $v = {tex_array(second)}$. There is no activation, bias or
            padding, strides are 1, and filters are not flipped.

            Give the single filter of length 3 that does the same.
        """,
        answer=array(merged, wrong=wrong),
        hint="Write the first layer's two outputs for the signal $[x_1, x_2, x_3]$, then apply "
        "$v$.",
        solution=f"""
            The first layer gives $h_1 = u_1 x_1 + u_2 x_2$ and $h_2 = u_1 x_2 + u_2 x_3$, and the
            second gives $v_1 h_1 + v_2 h_2$. Collect the terms:

            - $x_1$: ${product(c, a)} = {num(merged[0])}$
            - $x_2$: ${dot(second, [b, a])} = {num(merged[1])}$
            - $x_3$: ${product(d, b)} = {num(merged[2])}$

            Without an activation, stacked convolutions are one larger convolution, and so still
            linear.
        """,
    )


@exam_template
def what_stacked_convolutions_equal(rng: Random) -> Question:
    kernels = [rng.choice([3, 5, 7]) for _ in range(rng.randint(2, 3))]
    size = receptive_field(kernels, [1] * len(kernels))

    def single(kernel: int) -> str:
        return f"One convolution of ${times((kernel, kernel))}$"

    wrong = [
        Wrong(
            "depth-makes-nonlinear",
            "No single convolution",
            "Depth alone adds no non-linearity. Only an activation would.",
        ),
        Wrong("centre-counted", single(sum(kernels)), "Each further layer adds $k - 1$, not $k$."),
        Wrong(
            "filter-size-only",
            single(max(kernels)),
            "Each layer widens the patch that an output depends on.",
        ),
    ]
    listed = ", then ".join(f"${times((kernel, kernel))}$" for kernel in kernels)
    return Question(
        prompt=f"""
            Convolutions of {listed} are stacked with stride 1, no padding and **no activation**
            between them. What is the smallest layer that can do the same, whatever their weights
            are?
        """,
        answer=choice(single(size), wrong=wrong),
        hint="Is the stack linear? How many input pixels does one output depend on?",
        solution=f"""
            A linear map of a linear map is linear, so the stack is one convolution. Its kernel is
            as wide as the receptive field: ${total([1, *(k - 1 for k in kernels)])} = {size}$.
        """,
    )
