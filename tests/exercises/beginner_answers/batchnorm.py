import torch


def batchnorm_forward(x, g, b, run_mean, run_var, train, momentum=0.01, eps=1e-5):
    out = torch.zeros(x.shape)
    for d in range(x.shape[1]):
        if train:
            mu = x[:, d].sum() / len(x)
            var = ((x[:, d] - mu) ** 2).sum() / len(x)
            run_mean[d] = (1 - momentum) * run_mean[d] + momentum * mu
            run_var[d] = (1 - momentum) * run_var[d] + momentum * var
        else:
            mu, var = run_mean[d], run_var[d]
        out[:, d] = g[d] * (x[:, d] - mu) / (var + eps) ** 0.5 + b[d]
    return out, run_mean, run_var


def batchnorm_backward(dout, x, g, eps=1e-5):
    N = x.shape[0]
    x = x.float()
    centered = x - x.mean(0)
    var = (centered**2).mean(0)
    std = torch.sqrt(var + eps)
    dxhat = dout * g
    dvar = (dxhat * centered * -0.5 * (var + eps) ** -1.5).sum(0)
    dmu = (-dxhat / std).sum(0) + dvar * (-2 * centered).mean(0)
    dx = dxhat / std + dvar * 2 * centered / N + dmu / N
    return dx, (dout * centered / std).sum(0), dout.sum(0)


def to_rows(images):
    return images.permute(0, 2, 3, 1).reshape(-1, images.shape[1])


def to_images(rows, shape):
    N, C, H, W = shape
    return rows.reshape(N, H, W, C).permute(0, 3, 1, 2)


def spatial_batchnorm_forward(x, g, b, run_mean, run_var, train, momentum=0.01, eps=1e-5):
    out, run_mean, run_var = batchnorm_forward(
        to_rows(x), g, b, run_mean, run_var, train, momentum, eps
    )
    return to_images(out, x.shape), run_mean, run_var


def spatial_batchnorm_backward(dout, x, g, eps=1e-5):
    dx, dg, db = batchnorm_backward(to_rows(dout), to_rows(x), g, eps)
    return to_images(dx, x.shape), dg, db


def fuse_batchnorm(w, b, gamma, beta, mean, var, eps=1e-5):
    for f in range(len(w)):
        scale = gamma[f] / torch.sqrt(var[f] + eps)
        w[f] *= scale
        b[f] = (b[f] - mean[f]) * scale + beta[f]
    return w, b
