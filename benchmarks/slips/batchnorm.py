"""Sample answers for the topic batchnorm, with slips."""

import torch


def batchnorm_forward(x, gamma, beta, running_mean, running_var, training, momentum=0.01, eps=1e-5):
    if training:
        mean = x.mean(dim=0)
        # slip: mean = x.mean()
        var = x.var(dim=0, unbiased=False)
        # slip: var = x.var(dim=0)
        running_mean = (1 - momentum) * running_mean + momentum * mean
        # slip 1: running_mean = momentum * running_mean + (1 - momentum) * mean
        running_var = (1 - momentum) * running_var + momentum * var
        # slip 1: running_var = momentum * running_var + (1 - momentum) * var
    else:
        mean = running_mean
        var = running_var
    x_hat = (x - mean) / torch.sqrt(var + eps)
    # slip: x_hat = (x - mean) / (torch.sqrt(var) + eps)
    out = gamma * x_hat + beta
    return out, running_mean, running_var
    # slip: return out, mean, var


def batchnorm_backward(grad_out, x, gamma, eps=1e-5):
    centered = x - x.mean(0)
    std = ((centered**2).mean(0) + eps).sqrt()
    # slip: std = (centered**2).mean(0) + eps
    x_hat = centered / std
    dbeta = grad_out.sum(0)
    dgamma = (grad_out * x_hat).sum(0)
    # slip: dgamma = (grad_out * x).sum(0)
    g = grad_out * gamma
    # slip: g = grad_out
    through_mean = g.mean(0)
    # slip: through_mean = g.sum(0)
    through_var = x_hat * (g * x_hat).mean(0)
    dx = (g - through_mean - through_var) / std
    return dx, dgamma, dbeta


def spatial_batchnorm_forward(
    x, gamma, beta, running_mean, running_var, training, momentum=0.01, eps=1e-5
):
    N, C, H, W = x.shape
    flat = x.permute(0, 2, 3, 1).reshape(-1, C)
    # slip: flat = x.reshape(-1, C)
    y, rm, rv = batchnorm_forward(
        flat, gamma, beta, running_mean, running_var, training, momentum, eps
    )
    out = y.reshape(N, H, W, C).permute(0, 3, 1, 2)
    # slip: out = y.reshape(N, C, H, W)
    return out, rm, rv
    # slip: return out, running_mean, running_var


def to_rows(images):
    return images.permute(0, 2, 3, 1).reshape(-1, images.shape[1])
    # slip: return images.permute(0, 2, 3, 1).view(-1, images.shape[1])


def spatial_batchnorm_backward(grad_out, x, gamma, eps=1e-5):
    n, c, h, w = x.shape
    dx, dgamma, dbeta = batchnorm_backward(to_rows(grad_out), to_rows(x), gamma, eps)
    # slip: dx, dgamma, dbeta = batchnorm_backward(to_rows(grad_out), to_rows(x), gamma)
    dx = dx.reshape(n, h, w, c).permute(0, 3, 1, 2)
    # slip: dx = dx.reshape(n, h, w, c).permute(0, 2, 3, 1)
    return dx, dgamma, dbeta


def fuse_batchnorm(w, b, gamma, beta, running_mean, running_var, eps=1e-5):
    scale = gamma / torch.sqrt(running_var + eps)
    # slip: scale = gamma / torch.sqrt(running_var)
    fused_w = w * scale.view(-1, 1, 1, 1)
    # slip: fused_w = w * scale.view(1, -1, 1, 1)
    fused_b = (b - running_mean) * scale + beta
    # slip: fused_b = b - running_mean * scale + beta
    return fused_w, fused_b
