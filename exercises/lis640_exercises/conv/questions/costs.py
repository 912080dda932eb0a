"""What a convolution costs, beside a fully connected layer."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    choices,
    exam_template,
    number,
    template,
)
from lis640_solutions.shapes import (
    conv_multiply_adds,
    conv_output_size,
    conv_parameters,
    linear_parameters,
)

from ...question_tools import (
    product,
    times,
)


@template
def why_not_fully_connected(rng: Random) -> Question:
    true = [
        "It reuses the same weights at every position",
        "Each output looks at a small patch of neighbouring pixels",
        "Its number of weights does not grow with the image's size",
    ]
    wrong = [
        Wrong(
            "conv-is-nonlinear",
            "It is non-linear even without an activation",
            "A convolution is as linear as a fully connected layer.",
        ),
        Wrong(
            "conv-is-more-general",
            "It can express maps that no fully connected layer can",
            "It is a fully connected layer with most weights zero and the rest shared.",
        ),
        Wrong(
            "conv-ignores-rotation",
            "Its output does not change when the image is rotated",
            "Sharing weights handles shifts. A rotated pattern needs another filter.",
        ),
    ]
    return Question(
        prompt="Which of these are true of a convolution layer, and make it better suited to "
        "images than a fully connected layer?",
        answer=choices(
            rng.sample(true, rng.randint(2, 3)), wrong=rng.sample(wrong, rng.randint(2, 3))
        ),
        hint="Think of what one filter sees, and of where it is used.",
        solution="""
            A small filter looks at neighbouring pixels and is shared by all positions, so it needs
            few weights whatever the image's size. It is still linear: a fully connected layer
            could do the same, but would have to learn each position separately.
        """,
    )


@template
def fully_connected_cost(rng: Random) -> Question:
    size, filters = rng.choice([10, 20, 30]), rng.randint(2, 9)
    inputs, outputs = 3 * size * size, filters * size * size
    weights, shared = (
        linear_parameters(inputs, outputs, bias=False),
        conv_parameters(3, filters, 3, bias=False),
    )
    wrong = [
        Wrong(
            "sizes-added",
            inputs + outputs,
            "Every output has a weight for every input, so the sizes multiply.",
        ),
        Wrong(
            "weights-shared",
            inputs * filters,
            "Each position of each output map needs weights of its own.",
        ),
    ]
    return Question(
        prompt=f"""
            How many weights does a **fully connected** layer need to turn a
            ${times((3, size, size))}$ image into an output of ${times((filters, size, size))}$?
            Leave out the biases.
        """,
        answer=number(weights, wrong=wrong),
        hint="Flatten the input and the output.",
        solution=rf"""
            It joins {inputs:,} inputs to {outputs:,} outputs, which takes {weights:,} weights. A
            convolution with {filters} filters of $3 \times 3$ and padding 1 gives the same shape
            with {shared}.
        """,
    )


@exam_template
def conv_parameter_count(rng: Random) -> Question:
    channels, filters = rng.choice([3, 4, 6, 8, 16]), rng.choice([10, 12, 20, 30, 32, 40])
    kernel, size = rng.choice([3, 5]), rng.choice([28, 32, 64])
    count = conv_parameters(channels, filters, kernel)
    weights = conv_parameters(channels, filters, kernel, bias=False)
    wrong = [
        Wrong("bias-missing", weights, "Each filter has a bias too."),
        Wrong("bias-count", weights + 1, "There is a bias for each filter, not one for the layer."),
        Wrong(
            "input-channels-missing",
            conv_parameters(1, filters, kernel),
            f"Each filter spans all {channels} input channels.",
        ),
        Wrong(
            "bias-count",
            weights + channels * filters,
            "A filter has one bias, however many channels it spans.",
        ),
    ]
    return Question(
        prompt=f"""
            An input of shape $(C, H, W) = {(channels, size, size)}$ goes through a convolution
            with {filters} filters of ${times((kernel, kernel))}$. How many learnable parameters
            does the layer have, biases included?
        """,
        answer=number(count, wrong=wrong),
        hint="Count one filter first. How deep is it?",
        solution=f"""
            One filter has ${product(channels, kernel, kernel)} = {weights // filters}$ weights and
            a bias, so the layer has ${product(filters, count // filters)} = {count}$ parameters.
            The image's size plays no part.
        """,
    )


@exam_template
def conv_multiply_add_count(rng: Random) -> Question:
    channels, filters, kernel = (
        rng.choice([2, 3, 4, 8]),
        rng.choice([5, 6, 10, 16, 20]),
        rng.choice([3, 5]),
    )
    size = rng.choice([10, 20, 30]) + kernel - 1
    out = conv_output_size(size, kernel)
    count = conv_multiply_adds(channels, filters, kernel, out, out)
    wrong = [
        Wrong(
            "input-size-for-output",
            conv_multiply_adds(channels, filters, kernel, size, size),
            "Count the output's positions, not the input's.",
        ),
        Wrong(
            "input-channels-missing",
            count // channels,
            f"Each filter spans all {channels} input channels.",
        ),
        Wrong(
            "operations-counted-twice",
            2 * count,
            "A multiplication with its addition counts once here.",
        ),
        Wrong(
            "outputs-miscounted",
            count // out**2,
            "That counts each weight once. It is used at every output position.",
        ),
    ]
    return Question(
        prompt=f"""
            An input of shape $(C, H, W) = {(channels, size, size)}$ goes through a convolution
            with {filters} filters of ${times((kernel, kernel))}$, stride 1 and no padding.

            How many multiply-adds does that take? A multiplication with its addition counts once,
            and biases do not count.
        """,
        answer=number(count, wrong=wrong),
        hint="Multiply the number of output values by the cost of one.",
        solution=f"""
            The output is ${times((filters, out, out))}$, which is {filters * out * out:,} values.
            Each is a dot product of ${product(channels, kernel, kernel)} = {channels * kernel**2}$
            terms. That makes {count:,} multiply-adds.
        """,
    )
