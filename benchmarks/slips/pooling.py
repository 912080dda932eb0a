"""Sample answers for the topic pooling, with slips."""

import torch
import torch.nn.functional as F


def pool_output_shape(shape, kernel, stride, padding=0):
    n, c, h, w = shape
    new_h = (h - kernel[0] + 2 * padding) // stride + 1
    # slip 1: new_h = (h - kernel[0]) // stride + 1
    new_w = (w - kernel[1] + 2 * padding) // stride + 1
    # slip 1: new_w = (w - kernel[1]) // stride + 1
    # slip: new_w = (w - kernel[0] + 2 * padding) // stride + 1
    return (n, c, new_h, new_w)


def max_pool_forward(x, kernel, stride, padding=0):
    kh, kw = kernel
    shape = pool_output_shape(x.shape, kernel, stride, padding)
    # slip: shape = pool_output_shape(x.shape, kernel, stride)
    padded = F.pad(x, (padding,) * 4, value=float("-inf"))
    # slip: padded = F.pad(x, (padding,) * 4)
    out = x.new_zeros(shape)
    for row in range(shape[2]):
        for col in range(shape[3]):
            y0, x0 = row * stride, col * stride
            patch = padded[:, :, y0 : y0 + kh, x0 : x0 + kw]
            out[:, :, row, col] = patch.amax(dim=(2, 3))
            # slip: out[:, :, row, col] = patch.max()
            # slip: out[:, :, row, col] = patch.max(dim=(2, 3))
    return out


def max_pool_backward(grad_out, x, kernel, stride, padding=0):
    N, C, H, W = x.shape
    ph, pw = kernel
    big = F.pad(x, (padding,) * 4, value=-torch.inf)
    dbig = torch.zeros_like(big)
    for n in range(N):
        for c in range(C):
            for i in range(grad_out.shape[2]):
                for j in range(grad_out.shape[3]):
                    hs = i * stride
                    ws = j * stride
                    best = big[n, c, hs : hs + ph, ws : ws + pw].argmax().item()
                    u, v = best // pw, best % pw
                    # slip: u, v = best // ph, best % pw
                    dbig[n, c, hs + u, ws + v] += grad_out[n, c, i, j]
                    # slip: dbig[n, c, u, v] += grad_out[n, c, i, j]
    return dbig[:, :, padding : H + padding, padding : W + padding]


def avg_pool_forward(x, kernel, stride, padding=0):
    N, C, out_h, out_w = pool_output_shape(x.shape, kernel, stride, padding)
    x = F.pad(x, (padding, padding, padding, padding))
    # slip: F.pad(x, (padding, padding, padding, padding))
    result = torch.zeros((N, C, out_h, out_w), dtype=x.dtype)
    for i in range(out_h):
        for j in range(out_w):
            rows = slice(i * stride, i * stride + kernel[0])
            cols = slice(j * stride, j * stride + kernel[1])
            total = x[:, :, rows, cols].sum(dim=(2, 3))
            result[:, :, i, j] = total / (kernel[0] * kernel[1])
            # slip: result[:, :, i, j] = total / kernel[0] * kernel[1]
    return result


def avg_pool_backward(grad_out, x, kernel, stride, padding=0):
    N, C, H, W = x.shape
    kh, kw = kernel
    dx = x.new_zeros(N, C, H + 2 * padding, W + 2 * padding)
    share = grad_out / (kh * kw)
    # slip: share = grad_out
    for i in range(share.shape[2]):
        for j in range(share.shape[3]):
            a, b = stride * i, stride * j
            dx[:, :, a : a + kh, b : b + kw] += share[:, :, i, j, None, None]
    if padding > 0:
        dx = dx[:, :, padding:-padding, padding:-padding]
        # slip: dx = dx[padding:-padding, padding:-padding]
    return dx
