"""Two layers, without and with an activation between them."""

from collections.abc import Iterator

import numpy as np

from lis640_grader import Case, Draw, exercise
from lis640_solutions import linear

from .common import (
    AVERAGED,
    AVERAGED_FORMS,
    B2,
    BIAS_FORMS,
    BIAS_GRADIENT,
    NO_BIAS,
    SIZES,
    W2,
    B,
    W,
    X,
)


def _two_layers(draw: Draw) -> Iterator[Case]:
    """Hidden units are clear of ReLU's kink, with some on each side."""
    yield Case("small whole numbers", X, W, B, W2, B2)
    for label, (n, d, h, m) in SIZES.items():
        while True:
            x, w1, b1 = draw.signed(n, d), draw.signed(d, h), draw.signed(h)
            z = x @ w1 + b1
            if np.abs(z).min() > 0.05 and z.min() < 0 < z.max():
                break
        yield Case(label, x, w1, b1, draw.signed(h, m), draw.signed(m))


@exercise(linear.merge_linear_layers, returns="w b")
def merge_linear_layers(draw: Draw) -> Iterator[Case]:
    r"""Two linear layers with nothing between them are one linear layer in disguise. Multiply out

    $$(x W_1 + b_1)\,W_2 + b_2$$

    and collect what multiplies $x$ and what does not. Depth adds no power without an activation.
    """
    for case in _two_layers(draw):
        yield Case(case.label, *case.args[1:])


merge_linear_layers.slip(
    "first-bias-not-transformed",
    "The first bias is an input to the second layer, so it passes through the second weights too.",
    {"b1 @ w2 + b2": "b1 + b2"},
    {"b1 @ w2 + b2": "b2"},
)
merge_linear_layers.slip(*NO_BIAS, {"b1 @ w2 + b2": "b1 @ w2"})
merge_linear_layers.slip(
    "product-order",
    "A matrix product is in the wrong order. x meets the first layer first, from the left.",
    {"w1 @ w2,": "w2 @ w1,"},
    {"b1 @ w2 +": "w2 @ b1 +"},
    {"w1 @ w2, b1 @ w2": "w2 @ w1, w2 @ b1"},
)


@exercise(linear.two_layer_forward, returns="scores")
def two_layer_forward(draw: Draw) -> Iterator[Case]:
    r"""A ReLU between two linear layers lets a network bend its boundaries:

    $$\text{scores} = \max(0,\; x W_1 + b_1)\,W_2 + b_2$$

    The scores themselves get no activation: the loss takes them as they are.
    """
    yield from _two_layers(draw)


_OUT = "linear_forward(hidden, w2, b2)"
two_layer_forward.slip(*NO_BIAS, {"(x, w1, b1)": "(x, w1, 0)"}, {"w2, b2)": "w2, 0)"})
two_layer_forward.slip(
    "activation-missing",
    "There is no ReLU between the layers, so the whole network is still one linear function.",
    {"relu_forward": ""},
    {"relu_forward": "", _OUT: f"{_OUT}.relu()"},
)
two_layer_forward.slip(
    "activation-on-scores",
    "The scores go through an activation too. Return them as the second layer gives them.",
    {_OUT: f"{_OUT}.relu()"},
    {_OUT: f"{_OUT}.softmax(dim=1)"},
)
two_layer_forward.slip(
    "bias-after-activation",
    "The first bias is added after the ReLU. It is part of the first layer, and comes before.",
    {"linear_forward(x, w1, b1))": "x @ w1) + b1"},
)


@exercise(
    linear.two_layer_backward,
    backward_of=linear.two_layer_forward,
    gradient_of="x w1 b1 w2 b2",
    returns="dx dw1 db1 dw2 db2",
    weights={"dx": 1},
)
def two_layer_backward(draw: Draw) -> Iterator[Case]:
    r"""**Backpropagation** walks the network in reverse. Work out $z = x W_1 + b_1$ and
    $h = \max(0, z)$ again. Then take the gradient back through the second layer, the ReLU and the
    first layer, handing each step's result to the next as its `grad_out`.

    This only computes gradients. Changing the weights is the optimizer's job.
    """
    yield from _two_layers(draw)


two_layer_backward.slip(*AVERAGED, *AVERAGED_FORMS)
two_layer_backward.slip(*BIAS_GRADIENT, *BIAS_FORMS)
two_layer_backward.slip(
    "activation-skipped",
    "The gradient goes straight past the ReLU. Units that were switched off must pass none back.",
    {"relu_backward(dhidden, z)": "dhidden"},
    {"relu_backward(dhidden, z)": "dhidden", "relu_forward(z)": "z"},
)
two_layer_backward.slip(
    "tests-sign-of-gradient",
    "ReLU is applied to the gradient. Its gate depends on the sign of the hidden layer's input.",
    {"(dhidden, z)": "(dhidden, dhidden)"},
)
two_layer_backward.slip(
    "output-used-as-slope",
    "The gradient is multiplied by the ReLU's output. It needs the ReLU's slope, which is 0 or 1.",
    {"relu_backward(dhidden, z)": "dhidden * relu_forward(z)"},
)
two_layer_backward.slip(
    "hidden-before-activation",
    "dw2 uses the hidden values from before the ReLU. The second layer's input is what comes out.",
    {"relu_forward(z)": "z"},
)
two_layer_backward.slip(
    "bias-missing",
    "The hidden layer is worked out without b1, so it is not the one of the forward pass.",
    {"(x, w1, b1)": "(x, w1, 0)"},
)
