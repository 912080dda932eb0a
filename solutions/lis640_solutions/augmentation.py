"""Data augmentation: changes to an image that leave its label as it was.

Geometric distortions move pixels, photometric ones change their values, and cutout hides some.
Each function takes a batch and treats every image in its own way, without a Python loop or a
wait for the GPU. The distortions take their amounts as tensors: draw those at random to train.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def horizontal_flip(images: Tensor, flip: Tensor) -> Tensor:
    """Mirror the chosen images left to right, and leave the others as they are.

    images is (N, C, H, W). flip is a boolean (N,): image n is mirrored where flip[n] is True.
    The result has the shape of images.
    """
    return torch.where(flip[:, None, None, None], images.flip(3), images)


def translate(images: Tensor, down: Tensor, right: Tensor) -> Tensor:
    """Move image n by down[n] rows and right[n] columns.

    out[n, c, i, j] = images[n, c, i - down[n], j - right[n]], or 0 where that is outside

    images is (N, C, H, W). down and right are (N,) integers; negative ones move up and left.
    A shift may be 0, or larger than the image. The result has the shape of images.
    """
    _, _, height, width = images.shape
    rows = torch.arange(height, device=images.device)[:, None] - down[:, None, None, None]
    columns = torch.arange(width, device=images.device) - right[:, None, None, None]
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    moved = images.gather(2, rows.clamp(0, height - 1).expand_as(images))
    moved = moved.gather(3, columns.clamp(0, width - 1).expand_as(images))
    return torch.where(inside, moved, 0)


def rotate(images: Tensor, degrees: Tensor) -> Tensor:
    """Turn image n counter-clockwise about its centre by degrees[n].

    The centre is at row (H - 1) / 2, column (W - 1) / 2. With t the angle, the output pixel
    that is y rows below and x columns right of the centre is read from the input at

        x * sin(t) + y * cos(t) rows below, and x * cos(t) - y * sin(t) columns right of it,

    by bilinear interpolation of the four nearest pixels. Pixels outside the image count as 0.
    You may use F.grid_sample for the interpolation.

    images is (N, C, H, W), not always square, and degrees is (N,), of either sign.
    The result has the shape of images.
    """
    _, _, height, width = images.shape
    precise = torch.promote_types(images.dtype, torch.float32)  # 16 bits blur the coordinates
    angles = degrees.to(precise).deg2rad()[:, None, None]
    y = torch.arange(height, device=images.device, dtype=precise)[:, None] - (height - 1) / 2
    x = torch.arange(width, device=images.device, dtype=precise) - (width - 1) / 2
    rows = x * angles.sin() + y * angles.cos()
    columns = x * angles.cos() - y * angles.sin()
    # grid_sample takes (column, row) pairs, scaled so that the image's edges are at -1 and 1.
    grid = torch.stack([columns / (width / 2), rows / (height / 2)], dim=3)
    return F.grid_sample(images.to(precise), grid, align_corners=False).to(images.dtype)


def adjust_brightness(images: Tensor, factors: Tensor) -> Tensor:
    """Multiply image n by factors[n], then clip the values to [0, 1].

    images is (N, C, H, W) with values in [0, 1]. factors is (N,) and not negative: 0 gives a
    black image and 1 changes nothing. The result has the shape of images.
    """
    factors = factors.to(images.dtype)[:, None, None, None]
    return (factors * images).clamp(0, 1)


def adjust_contrast(images: Tensor, factors: Tensor) -> Tensor:
    """Stretch image n's values about its own mean by factors[n], then clip them to [0, 1].

    out = mean + factor * (image - mean)

    mean is one number per image, taken over all of its channels and pixels.
    images is (N, C, H, W) with values in [0, 1]. factors is (N,) and not negative: 0 gives a
    flat grey image and 1 changes nothing. The result has the shape of images.
    """
    factors = factors.to(images.dtype)[:, None, None, None]
    mean = images.mean(dim=(1, 2, 3), keepdim=True)
    return (mean + factors * (images - mean)).clamp(0, 1)


def cutout(images: Tensor, size: int) -> Tensor:
    """Set one size x size square of each image to 0, in all of its channels.

    The square lies wholly inside the image. Every such place is equally likely, and each image
    gets its own, afresh on every call. The other pixels keep their values.

    images is (N, C, H, W), not always square, and size, odd or even, is from 1 to min(H, W).
    The result has the shape of images. Any source of randomness will do.
    """
    n, _, height, width = images.shape
    top = torch.randint(height - size + 1, (n, 1, 1, 1), device=images.device)
    left = torch.randint(width - size + 1, (n, 1, 1, 1), device=images.device)
    rows = torch.arange(height, device=images.device)[:, None]
    columns = torch.arange(width, device=images.device)
    square = (rows >= top) & (rows < top + size) & (columns >= left) & (columns < left + size)
    return images.masked_fill(square, 0)
