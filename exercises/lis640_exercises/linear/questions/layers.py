"""Two layers, with and without an activation between them."""

from random import Random

from lis640_grader.questions import (
    Question,
    Redraw,
    Wrong,
    array,
    choice,
    exam_template,
    factor,
    num,
    number,
    template,
    tex_array,
)

from ...question_tools import (
    dot,
    integers,
    tensor,
)
from .shared import two_layers


@exam_template
def stacked_linear_weights(rng: Random) -> Question:
    from lis640_solutions.linear import merge_linear_layers

    w1, w2, no_bias = integers(rng, -2, 3, 2, 2), integers(rng, -2, 3, 2, 2), tensor([0, 0])
    w, _ = merge_linear_layers(w1, no_bias, w2, no_bias)
    wrong = [
        Wrong(
            "product-order",
            w2 @ w1,
            "That is $W_2 W_1$. The row $x$ meets $W_1$ first, and order matters.",
        ),
        Wrong(
            "elementwise-product",
            w1 * w2,
            "You multiplied entry by entry. Layers compose by the matrix product.",
        ),
        Wrong("layers-add", w1 + w2, "Layers in a row multiply. They do not add."),
    ]
    return Question(
        prompt=rf"""
            Two linear layers, with no biases and no activation, turn a row vector $x$ into
            $(xW_1)W_2$.

            $$W_1 = {tex_array(w1)}$$

            $$W_2 = {tex_array(w2)}$$

            Give the matrix $W$ of a single layer $xW$ that does the same for every $x$.
        """,
        answer=array(w, wrong=wrong),
        hint="Matrix products are associative: move the brackets.",
        solution=rf"""
            $(xW_1)W_2 = x(W_1 W_2)$, so the second layer adds no power. The top left entry is
            ${dot(w1[0], w2[:, 0])} = {num(w[0, 0])}$, and in all

            $$W = W_1 W_2 = {tex_array(w)}$$
        """,
    )


@exam_template
def two_layer_output(rng: Random) -> Question:
    from lis640_solutions.linear import two_layer_forward

    x, (w1, b1, w2, b2) = integers(rng, 1, 3, 2), two_layers(rng, inputs=2)
    z, y = x @ w1 + b1, two_layer_forward(x, w1, b1, w2, b2)[0]
    if z.prod() >= 0:
        raise Redraw
    wrong = [
        Wrong(
            "activation-missing",
            (z @ w2 + b2)[0],
            "You left out the ReLU: a negative hidden value becomes 0.",
        ),
        Wrong(
            "bias-after-activation",
            (((x @ w1).relu() + b1) @ w2 + b2)[0],
            "The bias $b_1$ is added before the ReLU.",
        ),
    ]
    return Question(
        prompt=rf"""
            A two-layer network computes $y = \text{{ReLU}}(xW_1 + b_1) \cdot w_2 + b_2$, with
            $b_1 = {tex_array(b1)}$, $w_2 = {tex_array(w2[:, 0])}$, $b_2 = {num(b2)}$ and

            $$W_1 = {tex_array(w1)}$$

            What is $y$ for the row vector $x = {tex_array(x)}$?
        """,
        answer=number(y, wrong=wrong),
        hint="Work from the inside out: $xW_1$, the bias, the ReLU, then the dot product.",
        solution=f"""
            $xW_1 = {tex_array(x @ w1)}$, and adding $b_1$ gives ${tex_array(z)}$. The ReLU makes
            that ${tex_array(z.relu())}$.

            So $y = {dot(z.relu(), w2[:, 0])} + {factor(b2)} = {num(y)}$.
        """,
    )


@exam_template
def two_layer_without_relu(rng: Random) -> Question:
    from lis640_solutions.linear import merge_linear_layers

    w1, b1, w2, b2 = two_layers(rng, inputs=1)
    w, b = map(float, merge_linear_layers(w1, b1, w2, b2))
    if abs(w) < 2:
        raise Redraw
    wrong = [
        Wrong(
            "first-bias-not-transformed",
            [w, b1.sum() + b2[0]],
            "The first biases pass through the second layer, so $w_2$ multiplies them.",
        ),
        Wrong("first-bias-lost", [w, b2[0]], "The first layer's biases contribute too."),
    ]
    return Question(
        prompt=rf"""
            A network with one input $x$ and two hidden units computes
            $y = \text{{ReLU}}(x w_1 + b_1) \cdot w_2 + b_2$, with $w_1 = {tex_array(w1[0])}$,
            $b_1 = {tex_array(b1)}$, $w_2 = {tex_array(w2[:, 0])}$ and $b_2 = {num(b2)}$.

            With the ReLU **removed**, it becomes $y = ax + c$. Give $a$ and $c$, in that order.
        """,
        answer=array([w, b], wrong=wrong),
        hint=r"Multiply out $(x w_1 + b_1) \cdot w_2 + b_2$, and collect the terms with $x$.",
        solution=rf"""
            - $a = w_1 \cdot w_2 = {dot(w1[0], w2[:, 0])} = {num(w)}$
            - $c = b_1 \cdot w_2 + b_2 = {dot(b1, w2[:, 0])} + {factor(b2)} = {num(b)}$

            Without its activation, the network is a single linear layer.
        """,
    )


@template
def why_network_is_linear(rng: Random) -> Question:
    depth = rng.randint(3, 9)
    wrong = [
        Wrong(
            "little-data-makes-linear",
            "It was trained on too little data",
            "Too little data causes overfitting. It does not limit what a network can express.",
        ),
        Wrong(
            "no-bias-makes-linear",
            "Its layers were built without any biases",
            "With ReLUs between its layers, a network is non-linear even without biases.",
        ),
        Wrong(
            "learning-rate-makes-linear",
            "It was trained with too low a learning rate",
            "The learning rate decides which weights are found, not what any weights can do.",
        ),
    ]
    return Question(
        prompt=f"Whatever its weights are, a network of {depth} fully connected layers computes "
        f"only a linear function of its input. Why?",
        answer=choice("It has no activations between its layers", wrong=wrong),
        hint="The claim holds for all weights, so it is about how the network is built.",
        solution=f"Without activations the {depth} weight matrices multiply into one, so the "
        f"network equals a single linear layer.",
    )
