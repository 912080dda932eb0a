import math

import numpy as np
import torch


def horizontal_flip(imgs, which):
    for n in range(len(imgs)):
        if which[n]:
            imgs[n] = torch.flip(imgs[n], [2])
    return imgs


def translate(imgs, dy, dx):
    N, C, H, W = imgs.shape
    out = torch.zeros(N, C, H, W)
    for n, i, j in np.ndindex(N, H, W):
        if 0 <= i - dy[n] < H and 0 <= j - dx[n] < W:
            out[n, :, i, j] = imgs[n, :, i - dy[n], j - dx[n]]
    return out


def rotate(imgs, angles):
    N, C, H, W = imgs.shape
    out = torch.zeros(N, C, H, W)
    for n, i, j in np.ndindex(N, H, W):
        t = math.radians(angles[n])
        y, x = i - (H - 1) / 2, j - (W - 1) / 2
        row = x * math.sin(t) + y * math.cos(t) + (H - 1) / 2
        col = x * math.cos(t) - y * math.sin(t) + (W - 1) / 2
        for r in (math.floor(row), math.floor(row) + 1):
            for c in (math.floor(col), math.floor(col) + 1):
                if 0 <= r < H and 0 <= c < W:
                    out[n, :, i, j] += (1 - abs(row - r)) * (1 - abs(col - c)) * imgs[n, :, r, c]
    return out


def adjust_brightness(imgs, factors):
    for n in range(len(imgs)):
        imgs[n] *= factors[n]
    imgs[imgs > 1] = 1
    return imgs


def adjust_contrast(imgs, factors):
    result = []
    for n in range(len(imgs)):
        m = imgs[n].mean()
        result.append(torch.clamp(m + factors[n] * (imgs[n] - m), 0, 1))
    return torch.stack(result)


def cutout(imgs, size):
    for img in imgs:
        top = np.random.randint(0, img.shape[1] - size + 1)
        left = np.random.randint(0, img.shape[2] - size + 1)
        img[:, top : top + size, left : left + size] = 0
    return imgs
