"""The manual training loop, judged by its trajectory."""

from collections.abc import Iterator

import torch

from lis640_grader import Case, Draw, exercise
from lis640_solutions import autograd


def _training_case(label: str, draw: Draw, sizes: tuple[int, ...], lr: float, steps: int) -> Case:
    """One whose hidden units stay clear of ReLU's kink, where rounding could change the path."""
    n, d, hidden, m = sizes
    while True:
        drawn = draw.signed(n, d, high=1.5), draw.normal(n, m)
        weights = draw.signed(d, hidden, high=1), draw.signed(hidden, m, high=1)
        x, y, w1, w2 = map(torch.from_numpy, (*drawn, *weights))
        inputs = []
        for _ in range(steps):
            inputs.append(x @ w1)
            w1, w2, _losses = autograd.train_two_layer_net(x, y, w1, w2, lr, 1)
        if torch.stack(inputs).abs().min() > 1e-3 and inputs[0].min() < 0 < inputs[-1].max():
            return Case(label, *drawn, *weights, lr, steps)


@exercise(
    autograd.train_two_layer_net,
    points=2,
    returns="w1 w2 losses",
    banned=["torch.optim.Optimizer"],
    weights={"w1": 2, "w2": 2},
)
def train_two_layer_net(draw: Draw) -> Iterator[Case]:
    r"""Every training loop repeats four things: compute the loss; call `backward`, which only
    computes gradients; update $w \leftarrow w - \eta\,\nabla_w L$ inside `torch.no_grad()`, so that
    autograd does not record the update; and zero the gradients, because `backward` *adds* to
    `.grad`.
    """
    yield _training_case("two steps", draw, (2, 2, 2, 1), 0.1, 2)
    yield _training_case("one step", draw, (3, 2, 3, 2), 0.1, 1)
    yield _training_case("three steps", draw, (4, 2, 3, 2), 0.1, 3)
    yield _training_case("one example", draw, (1, 3, 4, 2), 0.05, 3)
    yield _training_case("one output", draw, (5, 3, 4, 1), 0.05, 4)
    yield _training_case("one feature", draw, (4, 1, 3, 2), 0.1, 3)
    yield _training_case("every size the same", draw, (3, 3, 3, 3), 0.1, 3)
    yield _training_case("a wide hidden layer", draw, (4, 2, 8, 2), 0.02, 4)
    yield _training_case("one large step", draw, (4, 3, 4, 3), 0.5, 1)
    yield _training_case("ten steps", draw, (6, 3, 4, 2), 0.03, 10)


_ZERO, _UPDATE = "w.grad.zero_()", "w -= lr * w.grad"
_RECORD = "        losses.append(loss.item())\n"
train_two_layer_net.slip(
    "gradients-not-zeroed",
    "The gradients are not zeroed between steps. backward adds to .grad, so each update also "
    "repeats all the earlier ones.",
    *(
        {_ZERO: zero}
        for zero in ("pass", "w is w1 and w.grad.zero_()", "w is w2 and w.grad.zero_()")
    ),
)
train_two_layer_net.slip(
    "weights-never-updated",
    "The weights never change. backward only computes gradients: the update is a step of its own, "
    "made in place, and before the gradients are zeroed.",
    {_UPDATE: "pass"},
)
train_two_layer_net.slip(
    "one-weight-not-updated",
    "Only one of the two weight matrices is updated.",
    *({_UPDATE: f"w -= lr * w.grad * (w is {name})"} for name in ("w1", "w2")),
)
train_two_layer_net.slip(
    "gradient-ascent",
    "The weights move along the gradient, which raises the loss. Descent goes against it.",
    {_UPDATE: "w += lr * w.grad"},
)
train_two_layer_net.slip(
    "loss-not-averaged",
    "The loss is scaled differently, and so is every step. It is the plain mean over all N * M "
    "elements.",
    *({".mean()": end} for end in (".sum()", ".sum() / len(x)", ".mean() / 2")),
)
train_two_layer_net.slip(
    "activation-missing",
    "There is no ReLU between the layers, so the network is a single linear map.",
    {".clamp(min=0)": ""},
    {"(x @ w1).clamp(min=0) @ w2": "(x @ w1 @ w2).clamp(min=0)"},
)
train_two_layer_net.slip(
    "loss-recorded-after-update",
    "Each loss is recorded after its step's update. The list should start with the loss of the "
    "weights as they were given.",
    {
        _RECORD: "",
        "overwrite it\n": "\n            losses.append((((x @ w1).relu() @ w2 - y) ** 2).mean())\n",
    },
)
train_two_layer_net.slip(
    "update-recorded-by-autograd",
    "The update runs while autograd is recording. It is no part of the network, so make it inside "
    "torch.no_grad().",
    {"torch.no_grad()": "torch.enable_grad()"},
)
train_two_layer_net.slip(
    "gradients-not-required",
    "Autograd has no record of the weights. They must require gradients before the forward pass.",
    {".requires_grad_()": ""},
)
train_two_layer_net.slip(
    "update-not-in-place",
    "After the update the weights have no gradient. w = w - ... makes a new tensor, which autograd "
    "does not track and whose .grad is None. Change the weights in place.",
    {_UPDATE: "w = w - lr * w.grad"},
    {_UPDATE: "w.requires_grad_(False).sub_(lr * w.grad)"},
    {
        _UPDATE: "w.sub_(lr * w.grad).requires_grad_(w is w2)",
        _ZERO: "w.grad = None",
        "assert w.grad is not None": "pass",
    },
)
