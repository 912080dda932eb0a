"""Average pooling, forward and backward."""

from collections.abc import Iterator

from lis640_grader import Case, Draw, exercise
from lis640_solutions import pooling

from ... import sliding, sliding_loops
from .common import (
    ACROSS_CHANNELS,
    TRAITS,
    forward_slips,
    images,
    stride_slips,
)

DIVISOR = (
    "wrong-divisor",
    "The divisor is wrong or missing. It is the number of cells in a window: its height times its "
    "width.",
)
PADDING_UNCOUNTED = (
    "padding-not-counted",
    "Windows on the border are divided by their real pixels only. Here the padding's zeros count.",
)


@exercise(
    pooling.avg_pool_forward, returns="out", banned=["avg_pool2d", "avg_pool3d"], traits=TRAITS
)
def avg_pool_forward(draw: Draw) -> Iterator[Case]:
    r"""**Average pooling** keeps the mean of each $k_h \times k_w$ window, in each channel:

    $$\text{out}_{n,c,i,j} = \frac{1}{k_h k_w} \sum_{u,v} x_{n,\,c,\,is+u,\,js+v}$$

    With one window as large as the image it is *global* average pooling, which ends a ResNet.
    """
    yield from images(draw)


_MEAN = "padded[window].mean(dim=(2, 3))"
_REAL_CELLS = "_padded(torch.ones_like(x), padding, 0)[window][0, 0].sum()"
_WRONG_DIVISORS = ("1", "kernel[0] ** 2", "kernel[0]", "sum(kernel)", "stride**2")
_avg_forward = forward_slips(
    sliding.LoopSlips(avg_pool_forward, sliding_loops.avg_forward), "mean((3, 5))"
)
_avg_forward.add(
    *DIVISOR, *({_MEAN: f"padded[window].sum(dim=(2, 3)) / {d}"} for d in _WRONG_DIVISORS)
)
_avg_forward.add(*PADDING_UNCOUNTED, {_MEAN: f"padded[window].sum(dim=(2, 3)) / {_REAL_CELLS}"})
_avg_forward.add(
    *ACROSS_CHANNELS,
    {_MEAN: "padded[window].mean(dim=(1, 2, 3))[:, None]"},
    {_MEAN: "padded[window].mean()"},
)


@exercise(
    pooling.avg_pool_backward,
    backward_of=pooling.avg_pool_forward,
    gradient_of="x",
    returns="dx",
    banned=["avg_pool2d_backward"],
    traits=TRAITS,
    edges=[sliding.UNPADDED],
)
def avg_pool_backward(draw: Draw) -> Iterator[Case]:
    r"""Each input of a window has the weight $1 / (k_h k_w)$ in its mean, so it gets that share of
    the window's gradient. The values of $x$ do not matter, only its shape.

    An input that lies in several windows gets a share from each, and one in no window gets 0.
    """
    yield from images(draw)


_CELLS = "(kernel[0] * kernel[1])"
_avg_backward = stride_slips(sliding.LoopSlips(avg_pool_backward, sliding_loops.avg_backward))
_avg_backward.add_for_backward()
_avg_backward.add(*DIVISOR, *({_CELLS: divisor} for divisor in _WRONG_DIVISORS))
_avg_backward.add(*PADDING_UNCOUNTED, {_CELLS: _REAL_CELLS})
