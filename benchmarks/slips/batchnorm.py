"""Sample answers for the topic batchnorm, with slips."""

import torch


def batchnorm_forward(x, gamma, beta, running_mean, running_var, training, momentum=0.01, eps=1e-5):
    if training:
        mu = x.mean(dim=0)
        # slip: mu = x.mean()
        var = x.var(dim=0, unbiased=False)
        # slip: var = x.var(dim=0)
        # slip: var = x.std(dim=0, unbiased=False)
        running_mean = (1 - momentum) * running_mean + momentum * mu
        # slip 1: running_mean = momentum * running_mean + (1 - momentum) * mu
        running_var = (1 - momentum) * running_var + momentum * var
        # slip 1: running_var = momentum * running_var + (1 - momentum) * var
        # slip: running_var = (1 - momentum) * running_mean + momentum * var
    else:
        mu = running_mean
        var = running_var
    x_hat = (x - mu) / torch.sqrt(var + eps)
    out = gamma * x_hat + beta
    return out, running_mean, running_var


def batchnorm_backward(grad_out, x, gamma, eps=1e-5):
    centered = x - x.mean(0)
    variance = (centered**2).mean(0)
    std = (variance + eps) ** 0.5
    xhat = centered / std
    dbeta = grad_out.sum(0)
    dgamma = (grad_out * xhat).sum(0)
    # slip: dgamma = (grad_out * x).sum(0)
    g = grad_out * gamma
    # slip: g = grad_out
    dx = (g - g.mean(0) - xhat * (g * xhat).mean(0)) / std
    # slip: dx = (g - g.sum(0) - xhat * (g * xhat).sum(0)) / std
    # slip: dx = g - g.mean(0) - xhat * (g * xhat).mean(0) / std
    return dx, dgamma, dbeta


def spatial_batchnorm_forward(
    x, gamma, beta, running_mean, running_var, training, momentum=0.01, eps=1e-5
):
    N, C, H, W = x.shape
    flat = x.permute(0, 2, 3, 1).reshape(-1, C)
    # slip 1: flat = x.reshape(-1, C)
    # slip: flat = x.permute(0, 2, 3, 1).view(-1, C)
    rm, rv = running_mean, running_var
    out, rm, rv = batchnorm_forward(flat, gamma, beta, rm, rv, training, momentum, eps)
    out = out.reshape(N, H, W, C).permute(0, 3, 1, 2)
    # slip 1: out = out.reshape(N, C, H, W)
    # slip: out = out.reshape(N, C, H, W)
    return out, rm, rv


def spatial_batchnorm_backward(grad_out, x, gamma, eps=1e-5):
    N, C, H, W = x.shape
    dims = (0, 2, 3)
    count = N * H * W
    mean = x.mean(dim=dims, keepdim=True)
    inv_std = 1 / torch.sqrt(x.var(dim=dims, keepdim=True, correction=0) + eps)
    # slip: inv_std = 1 / torch.sqrt(x.var(dim=dims, keepdim=True) + eps)
    x_norm = (x - mean) * inv_std
    dgamma = torch.sum(grad_out * x_norm, dim=dims)
    dbeta = torch.sum(grad_out, dim=dims)
    dnorm = grad_out * gamma.view(1, C, 1, 1)
    # slip: dnorm = grad_out * gamma
    term2 = dnorm.sum(dim=dims, keepdim=True) / count
    term3 = x_norm * (dnorm * x_norm).sum(dim=dims, keepdim=True) / count
    dx = inv_std * (dnorm - term2 - term3)
    return dx, dgamma, dbeta


def fuse_batchnorm(w, b, gamma, beta, running_mean, running_var, eps=1e-5):
    scale = gamma / torch.sqrt(running_var + eps)
    # slip: scale = gamma / torch.sqrt(running_var)
    w_fused = w * scale[:, None, None, None]
    b_fused = scale * (b - running_mean) + beta
    # slip: b_fused = b - scale * running_mean + beta
    return w_fused, b_fused
