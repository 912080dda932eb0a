"""Small convolutions by hand, forward and backward."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    array,
    factor,
    num,
    template,
    tex_array,
)

from ...question_tools import (
    bullets,
    dot,
    integers,
    nonzero,
    tensor,
    total,
)
from .shared import FLIPPED


@template
def convolve_by_hand(rng: Random) -> Question:
    from lis640_solutions.conv import conv2d_forward

    x, w, b = (
        integers(rng, 0, 3, 1, 1, 3, 3),
        integers(rng, -1, 2, 1, 1, 2, 2),
        tensor([nonzero(rng, 2)]),
    )
    out = conv2d_forward(x, w, b)[0, 0]
    wrong = [
        Wrong("kernel-flipped", conv2d_forward(x, w.flip(2, 3), b)[0, 0], FLIPPED),
        Wrong("bias-missing", out - b, "The bias is missing."),
        Wrong(
            "bias-repeated",
            out + 3 * b,
            "The bias is added once to each output, not once for each weight.",
        ),
    ]
    corner = dot(x[0, 0, :2, :2].flatten(), w.flatten())
    return Question(
        prompt=f"""
            Convolve the image $X$ with the filter $K$ and the bias $b = {num(b)}$. Use stride 1
            and no padding, and do not flip the filter.

            $$X = {tex_array(x[0, 0])}$$

            $$K = {tex_array(w[0, 0])}$$
        """,
        answer=array(out, wrong=wrong),
        hint="Lay the filter on each window, multiply entry by entry, add up, and add the bias.",
        solution=f"""
            The top left window gives ${corner} + {factor(b)} = {num(out[0, 0])}$. Sliding on gives

            $${tex_array(out)}$$
        """,
    )


@template
def conv_gradient_by_hand(rng: Random) -> Question:
    from lis640_solutions.conv import conv2d_backward

    x, w, upstream = (
        integers(rng, 1, 4, 4),
        tensor([nonzero(rng, 3), nonzero(rng, 3)]),
        tensor([nonzero(rng, 2) for _ in range(3)]),
    )
    g, image, kernel = (values.view(1, 1, 1, -1) for values in (upstream, x, w))
    dx = conv2d_backward(g, image, kernel)[0].flatten()
    wrong = [
        Wrong(
            "assigns-instead-of-accumulating",
            [*(upstream * w[0]), dx[3]],
            "An input that lies in two windows gets the sum of both gradients.",
        ),
        Wrong(
            "kernel-flipped",
            conv2d_backward(g, image, kernel.flip(3))[0].flatten(),
            "Each input gets the weight that multiplied it. You have the two swapped.",
        ),
        Wrong(
            "ignores-upstream-gradient",
            [w[0], w.sum(), w.sum(), w[1]],
            "Multiply each window's weights by its upstream gradient.",
        ),
    ]
    shares = [[0] * at + (upstream[at] * w).tolist() + [0] * (2 - at) for at in range(3)]
    return Question(
        prompt=rf"""
            A 1-D convolution computes $y_i = w_1 x_i + w_2 x_{{i+1}}$, with $w = {tex_array(w)}$
            and $x = {tex_array(x)}$. The upstream gradient is
            $\partial L / \partial y = {tex_array(upstream)}$.

            What is $\partial L / \partial x$?
        """,
        answer=array(dx, wrong=wrong),
        hint="Each output sends its gradient, times the filter, back to its own window.",
        solution=f"""
            Each output sends its gradient times $w$ back to its window:

            {bullets(f"From $y_{i}$: ${tex_array(share)}$" for i, share in enumerate(shares, 1))}

            These add up to ${tex_array(dx)}$.
        """,
    )


@template
def filter_gradient_by_hand(rng: Random) -> Question:
    from lis640_solutions.conv import conv2d_backward

    x, upstream = integers(rng, 1, 5, 4), tensor([nonzero(rng, 2) for _ in range(3)])
    _, dw, db = conv2d_backward(
        upstream.view(1, 1, 1, 3), x.view(1, 1, 1, 4), x.new_zeros(1, 1, 1, 2)
    )
    first, second, bias = *dw.flatten(), db[0]
    wrong = [
        Wrong(
            "assigns-instead-of-accumulating",
            [*(upstream[2] * x[2:]), bias],
            "That is the last window alone. A shared weight adds up all its uses.",
        ),
        Wrong(
            "ignores-upstream-gradient",
            [x[:3].sum(), x[1:].sum(), 3],
            "Multiply each window by its upstream gradient.",
        ),
    ]
    return Question(
        prompt=rf"""
            A 1-D convolution computes $y_i = w_1 x_i + w_2 x_{{i+1}} + b$ for
            $x = {tex_array(x)}$. The upstream gradient is
            $\partial L / \partial y = {tex_array(upstream)}$.

            Give the gradients of $L$ for $w_1$, $w_2$ and $b$, in that order.
        """,
        answer=array([first, second, bias], wrong=wrong),
        hint="Each parameter is used in all three outputs. What does it multiply in each?",
        solution=f"""
            A shared parameter adds up the gradients of all its uses.

            - $w_1$: ${dot(upstream, x[:3])} = {num(first)}$
            - $w_2$: ${dot(upstream, x[1:])} = {num(second)}$
            - $b$: ${total(upstream)} = {num(bias)}$
        """,
    )
