import pytest
import torch
import torch.nn.functional as F

from lis640_solutions import regularization as reg


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize(
    ("penalty", "oracle"),
    [(reg.l1_penalty, lambda w: w.norm(1)), (reg.l2_penalty, lambda w: w.norm(2) ** 2 / 2)],
)
def test_a_penalty_matches_torchs_norm_and_its_gradient(penalty, oracle):
    w = torch.randn(3, 4, dtype=torch.float64, requires_grad=True)
    expected = 0.7 * oracle(w)
    torch.testing.assert_close(penalty(w, 0.7), (expected, *torch.autograd.grad(expected, w)))


@pytest.mark.parametrize("p", [0.0, 0.2, 0.8])
def test_dropout_drops_and_scales_as_torch_does(p):
    x = torch.ones(200, 200)
    out, mask = reg.dropout_forward(x, p, True)
    theirs = F.dropout(x, p)
    torch.testing.assert_close(out.unique(), theirs.unique())
    assert mask.equal(out != 0)
    assert mask.float().mean() == pytest.approx(1 - p, abs=0.01)


def test_nothing_is_dropped_at_test_time():
    x = torch.randn(2, 3, 6, 6)
    assert reg.dropout_forward(x, 0.5, False)[0].equal(x)
    assert reg.dropblock_forward(x, 0.5, 3, False)[0].equal(x)


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_dropblock_drops_whole_squares_and_keeps_the_mean(size):
    out, mask = reg.dropblock_forward(torch.ones(50, 20, 12, 15), 0.1, size, True)
    dropped = (~mask).float()
    whole = (F.avg_pool2d(dropped, size, stride=1) == 1).float().reshape(1000, 1, 13 - size, -1)
    covered = F.conv_transpose2d(whole, torch.ones(1, 1, size, size)) > 0
    assert covered.reshape(mask.shape).equal(~mask)
    assert dropped.mean() == pytest.approx(0.1, abs=0.015)
    assert out.mean() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_dropping_keeps_dtype_and_device_and_leaves_its_input(dtype, device):
    x = torch.ones(30, 30, 10, 10, dtype=dtype, device=device)
    for out, _ in (reg.dropout_forward(x, 0.3, True), reg.dropblock_forward(x, 0.3, 3, True)):
        assert (out.dtype, out.device) == (x.dtype, x.device)
        if device == "cpu":
            assert out.double().mean() == pytest.approx(1, abs=0.02)
            assert (x == 1).all()
