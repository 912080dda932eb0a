import math

import numpy as np
import torch


def conv_output_size(W, K, S=1, P=0):
    return math.floor((W - K + 2 * P) / S) + 1


def same_padding(K):
    return int((K - 1) / 2)


def receptive_field(ks, ss):
    size = 1
    for i in range(len(ks)):
        size += (ks[i] - 1) * np.prod(ss[:i])
    return size


def conv_parameters(cin, cout, K, bias=True):
    total = cin * cout * K**2
    if bias:
        total += cout
    return total


def conv_multiply_adds(cin, cout, K, H, W):
    return cout * H * W * cin * K * K


def linear_parameters(n_in, n_out, bias=True):
    return (n_in + 1) * n_out if bias else n_in * n_out


def add_zeros(x, pad):
    N, C, H, W = x.shape
    padded = torch.zeros(N, C, H + 2 * pad, W + 2 * pad)
    padded[:, :, pad : pad + H, pad : pad + W] = x
    return padded


def conv2d_forward(x, w, b, stride=1, pad=0):
    N, C, H, W = x.shape
    F, _, HH, WW = w.shape
    xp = add_zeros(x, pad)
    out = torch.zeros(
        N, F, conv_output_size(H, HH, stride, pad), conv_output_size(W, WW, stride, pad)
    )
    for n, f, i, j in np.ndindex(*out.shape):
        total = b[f].item()
        for c in range(C):
            for u in range(HH):
                for v in range(WW):
                    total += xp[n, c, i * stride + u, j * stride + v] * w[f, c, u, v]
        out[n, f, i, j] = total
    return out


def conv2d_backward(dout, x, w, stride=1, pad=0):
    H, W = x.shape[2:]
    F, _, HH, WW = w.shape
    xp = add_zeros(x, pad)
    dxp, dw, db = torch.zeros(xp.shape), torch.zeros(w.shape), torch.zeros(F)
    for n, f, i, j in np.ndindex(*dout.shape):
        top, left = i * stride, j * stride
        db[f] += dout[n, f, i, j]
        dw[f] += xp[n, :, top : top + HH, left : left + WW] * dout[n, f, i, j]
        dxp[n, :, top : top + HH, left : left + WW] += w[f] * dout[n, f, i, j]
    return dxp[:, :, pad : pad + H, pad : pad + W], dw, db


def merge_conv_layers(w1, b1, w2, b2):
    M, C, H1, W1 = w1.shape
    F, _, H2, W2 = w2.shape
    w = torch.zeros(F, C, H1 + H2 - 1, W1 + W2 - 1)
    for f, m, i, j in np.ndindex(F, M, H2, W2):
        w[f, :, i : i + H1, j : j + W1] += w2[f, m, i, j] * w1[m]
        b2[f] += w2[f, m, i, j] * b1[m]
    return w, b2
