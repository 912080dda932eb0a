import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from lis640_solutions import losses

Y = torch.tensor([0, 3, 1, 1, 2])


@pytest.fixture
def scores():
    torch.manual_seed(0)
    return 3 * torch.randn(5, 4, dtype=torch.float64)


def loss_and_gradient(function, scores):
    gradient, loss = torch.func.grad_and_value(function)(scores)
    return loss, gradient


@pytest.mark.parametrize("shift", [0, 1000])
def test_softmax_and_cross_entropy_match_torch(scores, shift):
    scores += shift * torch.tensor([[1], [-1], [0], [1], [-1]])
    assert_close(losses.softmax_forward(scores), scores.softmax(dim=1))
    expected = loss_and_gradient(lambda s: F.cross_entropy(s, Y), scores)
    assert_close(losses.cross_entropy_loss(scores, Y), expected)


@pytest.mark.parametrize("settings", [{}, {"margin": 2.5}])
def test_svm_matches_torch(scores, settings):
    classes = scores.shape[1]  # torch averages over the classes, where the course sums.
    expected = loss_and_gradient(lambda s: classes * F.multi_margin_loss(s, Y, **settings), scores)
    assert_close(losses.svm_loss(scores, Y, **settings), expected)


@pytest.mark.parametrize("scale", [1, 1000])
def test_binary_cross_entropy_matches_torch(scores, scale):
    logits, y = scale * scores[:, 0], Y % 2
    expected = loss_and_gradient(
        lambda z: F.binary_cross_entropy_with_logits(z, y.double()), logits
    )
    assert_close(losses.binary_cross_entropy_loss(logits, y), expected)


def test_binary_hinge_matches_torch(scores):
    scores, y = scores.flatten(), torch.tensor([1, -1]).repeat(10)
    expected = loss_and_gradient(
        lambda s: F.margin_ranking_loss(s, torch.zeros_like(s), y, margin=1), scores
    )
    assert_close(losses.binary_hinge_loss(scores, y), expected)
