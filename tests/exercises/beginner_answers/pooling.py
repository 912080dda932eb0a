import numpy as np
import torch


def pool_output_shape(shape, k, s, p=0):
    return [
        shape[0],
        shape[1],
        (shape[2] + 2 * p - k[0]) // s + 1,
        (shape[3] + 2 * p - k[1]) // s + 1,
    ]


def surround(x, p, value):
    return torch.nn.functional.pad(x, (p, p, p, p), value=value)


def max_pool_forward(x, k, s, p=0):
    out = torch.zeros(pool_output_shape(x.shape, k, s, p))
    x = surround(x, p, -1e9)
    for n, c, i, j in np.ndindex(*out.shape):
        out[n, c, i, j] = x[n, c, i * s : i * s + k[0], j * s : j * s + k[1]].max()
    return out


def max_pool_backward(dout, x, k, s, p=0):
    x = surround(x, p, float("-inf"))
    dx = torch.zeros(x.shape)
    for n, c, i, j in np.ndindex(*dout.shape):
        window = x[n, c, i * s : i * s + k[0], j * s : j * s + k[1]]
        dx[n, c, i * s : i * s + k[0], j * s : j * s + k[1]] += (window == window.max()) * dout[
            n, c, i, j
        ]
    if p > 0:
        dx = dx[:, :, p:-p, p:-p]
    return dx


def avg_pool_forward(x, k, s, p=0):
    out = np.zeros(pool_output_shape(x.shape, k, s, p))
    x = np.pad(x.numpy(), ((0, 0), (0, 0), (p, p), (p, p)))
    for n, c, i, j in np.ndindex(*out.shape):
        out[n, c, i, j] = np.mean(x[n, c, i * s : i * s + k[0], j * s : j * s + k[1]])
    return torch.from_numpy(out).float()


def avg_pool_backward(dout, x, k, s, p=0):
    N, C, H, W = x.shape
    dx = torch.zeros(N, C, H + 2 * p, W + 2 * p)
    for n, c, i, j in np.ndindex(*dout.shape):
        dx[n, c, i * s : i * s + k[0], j * s : j * s + k[1]] += dout[n, c, i, j] / (k[0] * k[1])
    return dx[:, :, p : p + H, p : p + W]
