"""Forward and backward propagation."""

from random import Random

from lis640_grader.questions import (
    Question,
    Redraw,
    Wrong,
    array,
    factor,
    num,
    template,
    tex_array,
)

from ...question_tools import (
    choice_among,
    dot,
    integers,
    tensor,
)
from .shared import two_layers


@template
def what_backpropagation_does(rng: Random) -> Question:
    forward, backward, optimizer, _ = jobs = [
        Wrong(
            "takes-for-forward-pass",
            "It computes the predictions and the loss",
            "That is forward propagation.",
        ),
        Wrong(
            "takes-for-backpropagation",
            "It computes the loss's gradient for each weight",
            "That is backpropagation.",
        ),
        Wrong(
            "backprop-updates-weights",
            "It changes each weight so as to lower the loss",
            "Only the optimizer changes weights. Backpropagation just supplies the gradients.",
        ),
        Wrong(
            "takes-for-initialisation",
            "It gives each weight a random starting value",
            "That is initialisation, which happens once, before training.",
        ),
    ]
    stage, right = rng.choice(
        [
            ("backpropagation", backward),
            ("backpropagation", backward),
            ("forward propagation", forward),
            ("the optimizer", optimizer),
        ]
    )
    return Question(
        prompt=f"In one step of training, what does {stage} do?",
        answer=choice_among(jobs, right),
        hint="A training step has three stages, and only one of them alters the network.",
        solution="""
            Forward propagation computes the predictions and the loss. Backpropagation applies the
            chain rule to get the gradients, and changes no weight. The optimizer then uses those
            gradients to update the weights.
        """,
    )


@template
def linear_weight_gradient(rng: Random) -> Question:
    from lis640_solutions.linear import linear_backward

    x, upstream = integers(rng, 1, 4, 2, 2), integers(rng, -2, 2, 2, 2)
    _, dw, _ = linear_backward(upstream, x, x.new_zeros(2, 2))
    wrong = [
        Wrong("transposed", dw.T, "That is $G^T X$, the transpose of the gradient."),
        Wrong(
            "transpose-missing",
            x @ upstream,
            "That is $XG$. The sum must run over the samples, which needs $X^T$.",
        ),
        Wrong(
            "elementwise-product",
            x * upstream,
            "You multiplied entry by entry. This takes a matrix product.",
        ),
    ]
    return Question(
        prompt=rf"""
            A layer computes $Y = XW + b$, with a sample in each row of $X$. The gradient of the
            loss $L$ for $Y$ is $G$.

            $$X = {tex_array(x)}$$

            $$G = {tex_array(upstream)}$$

            What is $\partial L / \partial W$? It has the shape of $W$, and nothing is averaged.
        """,
        answer=array(dw, wrong=wrong),
        hint="Weight $(i, j)$ joins input $i$ to output $j$, once in every sample.",
        solution=rf"""
            Entry $(i, j)$ is column $i$ of $X$ dotted with column $j$ of $G$. The top left one is
            ${dot(x[:, 0], upstream[:, 0])} = {num(dw[0, 0])}$, and in all

            $$X^T G = {tex_array(dw)}$$
        """,
    )


@template
def backpropagate_by_hand(rng: Random) -> Question:
    from lis640_solutions.linear import two_layer_backward

    x, upstream = tensor([[rng.choice([-3, -2, 2, 3])]]), tensor([[rng.choice([-2, 2, 3])]])
    w1, b1, w2, _ = two_layers(rng, inputs=1)
    z, dh = (x @ w1 + b1)[0], (upstream @ w2.T)[0]
    if z.prod() >= 0:
        raise Redraw
    _, dw1, dz, _, _ = two_layer_backward(upstream, x, w1, b1, w2)
    wrong = [
        Wrong(
            "activation-skipped",
            x[0] * dh,
            "A unit whose input to the ReLU was negative passes no gradient back.",
        ),
        Wrong(
            "ignores-upstream-gradient",
            (dw1 / upstream)[0],
            r"That is $\partial y / \partial w_1$. Multiply by $\partial L / \partial y$.",
        ),
        Wrong("forgets-input", dz, "That is the gradient for $b_1$. For $w_1$, multiply by $x$."),
    ]
    return Question(
        prompt=rf"""
            A network with one input and two hidden units computes $z = x w_1 + b_1$ and
            $y = \text{{ReLU}}(z) \cdot w_2$, with $w_1 = {tex_array(w1[0])}$,
            $b_1 = {tex_array(b1)}$ and $w_2 = {tex_array(w2[:, 0])}$.

            For $x = {num(x)}$, the loss has $\partial L / \partial y = {num(upstream)}$. What is
            $\partial L / \partial w_1$?
        """,
        answer=array(dw1[0], wrong=wrong),
        hint="Run forward to see which units are active. Then go back through $w_2$, the ReLU and "
        "$x$.",
        solution=rf"""
            Forward, $z = {tex_array(z)}$. Going back through $w_2$ gives
            ${factor(upstream)} \cdot w_2 = {tex_array(dh)}$. The ReLU blocks the unit with
            $z < 0$, which leaves ${tex_array(dz)}$. Multiplying by $x$ gives ${tex_array(dw1[0])}$.
        """,
    )
