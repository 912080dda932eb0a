"""The inputs and the mistakes that all activations share."""

from collections.abc import Iterator

import numpy as np

from lis640_grader import Case, Draw

SCALAR_CODE = (
    "scalar-code",
    "The code treats x as one number, but x is a tensor of many. Python's own if, max and math "
    "functions cannot work element by element; torch's functions can.",
)
ARGUMENTS_SWAPPED = (
    "arguments-swapped",
    "grad_out and x have changed places. The derivative is taken at x, the second argument, and "
    "then multiplies grad_out, the first.",
)
OUTPUT_AS_SLOPE = (
    "output-used-as-slope",
    "grad_out is multiplied by the activation's value. It needs the activation's slope, which "
    "does not grow with x.",
)
ZERO, EXTREMES = "exactly zero among others", "inputs up to 30"
SWAP = {"grad_out: Tensor, x: Tensor": "x: Tensor, grad_out: Tensor"}


def inputs(draw: Draw) -> Iterator[Case]:
    """Never exactly 0, where the ReLUs have no derivative."""
    yield Case("one number", np.array([float(draw.integer(1, 3))]))
    yield Case("small whole numbers", np.array([-2.0, -1.0, 1.0, 3.0]))
    yield Case("a vector", draw.signed(6))
    yield Case("a matrix", draw.signed(2, 3, high=3))
    yield Case("a square matrix", draw.signed(3, 3))
    yield Case("a single column", draw.signed(4, 1))
    yield Case("a batch of images", draw.signed(2, 1, 2, 3))
    yield Case("only positive inputs", draw.uniform(4, low=0.2, high=3))
    yield Case("only negative inputs", draw.uniform(4, low=-3, high=-0.2))
    yield Case("close to zero", draw.signed(1, 4, low=0.01, high=0.09))
    yield Case("moderately large inputs", draw.signed(4, low=3, high=7))
    yield Case(EXTREMES, np.append(draw.signed(4, high=10), [-30.0, 30.0]))


def inputs_and_zero(draw: Draw) -> Iterator[Case]:
    yield from inputs(draw)
    yield Case(ZERO, np.append(draw.signed(2), [0.0, 0.0]))
