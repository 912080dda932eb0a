"""Batch normalisation: give each feature mean 0 and variance 1, then a learned scale and shift.

It goes after a linear or convolution layer and before the activation. Each layer then sees
inputs of a steady size, which allows larger learning rates and makes the starting weights
matter less. At test time it is a fixed linear map, which `fuse_batchnorm` folds away.
"""

import torch
from torch import Tensor


def batchnorm_forward(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.01,
    eps: float = 1e-5,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return (out, running_mean, running_var), out = gamma * (x - mean) / sqrt(var + eps) + beta.

    x is (N, D), and the other tensors are (D,). In training (N >= 2), mean and var are those of
    each column of the batch, with var divided by N, and each running statistic becomes
    (1 - momentum) * running + momentum * batch. (For this update alone, the variance may be
    divided by N - 1, as torch does.) In test mode, mean and var are the running statistics,
    which are returned unchanged.
    """
    if training:
        mean, var = x.mean(dim=0), x.var(dim=0, correction=0)
        running_mean = (1 - momentum) * running_mean + momentum * mean
        running_var = (1 - momentum) * running_var + momentum * var
    else:
        mean, var = running_mean, running_var
    x_hat = (x - mean) / torch.sqrt(var + eps)
    return gamma * x_hat + beta, running_mean, running_var


def batchnorm_backward(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    """Return (dx, dgamma, dbeta) for out = gamma * (x - mean) / sqrt(var + eps) + beta.

    This is training mode: mean and var (divided by N) are those of each column of x, so they
    depend on x too. grad_out and x are (N, D) with N >= 2, and gamma is (D,). dx is (N, D),
    and dgamma and dbeta are (D,).
    """
    std = torch.sqrt(x.var(dim=0, correction=0) + eps)
    x_hat = (x - x.mean(dim=0)) / std
    dx_hat = grad_out * gamma
    # x reaches the output along three paths: directly, through the mean, and through the variance.
    through_mean = dx_hat.mean(dim=0)
    through_var = x_hat * (dx_hat * x_hat).mean(dim=0)
    dx = (dx_hat - through_mean - through_var) / std
    return dx, (grad_out * x_hat).sum(dim=0), grad_out.sum(dim=0)


def spatial_batchnorm_forward(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.01,
    eps: float = 1e-5,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return (out, running_mean, running_var) for images, with one mean and variance per channel.

    x is (N, C, H, W), and the other tensors are (C,). This is batchnorm_forward with each of a
    channel's N*H*W values as a sample: out = gamma * (x - mean) / sqrt(var + eps) + beta. In
    training, var is divided by N*H*W, and each running statistic becomes
    (1 - momentum) * running + momentum * batch (for which var may be divided by N*H*W - 1).
    Test mode uses the running statistics, and returns them unchanged.
    """
    out, running_mean, running_var = batchnorm_forward(
        _pixels_as_rows(x), gamma, beta, running_mean, running_var, training, momentum, eps
    )
    return _rows_as_images(out, like=x), running_mean, running_var


def spatial_batchnorm_backward(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    """Return (dx, dgamma, dbeta) for spatial_batchnorm_forward in training mode.

    Each channel's mean and variance (divided by N*H*W) are taken over its N*H*W values, and eps
    is inside the root. grad_out, x and dx are (N, C, H, W). gamma, dgamma and dbeta are (C,).
    """
    dx, dgamma, dbeta = batchnorm_backward(
        _pixels_as_rows(grad_out), _pixels_as_rows(x), gamma, eps
    )
    return _rows_as_images(dx, like=x), dgamma, dbeta


def fuse_batchnorm(
    w: Tensor,
    b: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    eps: float = 1e-5,
) -> tuple[Tensor, Tensor]:
    """Return (w, b) of one convolution that equals this one followed by test-mode batchnorm.

    The batchnorm turns each output z of the convolution into
    gamma * (z - running_mean) / sqrt(running_var + eps) + beta.
    w is (F, C, KH, KW), and the other tensors are (F,).
    """
    scale = gamma / torch.sqrt(running_var + eps)
    return w * scale[:, None, None, None], (b - running_mean) * scale + beta


def _pixels_as_rows(images: Tensor) -> Tensor:
    """Turn (N, C, H, W) into (N*H*W, C). The channels must move to the end first."""
    return images.permute(0, 2, 3, 1).flatten(0, 2)


def _rows_as_images(rows: Tensor, like: Tensor) -> Tensor:
    n, channels, height, width = like.shape
    return rows.reshape(n, height, width, channels).permute(0, 3, 1, 2).contiguous()
