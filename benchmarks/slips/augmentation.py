"""Sample answers for the topic augmentation, with slips."""

import math
import random

import torch


def horizontal_flip(images, flip):
    out = images.clone()
    # slip: out = torch.zeros_like(images)
    for n in range(len(images)):
        chosen = flip[n]
        # slip: chosen = flip[n] is True
        if chosen:
            out[n] = torch.flip(images[n], dims=[2])
            # slip: out[n] = torch.flip(images[n], dims=[1])
            # slip: out[n] = images[n, :, :, ::-1]
    return out


def translate(images, down, right):
    N, _, H, W = images.shape
    moved = torch.zeros_like(images)
    # slip: moved = images.clone()
    for n in range(N):
        dy, dx = int(down[n]), int(right[n])
        for i in range(H):
            for j in range(W):
                old_i, old_j = i - dy, j - dx
                # slip: old_i, old_j = i + dy, j + dx
                inside = 0 <= old_i < H and 0 <= old_j < W
                # slip: inside = 0 < old_i < H and 0 < old_j < W
                if inside:
                    moved[n, :, i, j] = images[n, :, old_i, old_j]
    return moved


def get_pixel(img, r, c):
    if r < 0 or c < 0 or r >= img.shape[1] or c >= img.shape[2]:
        return 0
    return img[:, r, c]


def rotate(images, degrees):
    H, W = images.shape[2:]
    cy, cx = (H - 1) / 2, (W - 1) / 2
    # slip: cy, cx = H // 2, W // 2
    out = torch.zeros_like(images)
    for n, img in enumerate(images):
        t = math.radians(degrees[n].item())
        for i in range(H):
            for j in range(W):
                y, x = i - cy, j - cx
                row = x * math.sin(t) + y * math.cos(t) + cy
                col = x * math.cos(t) - y * math.sin(t) + cx
                # slip: col = x * math.cos(t) + y * math.sin(t) + cx
                r, c = math.floor(row), math.floor(col)
                # slip: r, c = int(row), int(col)
                a, b = row - r, col - c
                upper = (1 - b) * get_pixel(img, r, c) + b * get_pixel(img, r, c + 1)
                lower = (1 - b) * get_pixel(img, r + 1, c) + b * get_pixel(img, r + 1, c + 1)
                out[n, :, i, j] = (1 - a) * upper + a * lower
    return out


def adjust_brightness(images, factors):
    brighter = images * factors.view(-1, 1, 1, 1)
    # slip: brighter = images * factors
    brighter = brighter.clamp(0, 1)
    # slip: brighter.clamp(0, 1)
    return brighter


def adjust_contrast(images, factors):
    f = factors[:, None, None, None]
    avg = images.mean(dim=(1, 2, 3), keepdim=True)
    # slip: avg = images.mean()
    stretched = avg + f * (images - avg)
    return torch.clip(stretched, 0, 1)
    # slip: return stretched


def cutout(images, size):
    N, _, H, W = images.shape
    result = images.clone()
    for n in range(N):
        top = random.randint(0, H - size)
        # slip 1: top = random.randint(0, H - size + 1)
        # slip 2: top = random.randint(0, H - 1)
        left = random.randint(0, W - size)
        # slip 1: left = random.randint(0, W - size + 1)
        # slip 2: left = random.randint(0, W - 1)
        result[n, :, top : top + size, left : left + size] = 0
    return result
