from functools import partial

import pytest
import torch
from torch import optim
from torch.testing import assert_close

from lis640_solutions import optimizers

LR = 0.1
W, *GRADS = torch.randn(7, 2, 3, dtype=torch.float64, generator=torch.Generator().manual_seed(0))


def torch_trajectory(optimizer):
    w = W.clone()
    optimizer = optimizer([w])
    for grad in GRADS:
        w.grad = grad.clone()
        optimizer.step()
        yield w


def test_sgd_matches_torch():
    w = W
    for grad, expected in zip(GRADS, torch_trajectory(partial(optim.SGD, lr=LR)), strict=True):
        w = optimizers.sgd_step(w, grad, LR)
        assert_close(w, expected)


@pytest.mark.parametrize(
    ("step", "oracle"),
    [
        (optimizers.momentum_step, partial(optim.SGD, lr=LR, momentum=0.9)),
        # The moving average is the sum, scaled by 1 - beta.
        (optimizers.momentum_average_step, partial(optim.SGD, lr=LR * 0.1, momentum=0.9)),
        (optimizers.adagrad_step, partial(optim.Adagrad, lr=LR, eps=1e-7)),
        (partial(optimizers.adagrad_step, eps=0.3), partial(optim.Adagrad, lr=LR, eps=0.3)),
        (optimizers.rmsprop_step, partial(optim.RMSprop, lr=LR, eps=1e-7)),
        (
            partial(optimizers.rmsprop_step, decay=0.7, eps=0.3),
            partial(optim.RMSprop, lr=LR, alpha=0.7, eps=0.3),
        ),
    ],
)
def test_steps_with_one_state_match_torch(step, oracle):
    w, state = W, torch.zeros_like(W)
    for grad, expected in zip(GRADS, torch_trajectory(oracle), strict=True):
        w, state = step(w, grad, state, LR)
        assert_close(w, expected)


@pytest.mark.parametrize("settings", [(), (0.6, 0.8, 0.3)])
def test_adam_matches_torch(settings):
    *betas, eps = settings or (0.9, 0.999, 1e-7)
    trajectory = torch_trajectory(partial(optim.Adam, lr=LR, betas=betas, eps=eps))
    w, m, v = W, torch.zeros_like(W), torch.zeros_like(W)
    for t, (grad, expected) in enumerate(zip(GRADS, trajectory, strict=True), start=1):
        w, m, v = optimizers.adam_step(w, grad, m, v, t, LR, *settings)
        assert_close(w, expected)


@pytest.mark.parametrize("settings", [(), (0.6, 0.8, 0.3)])
def test_uncorrected_adam_is_adam_after_very_many_steps(settings):
    state = W, GRADS[0], GRADS[1], GRADS[2].abs()
    assert_close(
        optimizers.adam_uncorrected_step(*state, LR, *settings),
        optimizers.adam_step(*state, 10**6, LR, *settings),
    )


@pytest.mark.parametrize(
    ("decay", "scheduler"),
    [(optimizers.step_decay, "StepLR"), (optimizers.cosine_decay, "CosineAnnealingLR")],
)
@pytest.mark.parametrize("period", [1, 7])
def test_decay_matches_torch(decay, scheduler, period):
    optimizer = optim.SGD([W.clone()], lr=LR)
    schedule = getattr(optim.lr_scheduler, scheduler)(optimizer, period)
    for epoch in range(period + 1):
        assert decay(LR, epoch, period) == pytest.approx(schedule.get_last_lr()[0])
        optimizer.step()
        schedule.step()


@pytest.mark.parametrize("batch_size", [1, 3, 4, 8, 20])
def test_minibatches_match_torch(batch_size):
    x = torch.arange(16.0).reshape(8, 2)
    assert_close(optimizers.make_minibatches(x, batch_size), list(x.split(batch_size)))
