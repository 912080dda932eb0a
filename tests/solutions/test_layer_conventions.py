"""Layers, losses and optimizers keep their arguments' dtype and device, and never change them."""

import pytest
import torch

from lis640_solutions import activations, batchnorm, conv, linear, losses, optimizers, pooling

ROWS, IMAGES, FILTERS = [4, 3], [2, 3, 4, 4], [3, 3, 2, 2]
LABELS = torch.tensor([0, 1, 1, 0])

# A list stands for a float tensor of that shape.
CALLS = {
    activations.sigmoid_forward: [ROWS],
    activations.sigmoid_backward: [ROWS, ROWS],
    activations.tanh_forward: [ROWS],
    activations.tanh_backward: [ROWS, ROWS],
    activations.relu_forward: [ROWS],
    activations.relu_backward: [ROWS, ROWS],
    activations.leaky_relu_forward: [ROWS],
    activations.leaky_relu_backward: [ROWS, ROWS],
    linear.linear_forward: [ROWS, [3, 3], [3]],
    linear.linear_backward: [ROWS, ROWS, [3, 3]],
    linear.merge_linear_layers: [[3, 3], [3], [3, 3], [3]],
    linear.two_layer_forward: [ROWS, [3, 3], [3], [3, 3], [3]],
    linear.two_layer_backward: [ROWS, ROWS, [3, 3], [3], [3, 3]],
    losses.softmax_forward: [ROWS],
    losses.cross_entropy_loss: [ROWS, LABELS],
    losses.svm_loss: [ROWS, LABELS],
    losses.binary_cross_entropy_loss: [[4], LABELS],
    losses.binary_hinge_loss: [[4], 2 * LABELS - 1],
    conv.conv2d_forward: [IMAGES, FILTERS, [3], 2, 1],
    conv.conv2d_backward: [[2, 3, 3, 3], IMAGES, FILTERS, 2, 1],
    conv.merge_conv_layers: [FILTERS, [3], FILTERS, [3]],
    pooling.max_pool_forward: [IMAGES, (2, 2), 2, 1],
    pooling.max_pool_backward: [[2, 3, 3, 3], IMAGES, (2, 2), 2, 1],
    pooling.avg_pool_forward: [IMAGES, (2, 2), 2, 1],
    pooling.avg_pool_backward: [[2, 3, 3, 3], IMAGES, (2, 2), 2, 1],
    batchnorm.batchnorm_forward: [ROWS, [3], [3], [3], [3], True],
    batchnorm.batchnorm_backward: [ROWS, ROWS, [3]],
    batchnorm.spatial_batchnorm_forward: [IMAGES, [3], [3], [3], [3], True],
    batchnorm.spatial_batchnorm_backward: [IMAGES, IMAGES, [3]],
    batchnorm.fuse_batchnorm: [FILTERS, [3], [3], [3], [3], [3]],
    optimizers.sgd_step: [ROWS, ROWS, 0.1],
    optimizers.momentum_step: [ROWS, ROWS, ROWS, 0.1],
    optimizers.momentum_average_step: [ROWS, ROWS, ROWS, 0.1],
    optimizers.adagrad_step: [ROWS, ROWS, ROWS, 0.1],
    optimizers.rmsprop_step: [ROWS, ROWS, ROWS, 0.1],
    optimizers.adam_uncorrected_step: [ROWS, ROWS, ROWS, ROWS, 0.1],
    optimizers.adam_step: [ROWS, ROWS, ROWS, ROWS, 3, 0.1],
}
each_function = pytest.mark.parametrize("function", CALLS, ids=lambda f: f.__name__)


def arguments(function, dtype, device="cpu"):
    torch.manual_seed(0)
    values = [torch.rand(a).to(dtype) if isinstance(a, list) else a for a in CALLS[function]]
    return [a.to(device, copy=True) if torch.is_tensor(a) else a for a in values]


def outputs(result):
    return result if isinstance(result, tuple) else (result,)


@each_function
def test_keeps_dtype_and_arguments(function):
    for dtype in (torch.float16, torch.bfloat16, torch.float32, torch.float64):
        args = arguments(function, dtype)
        for out in outputs(function(*args)):
            assert out.dtype == dtype
            assert out.isfinite().all()
        torch.testing.assert_close(args, arguments(function, dtype), atol=0, rtol=0)


@each_function
def test_keeps_device(function):
    args = arguments(function, torch.float32, "meta")
    assert all(out.is_meta for out in outputs(function(*args)))
