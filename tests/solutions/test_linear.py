import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from lis640_solutions import linear


@pytest.fixture
def net():
    """x, w1, b1, w2, b2"""
    torch.manual_seed(0)
    return [torch.randn(s, dtype=torch.float64) for s in [(6, 3), (3, 5), (5,), (5, 4), (4,)]]


def torch_linear(x, w, b):
    return F.linear(x, w.T, b)


def torch_net(x, w1, b1, w2, b2):
    return torch_linear(torch_linear(x, w1, b1).relu(), w2, b2)


def test_layer_matches_torch(net):
    x, w, b = net[:3]
    out, pullback = torch.func.vjp(torch_linear, x, w, b)
    grad_out = torch.randn_like(out)
    assert_close(linear.linear_forward(x, w, b), out)
    assert_close(linear.linear_backward(grad_out, x, w), pullback(grad_out))


def test_two_layer_net_matches_torch(net):
    out, pullback = torch.func.vjp(torch_net, *net)
    grad_out = torch.randn_like(out)
    assert_close(linear.two_layer_forward(*net), out)
    assert_close(linear.two_layer_backward(grad_out, *net[:4]), pullback(grad_out))


def test_predict_takes_the_highest_score():
    x = torch.tensor([[2.0, 0.0], [0.0, 2.0], [0.0, 0.5]])
    assert linear.linear_predict(x, torch.eye(2), torch.tensor([1.0, 0.0])).tolist() == [0, 1, 0]


def test_the_best_weights_have_the_lowest_loss(net):
    x, y = net[0], torch.tensor([0, 1, 2, 3, 0, 1])
    candidates = torch.randn(7, 3, 4, dtype=torch.float64)
    losses = [F.cross_entropy(x @ w, y) for w in candidates]
    assert losses[linear.pick_best_weights(x, y, candidates)] == min(losses)


def test_merged_layers_equal_the_stack(net):
    x, w1, b1, w2, b2 = net
    merged = linear.merge_linear_layers(w1, b1, w2, b2)
    assert_close(torch_linear(x, *merged), torch_linear(torch_linear(x, w1, b1), w2, b2))
