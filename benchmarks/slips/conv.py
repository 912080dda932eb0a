"""Sample answers for the topic conv, with slips."""

import torch
import torch.nn.functional as F


def conv_output_size(size, kernel, stride=1, padding=0):
    room = size - kernel + 2 * padding
    # slip: room = size - kernel + padding
    return room // stride + 1
    # slip: return room / stride + 1


def same_padding(kernel):
    return (kernel - 1) // 2
    # slip: return kernel - 1 // 2


def receptive_field(kernels, strides):
    field = 1
    # slip: field = 0
    jump = 1
    for i in range(len(kernels)):
        field += (kernels[i] - 1) * jump
        # slip: field += (kernels[i] - 1) * strides[i]
        jump *= strides[i]
        # slip: jump = strides[i]
    return field


def conv_parameters(in_channels, out_channels, kernel, bias=True):
    count = out_channels * in_channels * kernel**2
    # slip: count = out_channels * in_channels * kernel ^ 2
    if bias:
        count += out_channels
        # slip: count += 1
    return count


def conv_multiply_adds(in_channels, out_channels, kernel, out_height, out_width):
    per_output = in_channels * kernel * kernel
    # slip: per_output = kernel * kernel
    outputs = out_channels * out_height * out_width
    return per_output * outputs
    # slip: return 2 * per_output * outputs


def linear_parameters(in_features, out_features, bias=True):
    total = in_features * out_features
    if bias:
        total = total + out_features
        # slip: total = total + in_features
    return total
    # slip: (indented)


def conv2d_forward(x, w, b, stride=1, padding=0):
    N, _, H, W = x.shape
    num_filters, _, KH, KW = w.shape
    h_out = conv_output_size(H, KH, stride, padding)
    w_out = conv_output_size(W, KW, stride, padding)
    # slip: w_out = conv_output_size(W, KH, stride, padding)
    padded = F.pad(x, (padding, padding, padding, padding))
    # slip: padded = F.pad(x, (padding, padding))
    out = torch.zeros(N, num_filters, h_out, w_out, dtype=x.dtype)
    for n in range(N):
        for f in range(num_filters):
            # slip: for f in range(x.shape[1]):
            for i in range(h_out):
                for j in range(w_out):
                    top, left = i * stride, j * stride
                    # slip: top, left = i, j
                    patch = padded[n, :, top : top + KH, left : left + KW]
                    # slip: patch = x[n, :, top : top + KH, left : left + KW]
                    out[n, f, i, j] = (patch * w[f]).sum() + b[f]
                    # slip: out[n, f, i, j] = (patch * w[f] + b[f]).sum()
    return out


def conv2d_backward(grad_out, x, w, stride=1, padding=0):
    height, width = x.shape[2], x.shape[3]
    kh, kw = w.shape[2], w.shape[3]
    xp = F.pad(x, [padding] * 4)
    dxp = torch.zeros_like(xp)
    dw = torch.zeros_like(w)
    db = grad_out.sum(dim=(0, 2, 3))
    # slip: db = grad_out.sum(dim=0)
    for n in range(x.shape[0]):
        for f in range(w.shape[0]):
            for i in range(grad_out.shape[2]):
                for j in range(grad_out.shape[3]):
                    # slip: for j in range(grad_out.shape[2]):
                    g = grad_out[n, f, i, j]
                    r = i * stride
                    c = j * stride
                    # slip: c = i * stride
                    dxp[n, :, r : r + kh, c : c + kw] += g * w[f]
                    # slip: dxp[n, :, r : r + kh, c : c + kw] = g * w[f]
                    dw[f] += g * xp[n, :, r : r + kh, c : c + kw]
                    # slip: (dedented)
    dx = dxp[:, :, padding : padding + height, padding : padding + width]
    # slip: dx = dxp[:, :, padding:-padding, padding:-padding]
    return dx, dw, db


def merge_conv_layers(w1, b1, w2, b2):
    _, channels, kh1, kw1 = w1.shape
    filters, _, kh2, kw2 = w2.shape
    w = torch.zeros(filters, channels, kh1 + kh2 - 1, kw1 + kw2 - 1, dtype=w1.dtype)
    # slip: w = torch.zeros(filters, channels, kh1 + kh2, kw1 + kw2, dtype=w1.dtype)
    for i in range(kh2):
        for j in range(kw2):
            piece = torch.einsum("fm,mcuv->fcuv", w2[:, :, i, j], w1)
            w[:, :, i : i + kh1, j : j + kw1] += piece
            # slip: w[:, :, i : i + kh1, j : j + kw1] = piece
    b = w2.sum(dim=(2, 3)) @ b1 + b2
    # slip: b = w2.sum(dim=(2, 3)) @ b1
    return w, b
