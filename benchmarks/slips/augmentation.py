"""Sample answers for the topic augmentation, with slips."""

import math
import random

import torch
import torch.nn.functional as F


def horizontal_flip(images, flip):
    out = images.clone()
    # slip: out = torch.zeros_like(images)
    for n in range(len(images)):
        if flip[n]:
            out[n] = torch.flip(images[n], dims=[2])
            # slip: out[n] = torch.flip(images[n], dims=[1])
    return out


def translate(images, down, right):
    N, _, H, W = images.shape
    moved = torch.zeros_like(images)
    # slip: moved = images.clone()
    for n in range(N):
        for i in range(H):
            for j in range(W):
                old_i = i - int(down[n])
                # slip 1: old_i = i + int(down[n])
                old_j = j - int(right[n])
                # slip 1: old_j = j + int(right[n])
                if 0 <= old_i < H and 0 <= old_j < W:
                    # slip: if old_i < H and old_j < W:
                    moved[n, :, i, j] = images[n, :, old_i, old_j]
    return moved


def rotate(images, degrees):
    N, _, H, W = images.shape
    cy, cx = (H - 1) / 2, (W - 1) / 2
    # slip: cy, cx = H // 2, W // 2
    y = torch.arange(H, dtype=images.dtype).view(H, 1) - cy
    x = torch.arange(W, dtype=images.dtype).view(1, W) - cx
    grids = []
    for n in range(N):
        t = math.radians(degrees[n].item())
        # slip: t = degrees[n].item()
        src_y = x * math.sin(t) + y * math.cos(t)
        src_x = x * math.cos(t) - y * math.sin(t)
        # slip: src_x = x * math.cos(t) + y * math.sin(t)
        grids.append(torch.stack([2 * src_x / W, 2 * src_y / H], dim=-1))
        # slip: grids.append(torch.stack([2 * src_y / H, 2 * src_x / W], dim=-1))
    return F.grid_sample(images, torch.stack(grids), align_corners=False)
    # slip: return F.grid_sample(images, torch.stack(grids), align_corners=True)


def adjust_brightness(images, factors):
    brighter = images * factors[:, None, None, None]
    # slip: brighter = images * factors
    brighter = brighter.clamp(0, 1)
    # slip: brighter.clamp(0, 1)
    return brighter


def adjust_contrast(images, factors):
    results = []
    for image, factor in zip(images, factors):
        mean = image.mean()
        # slip: mean = images.mean()
        stretched = mean + factor * (image - mean)
        # slip: stretched = factor * (image - mean)
        results.append(torch.clip(stretched, 0, 1))
        # slip: results.append(torch.clip(stretched, 0, 255))
    return torch.stack(results)


def cutout(images, size):
    height, width = images.shape[2:]
    # slip: width, height = images.shape[2:]
    out = images.clone()
    for n in range(images.shape[0]):
        top = random.randint(0, height - size)
        # slip 1: top = random.randint(0, height - size + 1)
        left = random.randint(0, width - size)
        # slip 1: left = random.randint(0, width - size + 1)
        out[n, :, top : top + size, left : left + size] = 0
        # slip: out[:, :, top : top + size, left : left + size] = 0
    return out
