"""LeNet-5 and AlexNet. Each question prints the layers and the conventions that it uses."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    exam_template,
    ordering,
    template,
)
from lis640_solutions.layer_tables import (
    ALEXNET,
    LENET5,
    conv_step,
    layer_table,
    pool_step,
)

from ...question_tools import (
    choice_among,
    times,
)
from .columns import (
    MEMORY,
    MULTIPLY_ADDS,
    NOTATION,
    PARAMETERS,
    SHAPE,
    fill_in,
    is_conv,
    listing,
    part_of,
)


@template
def lenet_shapes(rng: Random) -> Question:
    return fill_in(part_of("LeNet-5", LENET5), LENET5[:4], SHAPE)


@template
def lenet_parameters(rng: Random) -> Question:
    layers = LENET5[rng.choice([0, 2]) :][:3]
    return fill_in(part_of("LeNet-5", layers), layers, PARAMETERS)


@template
def lenet_order(rng: Random) -> Question:
    first, pool, second, flatten, hidden, scores = steps = [
        "Convolution with 6 filters, ReLU",
        r"Max-pooling to $14 \times 14$",
        "Convolution with 16 filters, ReLU, max-pooling",
        "Flatten",
        "Linear layers of 120 and 84 units, each with ReLU",
        "Linear layer of 10 units",
    ]
    wrong = [
        Wrong(
            "channels-shrink",
            [second, pool, first, flatten, hidden, scores],
            "The channels grow as the maps shrink: 6 filters come before 16.",
        )
    ]
    return Question(
        prompt=r"Put the parts of LeNet-5 in order, from the $32 \times 32$ image to the scores.",
        answer=ordering(steps, wrong=wrong),
        hint="The maps get smaller and more numerous, and then a classifier takes over.",
        solution=f"Two rounds of convolution and pooling find features. They are flattened to 400 "
        f"values, which three linear layers classify.\n\n{listing(LENET5)}",
    )


@exam_template
def alexnet_shapes(rng: Random) -> Question:
    layers = ALEXNET[rng.randrange(5) :][:4]
    return fill_in(part_of("AlexNet", layers), layers, SHAPE)


@exam_template
def alexnet_conv_layer(rng: Random) -> Question:
    layers = [rng.choice([layer for layer in ALEXNET if is_conv(layer)])]
    return fill_in(part_of("AlexNet", layers), layers, SHAPE, PARAMETERS, MEMORY, MULTIPLY_ADDS)


@exam_template
def alexnet_linear_layer(rng: Random) -> Question:
    layers = [rng.choice(ALEXNET[-3:])]
    return fill_in(part_of("AlexNet", layers), layers, PARAMETERS, MEMORY, MULTIPLY_ADDS)


@template
def alexnet_table(rng: Random) -> Question:
    column = rng.choice([PARAMETERS, MEMORY, MULTIPLY_ADDS])
    return fill_in(part_of("AlexNet", ALEXNET), ALEXNET, column)


@exam_template
def alexnet_variant(rng: Random) -> Question:
    """AlexNet has few layers to choose from, so this changes its numbers."""
    size = rng.randrange(99, 260, 4)
    layers = layer_table(
        (3, size, size),
        conv_step(
            "conv1",
            rng.choice([32, 40, 48, 50, 80, 96]),
            rng.choice([7, 9, 11]),
            stride=4,
            padding=2,
        ),
        pool_step("pool1", 3, stride=2),
    )
    opening = (
        f"A variant of AlexNet starts with these layers, on an image of ${times((3, size, size))}$."
    )
    return fill_in(opening, layers, SHAPE, PARAMETERS, MEMORY, MULTIPLY_ADDS)


@template
def alexnet_costliest_layer(rng: Random) -> Question:
    measure, unit, lesson = rng.choice(
        [
            ("parameters", "parameters", "Most of the parameters are in the linear layers."),
            ("memory", "bytes of output", "Most of the memory goes to the early, large maps."),
            ("multiply_adds", "multiply-adds", "Most of the work is in the convolutions."),
        ]
    )
    costs = {layer.name: getattr(layer, measure) for layer in ALEXNET}
    options = {
        name: Wrong(f"{name}-costliest", name, f"{name} has only {costs[name]:,} {unit}.")
        for name in ("conv1", "conv2", "conv4", "fc6", "fc7")
    }
    top = max(costs, key=lambda name: costs[name])
    return Question(
        prompt=f"""
            Which layer of AlexNet has the most {unit}? Its input is
            ${times(ALEXNET[0].input_shape)}$. {NOTATION}

            {listing(ALEXNET)}
        """,
        answer=choice_among(options.values(), options[top]),
        hint="Rough products are enough. A convolution reuses each weight at every position.",
        solution=f"{top}, with {costs[top]:,} {unit}. {lesson}",
    )
