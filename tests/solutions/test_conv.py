import subprocess
import sys

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.testing import assert_close

from lis640_solutions import conv, shapes


def tensors(*sizes):
    torch.manual_seed(0)
    return [torch.randn(size, dtype=torch.float64) for size in sizes]


@pytest.mark.parametrize("kernel", [(1, 1), (3, 3), (2, 4), (5, 1)])
@pytest.mark.parametrize("stride", [1, 2, 3])
@pytest.mark.parametrize("padding", [0, 1, 2])
def test_matches_torch(kernel, stride, padding):
    x, w, b = tensors((2, 3, 5, 8), (4, 3, *kernel), 4)
    out, pullback = torch.func.vjp(lambda *args: F.conv2d(*args, stride, padding), x, w, b)
    grad_out = torch.randn_like(out)
    assert_close(conv.conv2d_forward(x, w, b, stride, padding), out)
    assert_close(conv.conv2d_backward(grad_out, x, w, stride, padding), pullback(grad_out))
    assert shapes.conv_output_size(8, kernel[1], stride, padding) == out.shape[3]


def test_merged_layers_equal_the_stack():
    x, w1, b1, w2, b2 = tensors((2, 3, 7, 8), (4, 3, 2, 3), 4, (5, 4, 3, 2), 5)
    merged = conv.merge_conv_layers(w1, b1, w2, b2)
    assert_close(F.conv2d(x, *merged), F.conv2d(F.conv2d(x, w1, b1), w2, b2))


@pytest.mark.parametrize("kernel", [1, 3, 5, 11])
def test_same_padding_keeps_the_size(kernel):
    x, w = tensors((1, 1, 6, 7), (1, 1, kernel, kernel))
    assert F.conv2d(x, w, padding=shapes.same_padding(kernel)).shape == x.shape


def test_an_even_kernel_has_no_same_padding():
    with pytest.raises(ValueError, match="even kernel size 4"):
        shapes.same_padding(4)


@pytest.mark.parametrize(
    ("kernels", "strides"), [([5], [3]), ([3, 3, 3], [1, 1, 1]), ([5, 2, 3], [2, 3, 2])]
)
def test_receptive_field_is_the_span_of_inputs_that_reach_one_output(kernels, strides):
    x = out = torch.ones(1, 1, 64, requires_grad=True)
    for kernel, stride in zip(kernels, strides, strict=True):
        out = F.avg_pool1d(out, kernel, stride)
    out[0, 0, 0].backward()
    assert shapes.receptive_field(kernels, strides) == x.grad.nonzero().max() + 1


@pytest.mark.parametrize("bias", [True, False])
def test_parameter_counts_match_torch(bias):
    def count(layer):
        return sum(p.numel() for p in layer.parameters())

    assert shapes.conv_parameters(3, 6, 5, bias) == count(nn.Conv2d(3, 6, 5, bias=bias))
    assert shapes.linear_parameters(7, 4, bias) == count(nn.Linear(7, 4, bias=bias))


def test_multiply_adds_counts_every_product():
    products = F.conv2d(torch.ones(1, 3, 9, 12), torch.ones(6, 3, 5, 5))
    assert shapes.conv_multiply_adds(3, 6, 5, *products.shape[2:]) == products.sum()


def test_shapes_and_formulas_need_no_torch():
    code = "import sys, lis640_solutions.shapes, lis640_solutions.formulas; print(*sys.modules)"
    assert "torch" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
