import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from lis640_solutions import batchnorm

FORMS = {
    "rows": ((6, 3), batchnorm.batchnorm_forward, batchnorm.batchnorm_backward),
    "images": (
        (2, 3, 4, 5),
        batchnorm.spatial_batchnorm_forward,
        batchnorm.spatial_batchnorm_backward,
    ),
}


def layer(shape):
    """x, gamma, beta, running_mean, running_var"""
    torch.manual_seed(0)
    return torch.randn(shape, dtype=torch.float64), *torch.rand(4, 3, dtype=torch.float64)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("training", [True, False])
def test_forward_matches_torch(form, training):
    shape, forward, _ = FORMS[form]
    x, gamma, beta, mean, var = layer(shape)
    torch_mean, torch_var = mean.clone(), var.clone()
    out = F.batch_norm(x, torch_mean, torch_var, gamma, beta, training, 0.3, 0.1)
    if training:  # torch's running variance is the unbiased one.
        samples = x.numel() / 3
        torch_var = 0.7 * var + (torch_var - 0.7 * var) * (samples - 1) / samples
    result = forward(x, gamma, beta, mean, var, training, 0.3, 0.1)
    assert_close(result, (out, torch_mean, torch_var))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("settings", [{}, {"eps": 0.1}])
def test_backward_matches_autograd(form, settings):
    shape, _, backward = FORMS[form]
    x, gamma, beta, _, _ = layer(shape)
    out, pullback = torch.func.vjp(
        lambda x, *affine: F.batch_norm(x, None, None, *affine, True, **settings), x, gamma, beta
    )
    grad_out = torch.randn_like(out)
    assert_close(backward(grad_out, x, gamma, **settings), pullback(grad_out))


def test_the_fused_convolution_equals_both_layers():
    x, gamma, beta, mean, var = layer((2, 4, 6, 5))
    w, b = torch.randn(3, 4, 2, 3, dtype=torch.float64), torch.randn(3, dtype=torch.float64)
    fused = batchnorm.fuse_batchnorm(w, b, gamma, beta, mean, var, 0.1)
    expected = F.batch_norm(F.conv2d(x, w, b), mean, var, gamma, beta, eps=0.1)
    assert_close(F.conv2d(x, *fused), expected)
