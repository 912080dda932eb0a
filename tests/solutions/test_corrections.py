"""One test for each row of docs/corrections.md."""

import inspect
import re

import pytest
import sympy
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from lis640_solutions import (
    activations,
    augmentation,
    batchnorm,
    formulas,
    linear,
    losses,
    optimizers,
    regularization,
    shapes,
)

SIGMOID, TANH, RELU, LEAKY_RELU = formulas.ACTIVATIONS.values()


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_sigmoid_derivative():
    claim = SIGMOID.formula * (1 - SIGMOID.formula)
    assert formulas.prove_derivative(SIGMOID.formula, claim)
    with pytest.raises(ValueError):
        formulas.prove_derivative(RELU.formula, claim)


def test_leaky_relu_derivative():
    slopes = activations.leaky_relu_backward(torch.ones(2), torch.tensor([-2.0, 2.0]), 0.1)
    assert slopes.tolist() == pytest.approx([0.1, 1])
    with pytest.raises(ValueError, match="x < 0"):
        formulas.prove_derivative(LEAKY_RELU.formula, sympy.Max(0.1, 1))


@pytest.mark.parametrize("activation", [SIGMOID, TANH], ids=lambda a: a.title)
def test_open_ranges(activation):
    for bound, end in [(activation.range.inf, -sympy.oo), (activation.range.sup, sympy.oo)]:
        assert sympy.limit(activation.formula, formulas.x, end) == bound
        assert sympy.solve(activation.formula - bound, formulas.x) == []


def test_linearity():
    w1, b1, w2, b2 = torch.randn(3, 8), torch.randn(8), torch.randn(8, 2), torch.randn(2)
    x = torch.randn(1000, 3)
    no_activation = linear.linear_forward(linear.linear_forward(x, w1, b1), w2, b2)
    assert_close(
        no_activation, linear.linear_forward(x, *linear.merge_linear_layers(w1, b1, w2, b2))
    )
    # A linear function takes a midpoint to the midpoint. With ReLU it fails, on no data at all.
    left, middle, right = linear.two_layer_forward(
        torch.stack([-x[0], 0 * x[0], x[0]]), w1, b1, w2, b2
    )
    assert not torch.allclose(middle, (left + right) / 2, atol=0.01)


def test_output_size():
    out = F.conv1d(torch.ones(1, 8), torch.ones(1, 1, 3), stride=2)
    assert shapes.conv_output_size(8, 3, 2) == out.shape[1] == 3 != (8 - 3) / 2 + 1


def test_same_padding():
    assert shapes.conv_output_size(9, 5, 1, shapes.same_padding(5)) == 9
    assert shapes.conv_output_size(9, 5, 2, shapes.same_padding(5)) == 5
    assert 9 not in [shapes.conv_output_size(9, 4, 1, padding) for padding in range(9)]


def test_receptive_field():
    assert shapes.receptive_field([3], [1]) == 3
    assert shapes.receptive_field([3, 3], [1, 1]) == 5
    assert shapes.receptive_field([3, 3], [2, 1]) == 7


def test_variance():
    x, zero, one = torch.tensor([[-3.0], [3.0]]), torch.zeros(1), torch.ones(1)
    out, _, var = batchnorm.batchnorm_forward(x, one, zero, zero, one, True, momentum=1)
    assert var == 9
    assert_close(out, x / 3)


def test_running_mean():
    x, zero, one = torch.full((2, 1), 100.0), torch.zeros(1), torch.ones(1)
    _, mean, _ = batchnorm.batchnorm_forward(x, one, zero, zero, one, True)
    assert mean.item() == pytest.approx(1)  # The notes' rule gives 99.


def test_binary_cross_entropy():
    z, y = torch.tensor([2.0]), torch.zeros(1)
    loss, _ = losses.binary_cross_entropy_loss(z, y)
    assert_close(loss, -(1 - z.sigmoid()).log()[0])
    assert loss - -(1 - z).sigmoid().log() > 0.8


def test_adam_correction():
    w = m = v = torch.zeros(1, dtype=torch.float64)
    for t in range(1, 5):
        w, m, v = optimizers.adam_step(w, torch.full_like(w, 3), m, v, t, 0.1)
        assert v.item() / (1 - 0.999**t) == pytest.approx(9)
        assert w.item() == pytest.approx(-0.1 * t)
        assert t == 1 or 1 - 0.999 * t < 0


def test_adam_default():
    ours = inspect.signature(optimizers.adam_step).parameters["beta2"].default
    assert ours == inspect.signature(torch.optim.Adam).parameters["betas"].default[1] == 0.999


def test_backpropagation():
    w = torch.ones(2, 1)
    _, dw, _ = linear.linear_backward(torch.ones(1, 1), torch.ones(1, 2), w)
    assert w.tolist() == [[1], [1]]
    assert optimizers.sgd_step(w, dw, 0.5).tolist() == [[0.5], [0.5]]


def test_penalties():
    w = torch.tensor([[1.0, -2.0], [-3.0, 4.0]])
    assert regularization.l1_penalty(w, 1)[0].tolist() == 10
    assert regularization.l2_penalty(w, 2)[0].tolist() == 30 == (w.T @ w).trace()


def test_sparsity():
    def best_weight(penalty):
        grid = torch.arange(-10, 11) / 20
        return min(grid, key=lambda w: (w - 0.5) ** 2 / 2 + penalty(w, 1)[0])

    assert best_weight(regularization.l1_penalty) == 0
    assert best_weight(regularization.l2_penalty) == 0.25


def test_cutout():
    out = augmentation.cutout(torch.ones(1, 1, 8, 8), 3)
    assert out.shape == (1, 1, 8, 8)
    assert (out == 0).sum() == 9


def test_dropout():
    def lone_zeros(out):
        dropped = (out == 0).float()
        return ((F.avg_pool2d(dropped, 3, 1, 1, divisor_override=1) == 1) & (out == 0)).sum()

    x = torch.ones(4, 4, 16, 16)
    dropout, _ = regularization.dropout_forward(x, 0.2, True)
    dropblock, _ = regularization.dropblock_forward(x, 0.2, 3, True)
    assert lone_zeros(dropout) > 0 == lone_zeros(dropblock)
    assert dropout.unique().tolist() == [0, 1 / 0.8]


def test_the_page_names_each_test(repo):
    page = (repo / "docs/corrections.md").read_text(encoding="utf-8")
    tests = [name for name in globals() if name.startswith("test_")]
    assert re.findall(r"`(test_\w+)` \|", page) == tests[:-1]
