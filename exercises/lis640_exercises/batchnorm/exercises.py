"""Batch normalisation: forward, backward, the spatial form, and fusing it into a convolution."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from torch import Tensor

from lis640_grader import Case, Draw, Exercise, exercise
from lis640_solutions import batchnorm

from .mistakes import LARGE_EPS, backward_slips, forward_slips, fusing_slips, spatial_slips

BANNED = ["batch_norm", "native_batch_norm"]
TRAITS = {LARGE_EPS: lambda case: case.eps > 0.01}
# For cases whose results may all be near zero, where even the default eps would show by luck.
TINY = 1e-8
# The shape of x as rows and as images, then training and, unless left out, momentum and eps.
LAYERS = {
    "training with the defaults": ((4, 3), (2, 3, 2, 2), (True,)),
    "training on a small batch": ((2, 3), (1, 2, 1, 3), (True, 0.3, 0.5)),
    "training with one feature": ((5, 1), (2, 1, 2, 3), (True, 0.2, TINY)),
    "training with equal sizes": ((3, 3), (2, 2, 2, 2), (True, 0.1, TINY)),
    "training with a large eps": ((4, 2), (3, 2, 2, 1), (True, 0.01, 0.1)),
    "training with a large momentum": ((6, 2), (4, 2, 1, 1), (True, 0.9, 1.5)),
    "test mode with the defaults": ((4, 3), (2, 3, 2, 2), (False,)),
    "test mode on one sample": ((1, 3), (1, 2, 2, 3), (False, 0.3, TINY)),
    "test mode with a large eps": ((3, 2), (2, 2, 1, 3), (False, 0.1, 0.1)),
    "test mode with equal sizes": ((3, 3), (2, 2, 2, 2), (False, 0.4, 0.5)),
}


def _features(draw: Draw, shape: tuple[int, ...]) -> np.ndarray:
    """Each feature has its own mean and spread, and a variance well clear of 0 and of 1."""
    n, features, *image = shape
    values = np.stack([draw.distinct(n, *image, low=-3, high=3) for _ in range(features)], axis=1)
    along = features, *[1] * len(image)
    x = values * draw.uniform(*along, low=1.2, high=2) + draw.signed(*along, low=0.5)
    return x.astype(np.float32)


def _layer(draw: Draw, features: int) -> list[np.ndarray]:
    """gamma, beta, running_mean and running_var"""
    gamma, beta, mean = (draw.signed(features, low=low, high=2.5) for low in (1.2, 0.5, 0.5))
    return [gamma, beta, mean, draw.uniform(features, low=1.5, high=4)]


def _forward_cases(draw: Draw, spatial: bool) -> Iterator[Case]:
    pixel = (1, 1) if spatial else ()
    whole = [np.array([value]) for value in (2.0, 10.0, 1.0, 16.0)]
    x = np.array([1.0, 7.0]).reshape(2, 1, *pixel)
    yield Case("small whole numbers", x, *whole, True, 0.25)
    for label, (rows, images, settings) in LAYERS.items():
        shape = images if spatial else rows
        yield Case(label, _features(draw, shape), *_layer(draw, shape[1]), *settings)
    x = _features(draw, (4, 2, *pixel))
    x[:, 0] = 2
    yield Case("training with a constant feature", x, *_layer(draw, 2), True, 0.2, 0.1)


def _accept_unbiased_running_variance(forward: Exercise) -> None:
    @forward.variant
    def unbiased(x: Tensor, *args: Any) -> tuple[Tensor, Tensor, Tensor]:
        out, mean, var = forward.reference(x, *args)
        # What is left of the old variance, since a batch of zeros adds none.
        _, _, kept = forward.reference(0 * x, *args)
        samples = x.numel() // x.shape[1]
        return out, mean, kept + (var - kept) * samples / max(samples - 1, 1)


def _backward_cases(draw: Draw, spatial: bool) -> Iterator[Case]:
    pixel = (1, 1) if spatial else ()
    whole = [np.array([value]) for value in (2.0, 10.0, 0.0, 1.0)]
    x = np.array([1.0, 1.0, 7.0, 7.0]).reshape(4, 1, *pixel)
    yield Case("small whole numbers", x, *whole, True, 0.01, TINY)
    for label, (rows, images, eps) in {
        "a batch": ((4, 3), (2, 3, 2, 1), TINY),
        "one feature": ((5, 1), (2, 1, 2, 3), TINY),
        "equal sizes": ((3, 3), (2, 2, 2, 2), TINY),
        "more features than samples": ((3, 4), (1, 4, 1, 3), TINY),
        "a larger batch": ((6, 4), (6, 4, 1, 1), None),
        "a large eps": ((4, 2), (2, 2, 1, 2), 0.1),
        "a large eps and equal sizes": ((3, 3), (2, 2, 2, 2), 0.5),
        "a large eps and one feature": ((4, 1), (1, 1, 3, 2), 1.5),
        # With a small eps, two samples give gamma and -gamma whatever they are, and dx is 0.
        "a large eps and two samples": ((2, 3), (1, 3, 2, 1), 2.0),
    }.items():
        shape = images if spatial else rows
        settings = (0.01, eps) if eps else ()
        yield Case(label, _features(draw, shape), *_layer(draw, shape[1]), True, *settings)


@exercise(
    batchnorm.batchnorm_forward,
    returns="out running_mean running_var",
    banned=BANNED,
    traits=TRAITS,
    edges=[LARGE_EPS],
    weights={"out": 4},
)
def batchnorm_forward(draw: Draw) -> Iterator[Case]:
    r"""**Batch normalisation** sits between a layer and its activation. It standardises each
    feature with the batch's mean $\mu$ and variance $\sigma^2$, then applies a learned scale and
    shift:

    $$\hat x = \frac{x - \mu}{\sqrt{\sigma^2 + \varepsilon}} \qquad
    \text{out} = \gamma \hat x + \beta$$

    At test time a prediction must not depend on the rest of the batch. So training keeps slow
    running averages of $\mu$ and $\sigma^2$, and test mode uses those.
    """
    yield from _forward_cases(draw, spatial=False)


@exercise(
    batchnorm.batchnorm_backward,
    backward_of=batchnorm.batchnorm_forward,
    gradient_of="x gamma beta",
    returns="dx dgamma dbeta",
    banned=["native_batch_norm_backward"],
    traits=TRAITS,
    edges=[LARGE_EPS],
)
def batchnorm_backward(draw: Draw) -> Iterator[Case]:
    r"""$\gamma$ and $\beta$ are easy: $\text{out} = \gamma \hat x + \beta$, summed over the batch.
    But $x$ reaches the output three ways: directly, through $\mu$, and through $\sigma^2$. With
    $g = \gamma \cdot$ `grad_out`, and means taken over the batch, the three add up to

    $$dx = \frac{g - \text{mean}(g) - \hat x \cdot \text{mean}(g\,\hat x)}
    {\sqrt{\sigma^2 + \varepsilon}}$$
    """
    yield from _backward_cases(draw, spatial=False)


@exercise(
    batchnorm.spatial_batchnorm_forward,
    returns="out running_mean running_var",
    banned=BANNED,
    traits=TRAITS,
    edges=[LARGE_EPS],
    weights={"out": 4},
)
def spatial_batchnorm_forward(draw: Draw) -> Iterator[Case]:
    r"""A convolution treats every place in the image alike, and so should the normalisation after
    it. **Spatial batchnorm** has one $\mu$, $\sigma^2$, $\gamma$ and $\beta$ per *channel*, with
    the statistics taken over the images, rows and columns together.

    You can reuse `batchnorm_forward` if you make each pixel a row.
    """
    yield from _forward_cases(draw, spatial=True)


@exercise(
    batchnorm.spatial_batchnorm_backward,
    backward_of=batchnorm.spatial_batchnorm_forward,
    gradient_of="x gamma beta",
    returns="dx dgamma dbeta",
    banned=["native_batch_norm_backward"],
    traits=TRAITS,
    edges=[LARGE_EPS],
)
def spatial_batchnorm_backward(draw: Draw) -> Iterator[Case]:
    r"""This is `batchnorm_backward` with $N \cdot H \cdot W$ samples of $C$ features. Every sum
    and mean over the batch now runs over the images, rows and columns together.
    """
    yield from _backward_cases(draw, spatial=True)


@exercise(
    batchnorm.fuse_batchnorm,
    returns="w b",
    banned=["torch.nn.utils.fuse_conv_bn_weights"],
    traits=TRAITS,
    edges=[LARGE_EPS],
)
def fuse_batchnorm(draw: Draw) -> Iterator[Case]:
    r"""At test time, batchnorm multiplies each channel by a constant and adds another:

    $$\gamma\,\frac{z - \mu}{\sqrt{\sigma^2 + \varepsilon}} + \beta \qquad \text{with} \quad
    z = w * x + b$$

    That is linear in $z$, so it can be **fused** into the convolution's weights and bias. The
    trained network then pays nothing for it.
    """
    whole = [np.array([value]) for value in (5.0, 6.0, 10.0, 1.0, 3.0)]
    yield Case("small whole numbers", np.array([[[[1.0, 2.0]]]]), *whole, 1.0)
    for label, (shape, eps) in {
        "one filter": ((1, 2, 2, 2), TINY),
        "one input channel": ((3, 1, 2, 2), TINY),
        "a 1 x 1 kernel": ((2, 3, 1, 1), TINY),
        "equal sizes": ((2, 2, 2, 2), TINY),
        "as many filters as channels": ((3, 3, 1, 2), TINY),
        "as many filters as columns": ((3, 1, 2, 3), TINY),
        "a large eps": ((2, 1, 3, 3), 0.1),
        "a large eps and one filter": ((1, 3, 2, 1), 0.5),
        "a large eps and equal sizes": ((2, 2, 2, 2), 0.3),
    }.items():
        yield Case(label, draw.signed(*shape), draw.signed(shape[0]), *_layer(draw, shape[0]), eps)
    gamma, beta, mean, var = np.abs(_layer(draw, 2))  # so that no terms cancel
    yield Case("the default eps", draw.signed(2, 1, 1, 2), draw.uniform(2), gamma, beta, -mean, var)


_accept_unbiased_running_variance(batchnorm_forward)
_accept_unbiased_running_variance(spatial_batchnorm_forward)
forward_slips(batchnorm_forward)
forward_slips(spatial_batchnorm_forward)
backward_slips(batchnorm_backward)
backward_slips(spatial_batchnorm_backward)
spatial_slips(spatial_batchnorm_forward)
spatial_slips(spatial_batchnorm_backward)
fusing_slips(fuse_batchnorm)
