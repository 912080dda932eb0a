import pytest
import torch
import torch.nn.functional as F

from lis640_solutions import autograd


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize(
    ("ours", "theirs", "settings"),
    [(autograd.Sigmoid, torch.sigmoid, ()), (autograd.LeakyReLU, F.leaky_relu, (0.2,))],
)
def test_a_function_and_its_gradient_match_torchs(ours, theirs, settings, dtype):
    x = (10 * torch.randn(4, 5, dtype=dtype)).requires_grad_()
    weights = torch.randn_like(x)
    outputs = [ours.apply(x, *settings), theirs(x, *settings)]
    torch.testing.assert_close(*outputs)
    torch.testing.assert_close(*(torch.autograd.grad((y * weights).sum(), x) for y in outputs))


def test_the_numerical_gradient_matches_autograd():
    x = torch.randn(3, 4, dtype=torch.float64).T
    expected = torch.autograd.functional.jacobian(lambda x: (x @ x.T).sin().sum(), x)
    ours = autograd.numerical_gradient(lambda x: (x @ x.T).sin().sum(), x, 1e-5)
    torch.testing.assert_close(ours, expected)


def test_the_training_loop_follows_torchs_sgd_and_leaves_its_arguments():
    x, y, w1, w2 = (torch.randn(shape) for shape in [(6, 3), (6, 2), (3, 5), (5, 2)])
    ours = autograd.train_two_layer_net(x, y, w1, w2, 0.05, 8)
    assert not w1.requires_grad
    optimizer = torch.optim.SGD([w1.requires_grad_(), w2.requires_grad_()], lr=0.05)
    losses = []
    for _ in range(8):
        optimizer.zero_grad()
        loss = F.mse_loss(F.relu(x @ w1) @ w2, y)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    torch.testing.assert_close(ours[:2], (w1, w2))
    assert ours[2] == pytest.approx(losses, rel=1e-5)
