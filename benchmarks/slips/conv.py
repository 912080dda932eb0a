"""Sample answers for the topic conv, with slips."""

import torch
import torch.nn.functional as F


def conv_output_size(size, kernel, stride=1, padding=0):
    room = size + 2 * padding - kernel
    # slip: room = size + padding - kernel
    return room // stride + 1
    # slip: return room / stride + 1


def same_padding(kernel):
    return (kernel - 1) // 2
    # slip: return kernel - 1 // 2


def receptive_field(kernels, strides):
    field = 1
    jump = 1
    for i in range(len(kernels)):
        field += (kernels[i] - 1) * jump
        # slip: field += (kernels[i] - 1) * strides[i]
        jump *= strides[i]
        # slip: jump = strides[i]
        # slip: (dedented)
    return field


def conv_parameters(in_channels, out_channels, kernel, bias=True):
    total = out_channels * in_channels * kernel**2
    # slip: total = out_channels * in_channels * kernel
    if bias:
        total += out_channels
        # slip: total += 1
    return total


def conv_multiply_adds(in_channels, out_channels, kernel, out_height, out_width):
    outputs = out_channels * out_height * out_width
    per_output = kernel * kernel * in_channels
    # slip: per_output = kernel * kernel
    return outputs * per_output


def linear_parameters(in_features, out_features, bias=True):
    return in_features * out_features + (out_features if bias else 0)
    # slip: return in_features * out_features + out_features if bias else 0


def conv2d_forward(x, w, b, stride=1, padding=0):
    N, _, H, W = x.shape
    num_filters, _, KH, KW = w.shape
    H_out = (H + 2 * padding - KH) // stride + 1
    W_out = (W + 2 * padding - KW) // stride + 1
    # slip: W_out = (H + 2 * padding - KH) // stride + 1
    x_pad = F.pad(x, (padding, padding, padding, padding))
    # slip: x_pad = F.pad(x, (padding, padding))
    out = torch.zeros(N, num_filters, H_out, W_out, dtype=x.dtype)
    for n in range(N):
        for f in range(num_filters):
            for i in range(H_out):
                for j in range(W_out):
                    top, left = i * stride, j * stride
                    # slip: top, left = i, j
                    window = x_pad[n, :, top : top + KH, left : left + KW]
                    # slip: window = x[n, :, top : top + KH, left : left + KW]
                    out[n, f, i, j] = torch.sum(window * w[f]) + b[f]
                    # slip: out[n, f, i, j] = torch.sum(window * w[f] + b[f])
    return out
    # slip: (indented)


def conv2d_backward(grad_out, x, w, stride=1, padding=0):
    N, _, H, W = x.shape
    kh, kw = w.shape[2:]
    xp = F.pad(x, [padding] * 4)
    dxp = torch.zeros_like(xp)
    dw = torch.zeros_like(w)
    db = grad_out.sum(dim=(0, 2, 3))
    for n in range(N):
        for f in range(w.shape[0]):
            for i in range(grad_out.shape[2]):
                for j in range(grad_out.shape[3]):
                    r = i * stride
                    c = j * stride
                    g = grad_out[n, f, i, j]
                    dw[f] += g * xp[n, :, r : r + kh, c : c + kw]
                    # slip: dw[f] = g * xp[n, :, r : r + kh, c : c + kw]
                    dxp[n, :, r : r + kh, c : c + kw] += g * w[f]
    dx = dxp[:, :, padding : padding + H, padding : padding + W]
    # slip: dx = dxp[:, :, padding:-padding, padding:-padding]
    # slip: dx = dxp[:, :, :H, :W]
    return dx, dw, db
    # slip: return dxp, dw, db


def merge_conv_layers(w1, b1, w2, b2):
    M, C, h1, k1 = w1.shape
    n_out, _, h2, k2 = w2.shape
    w = w1.new_zeros(n_out, C, h1 + h2 - 1, k1 + k2 - 1)
    b = b2.clone()
    # slip: b = torch.zeros_like(b2)
    for f in range(n_out):
        for m in range(M):
            for i in range(h2):
                for j in range(k2):
                    w[f, :, i : i + h1, j : j + k1] += w2[f, m, i, j] * w1[m]
                    # slip: w[f, :, i : i + h1, j : j + k1] = w2[f, m, i, j] * w1[m]
            b[f] += b1[m] * w2[f, m].sum()
    return w, b
