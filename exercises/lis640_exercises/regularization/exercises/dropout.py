"""Dropout, which is random, and so is judged by its properties."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lis640_grader import Case, Draw, exercise
from lis640_solutions import regularization


def call_dropout(dropout: Any, x: Any, p: float, training: bool) -> list[Any]:
    """At least 6000 elements in training, and enough at test time for any dropping to show."""
    calls = -(-(6000 if training else 100) // x.numel())
    return [dropout(x.clone(), p, training) for _ in range(calls)]


def measure_dropout(returned: list[Any], x: Any, p: float, training: bool) -> dict[str, Any]:
    """A property that an earlier failure makes meaningless counts as held: a fault shows once."""
    outs = np.stack(returned[::2])
    kept = outs != 0
    factors = (outs / x)[kept] if kept.any() else np.zeros(1)
    extremes = [factors.min(), factors.max()]
    if not training:
        return {
            "code drops elements at test time (1 = yes)": 0 < kept.mean() < 1,
            "least and greatest factor at test time": extremes if kept.all() else [kept.any()] * 2,
        }
    # Along each axis there are 3000 or more pairs of neighbours, and each pair differs with
    # probability 2s(1 - s) >= 0.18. Half as often, or half as often again, is over 9 standard
    # deviations away.
    usual = 2 * kept.mean() * (1 - kept.mean())
    calls, *axes = (
        np.diff(kept, axis=axis).mean() if size > 1 else usual
        for axis, size in enumerate(kept.shape)
    )
    own = not usual or all(axes)
    fresh = not (usual and own) or calls > 0
    fair = not (own and fresh) or all(abs(share - usual) <= usual / 2 for share in (calls, *axes))
    marked = np.array([mask != 0 for mask in returned[1::2]])
    return {
        "share dropped": 1 - kept.mean() if own and fresh else p,
        "least and greatest factor on a survivor": extremes if usual else [1 / (1 - p)] * 2,
        "elements each have their own draw (1 = yes)": own,
        "mask changes from call to call (1 = yes)": fresh,
        "draws are independent (1 = yes)": fair,
        "mask marks what was kept (1 = yes)": not own or np.array_equal(marked, kept),
        "mask marks what was dropped (1 = yes)": usual > 0 and np.array_equal(marked, ~kept),
    }


# Two shares of 6000 draws each differ with a standard deviation of at most sqrt(2 * 0.25 / 6000)
# = 0.0091. The margin is 6 of those: a right answer misses it with probability 2e-9 per case.
@exercise(
    regularization.dropout_forward,
    banned=["dropout", "native_dropout"],
    driver=call_dropout,
    measure=measure_dropout,
    margins={"share dropped": 0.055},
)
def dropout_forward(draw: Draw) -> Iterator[Case]:
    r"""Dropout sets each activation to zero with probability $p$ while training, so that no neuron
    can rely on another. *Inverted* dropout divides the survivors by $1 - p$:

    $$E[\text{out}] = p \cdot 0 + (1 - p) \cdot \frac{x}{1 - p} = x$$

    The next layer then sees the same average in both modes, and test time needs no change.
    """
    yield Case("a small batch", draw.signed(10, 20), 0.2, True)
    yield Case("a square batch", draw.signed(30, 30), 0.8, True)
    yield Case("most are dropped", draw.signed(40, 25), 0.8, True)
    yield Case("few are dropped", draw.signed(25, 40), 0.1, True)
    yield Case("a vector", draw.signed(200), 0.5, True)
    yield Case("one example", draw.signed(1, 200), 0.5, True)
    yield Case("feature maps", draw.signed(4, 5, 6, 10), 0.2, True)
    yield Case("test time", draw.signed(3, 4), 0.2, False)
    yield Case("test time, most would be dropped", draw.signed(4, 6), 0.8, False)
    yield Case("test time, feature maps", draw.signed(2, 2, 3, 3), 0.5, False)


_MASK, _OUT = "torch.rand(x.shape, device=x.device) >= p", "x * mask / (1 - p)"
_AT_TEST_TIME = "return x, torch.ones_like"
ALWAYS_ON = (
    "Elements are dropped at test time too. When training is False, x must come back as it is."
)
MASK_INVERTED = "mask marks what was dropped. It must mark what was kept."
dropout_forward.slip(
    "mask-from-normal-distribution",
    "The share dropped fits a mask drawn from a normal distribution (randn). Only a uniform number "
    "from 0 to 1 falls below p with probability p.",
    *({_MASK: f"torch.randn(x.shape) {test}"} for test in ("> p", "< p", "< 1 - p", "> 1 - p")),
)
dropout_forward.slip(
    "keeps-with-p",
    "You keep each element with probability p. Here p is the probability of being dropped, and "
    "1 - p the share that survives.",
    {">= p": "< p"},
    {">= p": "< p", _OUT: "x * mask / p"},
)
dropout_forward.slip(
    "divides-by-p",
    "The survivors are divided by p, the share that is dropped. To keep the expected value, "
    "divide by the share that survives.",
    {_OUT: "x * mask / p"},
)
dropout_forward.slip(
    "no-rescaling",
    "The survivors are not scaled up, so the next layer sees smaller values in training than at "
    "test time. Inverted dropout makes up for the dropped share while training.",
    {_OUT: "x * mask"},
)
dropout_forward.slip(
    "rescales-at-test-time",
    "The output is scaled at test time. Inverted dropout does all of its scaling in training, and "
    "at test time passes x on unchanged.",
    {_AT_TEST_TIME: "return x * (1 - p), torch.ones_like", _OUT: "x * mask"},
    *(
        {_AT_TEST_TIME: f"return x {by}, torch.ones_like"}
        for by in ("* (1 - p)", "/ (1 - p)", "* p")
    ),
)
dropout_forward.slip(
    "multiplies-by-keep-probability",
    "The survivors are multiplied by 1 - p, which shrinks them further. They must grow, to make up "
    "for the ones dropped.",
    {_OUT: "x * mask * (1 - p)"},
)
dropout_forward.slip(
    "rescales-twice",
    "The survivors are scaled twice. If the mask already holds the factor, out needs no other.",
    {_OUT: f"{_OUT} / (1 - p)"},
)
dropout_forward.slip(
    "drops-at-test-time",
    ALWAYS_ON,
    {"if not training": "if False"},
)
dropout_forward.slip(
    "mask-shared",
    "Whole rows, columns or channels share one draw. Every element needs its own, so the random "
    "numbers must have the full shape of x.",
    *(
        {_MASK: f"(torch.rand({shape}) >= p).expand_as(x)"}
        for shape in (
            "x.shape[1:]",
            "x.shape[-1]",
            "*x.shape[:-1], 1",
            "x.shape[:2] + (1,) * (x.ndim - 2)",
        )
    ),
)
dropout_forward.slip(
    "same-mask-every-call",
    "Every call drops the same elements. Draw a new mask each time, and do not set a seed inside "
    "the function.",
    {"device=x.device": "generator=torch.Generator().manual_seed(0)"},
)
dropout_forward.slip("mask-inverted", MASK_INVERTED, {"(1 - p), mask": "(1 - p), ~mask"})
