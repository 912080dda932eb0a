"""LeNet-5 and AlexNet layer by layer: output shape, parameters, memory and operations.

All figures are for one image. Every convolution and linear layer has a bias, and a value takes
4 bytes. Biases, ReLU and pooling cost no multiply-adds. This module needs no torch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod

from .shapes import conv_multiply_adds, conv_output_size, conv_parameters, linear_parameters

BYTES_PER_VALUE = 4

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Layer:
    name: str
    description: str
    input_shape: Shape
    shape: Shape  # of the output
    parameters: int = 0
    multiply_adds: int = 0

    @property
    def memory(self) -> int:
        """The bytes that the layer's output takes."""
        return prod(self.shape) * BYTES_PER_VALUE


Step = Callable[[Shape], Layer]  # a layer that does not know its input yet


def conv_step(name: str, filters: int, kernel: int, stride: int = 1, padding: int = 0) -> Step:
    def layer(shape: Shape) -> Layer:
        channels, *sizes = shape
        height, width = (conv_output_size(size, kernel, stride, padding) for size in sizes)
        return Layer(
            name,
            f"conv {filters}@{kernel}, stride {stride}, padding {padding}",
            shape,
            (filters, height, width),
            conv_parameters(channels, filters, kernel),
            conv_multiply_adds(channels, filters, kernel, height, width),
        )

    return layer


def pool_step(name: str, kernel: int, stride: int) -> Step:
    def layer(shape: Shape) -> Layer:
        channels, *sizes = shape
        pooled = (conv_output_size(size, kernel, stride) for size in sizes)
        return Layer(name, f"max-pool {kernel}, stride {stride}", shape, (channels, *pooled))

    return layer


def linear_step(name: str, outputs: int) -> Step:
    def layer(shape: Shape) -> Layer:
        inputs = prod(shape)  # feature maps are flattened first
        parameters = linear_parameters(inputs, outputs)
        return Layer(name, f"linear {outputs}", shape, (outputs,), parameters, inputs * outputs)

    return layer


def layer_table(shape: Shape, *steps: Step) -> tuple[Layer, ...]:
    """Pass an input of the given (C, H, W) shape through the steps, and list the layers."""
    layers = []
    for step in steps:
        layers.append(step(shape))
        shape = layers[-1].shape
    return tuple(layers)


LENET5 = layer_table(
    (1, 32, 32),
    conv_step("conv1", 6, 5),
    pool_step("pool1", 2, stride=2),
    conv_step("conv2", 16, 5),
    pool_step("pool2", 2, stride=2),
    linear_step("fc3", 120),
    linear_step("fc4", 84),
    linear_step("fc5", 10),
)

ALEXNET = layer_table(
    (3, 227, 227),
    conv_step("conv1", 64, 11, stride=4, padding=2),
    pool_step("pool1", 3, stride=2),
    conv_step("conv2", 192, 5, padding=2),
    pool_step("pool2", 3, stride=2),
    conv_step("conv3", 384, 3, padding=1),
    conv_step("conv4", 256, 3, padding=1),
    conv_step("conv5", 256, 3, padding=1),
    pool_step("pool5", 3, stride=2),
    linear_step("fc6", 4096),
    linear_step("fc7", 4096),
    linear_step("fc8", 1000),
)
