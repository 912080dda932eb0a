"""Max pooling, forward and backward."""

from collections.abc import Iterator

import numpy as np

from lis640_grader import Case, Draw, exercise
from lis640_solutions import pooling

from ... import sliding, sliding_loops
from ...extremes import FAR_BELOW_ZERO, FINITE_START
from .common import (
    ACROSS_CHANNELS,
    PADDED_NEGATIVES,
    TRAITS,
    forward_slips,
    images,
    stride_slips,
)

PADDING_WINS = (
    "padding-wins",
    "The padding beats negative values. Zeros suit a convolution, but here the padding must be "
    "lower than any value can be.",
)
FINITE_PADDING = (
    PADDING_WINS[0],
    "The padding is a fixed number, and it beats values that are lower still. Only minus infinity "
    "is lower than any value can be.",
)
FLOORS = ("-100", "-1e3", "-9999")
# The padding of the cases whose values lie below those floors.
FAR_BELOW = {"large negative values": 0, "padding around large negative values": 1}


def _images(draw: Draw) -> Iterator[Case]:
    yield from images(draw)
    # Larger than the plain cases, since feedback shows the smallest that fails.
    for label, padding in FAR_BELOW.items():
        yield Case(label, draw.distinct(1, 1, 6, 6, **FAR_BELOW_ZERO), (2, 2), 2, padding)


@exercise(
    pooling.max_pool_forward,
    returns="out",
    banned=["max_pool2d", "max_pool2d_with_indices", "max_pool3d"],
    traits=TRAITS,
    edges=[*FAR_BELOW],
)
def max_pool_forward(draw: Draw) -> Iterator[Case]:
    r"""**Max pooling** keeps the largest value of each window, in each channel:

    $$\text{out}_{n,c,i,j} = \max_{u,v}\; x_{n,\,c,\,is+u,\,js+v}$$

    It shrinks the image, has no parameters, and cares little where in the window a feature lies.
    The stride $s$ often equals the kernel size, but not always: AlexNet's windows overlap.
    """
    yield from _images(draw)


_max_forward = forward_slips(
    sliding.LoopSlips(max_pool_forward, sliding_loops.max_forward), "amax((3, 5))"
)
max_pool_forward.symptom(*PADDING_WINS, when=PADDED_NEGATIVES)
max_pool_forward.slip(*PADDING_WINS, {"-math.inf": "0.0"})
max_pool_forward.slip(*FINITE_PADDING, *({"-math.inf": floor} for floor in FLOORS))
max_pool_forward.slip(
    *FINITE_START, *({"dim=(4, 5))": f"dim=(4, 5)).clamp(min={floor})"} for floor in FLOORS)
)
_max_forward.add(*ACROSS_CHANNELS, {"dim=(2, 3))": "dim=(1, 2, 3))[:, None]"}, {"dim=(2, 3)": ""})
_max_forward.add(
    "not-the-maximum",
    "Each window gives its mean, its smallest value or a position. Keep its largest value.",
    {"amax": "mean"},
    {"amax": "amin"},
    {"amax(dim=(2, 3))": "flatten(2).argmax(dim=2)"},
)
max_pool_forward.slip(
    "maximum-starts-at-zero",
    "A window of negative values gives 0. The search for the maximum must not start from 0.",
    {"dim=(4, 5))": "dim=(4, 5)).clamp(min=0)"},
)


@exercise(
    pooling.max_pool_backward,
    backward_of=pooling.max_pool_forward,
    gradient_of="x",
    returns="dx",
    banned=["max_unpool2d", "max_pool2d_with_indices_backward"],
    traits=TRAITS,
    edges=[sliding.UNPADDED, *FAR_BELOW],
)
def max_pool_backward(draw: Draw) -> Iterator[Case]:
    r"""Only a window's largest input affects its output, so that input gets the window's whole
    gradient, and the others get none.

    When windows overlap, one input can win several of them. It then gets all their gradients.
    """
    for case in _images(draw):
        x, (height, width), stride, *padding = case.args
        if min(height, width) > stride:
            # The peak moves to a pixel that the first window shares, so that it wins twice.
            first, (edge,) = x[0, 0], padding or [0]
            peak = np.unravel_index(first.argmax(), first.shape)
            shared = min(height - edge, len(first)) - 1, min(width - edge, first.shape[1]) - 1
            first[peak], first[shared] = first[shared], first[peak]
        yield case


_max_backward = stride_slips(sliding.LoopSlips(max_pool_backward, sliding_loops.max_backward))
_max_backward.add_for_backward()
max_pool_backward.symptom(*PADDING_WINS, when=PADDED_NEGATIVES)
max_pool_backward.slip(*PADDING_WINS, {"-math.inf": "0.0"})
max_pool_backward.slip(*FINITE_PADDING, {"-math.inf": "-100"})
_WINNER_SET = {"+= wins * grad": "= torch.where(wins, grad, dpadded[window])"}
_max_backward.add(*sliding.OVERWRITES, _WINNER_SET)
# The commonest mistake often comes with a second one.
for (_, _hint), _edits in [
    (PADDING_WINS, {"-torch.inf": "0"}),
    (sliding.PADDING_SLICE, sliding.NEGATIVE_CROP),
]:
    _max_backward.add(
        sliding.OVERWRITES[0],
        f"{sliding.OVERWRITES[1]}\n{_hint}",
        _WINNER_SET | _edits,
        {"+= wins": "= wins"} | _edits,
    )
_max_backward.add(
    "window-offset-missing",
    "The gradients pile up in the top left corner. The winner's position within its window must "
    "be added to the window's own position in the image.",
    {"dpadded[window] +=": "dpadded[..., : kernel[0], : kernel[1]] +="},
)
_max_backward.add(
    *ACROSS_CHANNELS, {"dim=(2, 3)": "dim=(1, 2, 3)"}, {"dim=(2, 3)": "dim=(0, 1, 2, 3)"}
)
_max_backward.add(
    "gradient-to-whole-window",
    "Every input of a window gets some gradient. Only the largest affects the output.",
    {"wins * grad": "grad"},
    {"wins * grad": "grad / wins[0, 0].numel()"},
)
_max_backward.add(
    "output-used-as-slope",
    "The gradient is multiplied by the winner's value. The winner is copied, so its slope is 1.",
    {"wins * grad": "torch.where(wins, padded[window], 0) * grad"},
)
