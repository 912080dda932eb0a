"""Sample answers for the topic pooling, with slips."""

import torch
import torch.nn.functional as F


def pool_output_shape(shape, kernel, stride, padding=0):
    n, c, h, w = shape
    new_h = (h - kernel[0] + 2 * padding) // stride + 1
    # slip: new_h = (h - kernel[0] + 2 * padding) // (stride + 1)
    new_w = (w - kernel[1] + 2 * padding) // stride + 1
    # slip: new_w = (h - kernel[1] + 2 * padding) // stride + 1
    return (n, c, new_h, new_w)


def max_pool_forward(x, kernel, stride, padding=0):
    kh, kw = kernel
    out = x.new_zeros(pool_output_shape(x.shape, kernel, stride, padding))
    # slip: out = x.new_zeros(pool_output_shape(x.shape, kernel, stride))
    xp = F.pad(x, (padding,) * 4, value=float("-inf"))
    # slip: xp = F.pad(x, (padding,) * 4)
    for i in range(out.shape[2]):
        for j in range(out.shape[3]):
            window = xp[:, :, i * stride : i * stride + kh, j * stride : j * stride + kw]
            # slip: window = xp[:, :, i * kh : (i + 1) * kh, j * kw : (j + 1) * kw]
            out[:, :, i, j] = window.amax(dim=(2, 3))
            # slip: out[:, :, i, j] = window.max()
    return out


def max_pool_backward(grad_out, x, kernel, stride, padding=0):
    N, C, H, W = x.shape
    kh, kw = kernel
    p = padding
    big = F.pad(x, (p, p, p, p), value=-torch.inf)
    # slip: big = F.pad(x, (p, p, p, p), value=0)
    dbig = torch.zeros_like(big)
    for n in range(N):
        for c in range(C):
            for i in range(grad_out.shape[2]):
                for j in range(grad_out.shape[3]):
                    y0, x0 = i * stride, j * stride
                    where = big[n, c, y0 : y0 + kh, x0 : x0 + kw].argmax().item()
                    row, col = where // kw, where % kw
                    # slip: row, col = where // kh, where % kw
                    dbig[n, c, y0 + row, x0 + col] += grad_out[n, c, i, j]
                    # slip: dbig[n, c, y0 + row, x0 + col] = grad_out[n, c, i, j]
    return dbig[:, :, p : p + H, p : p + W]
    # slip: return dbig


def avg_pool_forward(x, kernel, stride, padding=0):
    N, C, rows, cols = pool_output_shape(x.shape, kernel, stride, padding)
    x = F.pad(x, (padding, padding, padding, padding))
    # slip: F.pad(x, (padding, padding, padding, padding))
    result = torch.zeros(N, C, rows, cols, dtype=x.dtype)
    for r in range(rows):
        for c in range(cols):
            # slip: for c in range(cols - 1):
            top = r * stride
            left = c * stride
            region = x[:, :, top : top + kernel[0], left : left + kernel[1]]
            result[:, :, r, c] = region.sum(dim=(2, 3)) / (kernel[0] * kernel[1])
            # slip: result[:, :, r, c] = region.sum(dim=(2, 3)) / kernel[0] * kernel[1]
    return result


def avg_pool_backward(grad_out, x, kernel, stride, padding=0):
    N, C, H, W = x.shape
    kh, kw = kernel
    dx = torch.zeros(N, C, H + 2 * padding, W + 2 * padding, dtype=x.dtype)
    share = grad_out / (kh * kw)
    # slip: share = grad_out
    for i in range(grad_out.shape[2]):
        for j in range(grad_out.shape[3]):
            a, b = i * stride, j * stride
            dx[:, :, a : a + kh, b : b + kw] += share[:, :, i, j, None, None]
            # slip: dx[:, :, a : a + kh, b : b + kw] += share[:, :, i, j]
    if padding > 0:
        dx = dx[:, :, padding:-padding, padding:-padding]
        # slip: dx = dx[:, :, :H, :W]
    return dx
