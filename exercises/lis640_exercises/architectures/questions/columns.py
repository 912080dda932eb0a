"""The columns of a table of layers: each blank, its misconceptions and its working."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lis640_grader.questions import (
    Answer,
    Question,
    Wrong,
    number,
    pipe_table,
    shape,
    table,
)
from lis640_solutions.layer_tables import (
    BYTES_PER_VALUE,
    Layer,
)
from lis640_solutions.shapes import conv_parameters

from ...question_tools import (
    bullets,
    output_size_working,
    product,
    times,
    visible,
)

NOTATION = (
    r'"conv 6@5" has 6 filters of $5 \times 5$. Padding is on each side, and sizes are rounded '
    "down. Shapes are $(C, H, W)$, for one image."
)
LINEAR_NOTATION = '"linear 10" flattens its input and has 10 units.'


def is_conv(layer: Layer) -> bool:
    return layer.name.startswith("conv")


def _window(layer: Layer) -> list[int]:
    """The kernel, the stride and any padding, which end the layer's description."""
    return [int(part.replace("@", " ").split()[-1]) for part in layer.description.split(",")]


def _inputs_per_output(layer: Layer) -> list[int]:
    """The sizes of what one output value of a convolution or a linear layer is computed from."""
    if is_conv(layer):
        return [layer.input_shape[0], _window(layer)[0], _window(layer)[0]]
    return list(layer.input_shape)


def _shape(layer: Layer) -> tuple[Answer, str]:
    channels, size, _ = layer.shape
    wrong = [
        Wrong(
            "keeps-input-channels",
            (layer.input_shape[0], size, size),
            "Each filter makes one output channel.",
        ),
        Wrong(
            "last-window-missing",
            (channels, size - 1, size - 1),
            "The quotient counts the window's moves. Add 1 for its first position.",
        ),
    ]
    width = output_size_working(layer.input_shape[1], *_window(layer))
    return shape(
        layer.shape, wrong=visible(layer.shape, wrong)
    ), f"${width}$, so the output is ${times(layer.shape)}$"


def _parameters(layer: Layer) -> tuple[Answer, str]:
    if not layer.parameters:
        return number(0), "pooling has no parameters"
    outputs, inputs = layer.shape[0], _inputs_per_output(layer)
    wrong = [
        Wrong("bias-missing", layer.parameters - outputs, "Each filter or unit has a bias too.")
    ]
    if is_conv(layer):
        wrong.append(
            Wrong(
                "input-channels-missing",
                conv_parameters(1, outputs, inputs[1]),
                "Each filter spans all the input channels.",
            )
        )
    working = rf"${outputs} \cdot ({product(*inputs)} + 1)$ = {layer.parameters:,} parameters"
    return number(layer.parameters, wrong=visible(layer.parameters, wrong)), working


def _memory(layer: Layer) -> tuple[Answer, str]:
    wrong = [
        Wrong(
            "values-for-bytes",
            math.prod(layer.shape),
            f"That counts the values. Each takes {BYTES_PER_VALUE} bytes.",
        ),
        Wrong(
            "input-size-for-output",
            math.prod(layer.input_shape) * BYTES_PER_VALUE,
            "That is the memory of the layer's input.",
        ),
    ]
    working = f"${product(*layer.shape, BYTES_PER_VALUE)}$ = {layer.memory:,} bytes"
    return number(layer.memory, wrong=visible(layer.memory, wrong)), working


def _multiply_adds(layer: Layer) -> tuple[Answer, str]:
    count, inputs = layer.multiply_adds, _inputs_per_output(layer)
    if not count:
        return number(0), "pooling takes no multiply-adds"
    wrong = [
        Wrong(
            "operations-counted-twice",
            2 * count,
            "A multiplication with its addition counts once here.",
        ),
        Wrong(
            "outputs-miscounted",
            layer.shape[0] * math.prod(inputs),
            "That counts each weight once. It is used at every output position.",
        ),
        Wrong("bias-counted", count + math.prod(layer.shape), "Biases do not count here."),
    ]
    outputs = f"${product(*layer.shape)}$ outputs, each of ${product(*inputs)}$ terms"
    working = f"{outputs}, take {count:,} multiply-adds"
    return number(count, wrong=visible(count, wrong)), working


@dataclass(frozen=True)
class _Column:
    title: str
    convention: str
    hint: str
    cell: Callable[[Layer], tuple[Answer, str]]  # the blank, and how it is worked out


SHAPE = _Column(
    "Output shape", NOTATION, r"A width $W$ becomes $\lfloor (W - k + 2p) / s \rfloor + 1$.", _shape
)


PARAMETERS = _Column(
    "Parameters",
    "Every convolution and linear layer has biases.",
    "Each filter or unit has a weight for everything that it looks at, and a bias.",
    _parameters,
)


MEMORY = _Column(
    "Memory (bytes)",
    f"Memory is that of the layer's output, at {BYTES_PER_VALUE} bytes per value.",
    "Memory follows from the output's shape.",
    _memory,
)


MULTIPLY_ADDS = _Column(
    "Multiply-adds",
    "A multiplication with its addition is one multiply-add, and biases and pooling take none.",
    "Operations are the number of outputs times the cost of one.",
    _multiply_adds,
)


def fill_in(opening: str, layers: Sequence[Layer], *columns: _Column) -> Question:
    """A table with a row for each layer, and a blank in each of the columns."""
    cells = [[column.cell(layer) for column in columns] for layer in layers]
    rows: list[list[str | Answer]] = [
        [layer.name, layer.description, *(blank for blank, _ in row)]
        for layer, row in zip(layers, cells, strict=True)
    ]
    notations = [NOTATION if len(layer.shape) > 1 else LINEAR_NOTATION for layer in layers]
    conventions = dict.fromkeys([*notations, *(column.convention for column in columns)])
    return Question(
        prompt=f"{opening} Fill in the table.\n\n{bullets(conventions)}",
        answer=table(["Layer", "Kind", *(column.title for column in columns)], rows),
        hint=" ".join(column.hint for column in columns),
        solution=bullets(
            f"{layer.name}: {working}"
            for layer, row in zip(layers, cells, strict=True)
            for _, working in row
        ),
    )


def part_of(network: str, layers: Sequence[Layer]) -> str:
    return f"In {network}, {layers[0].name} gets ${times(layers[0].input_shape)}$ input values."


def listing(layers: Sequence[Layer]) -> str:
    rows = [(layer.name, layer.description, f"${times(layer.shape)}$") for layer in layers]
    return pipe_table(["Layer", "Kind", "Output"], rows)
