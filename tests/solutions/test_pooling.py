import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from lis640_solutions import pooling, shapes

POOLS = {
    "max": (pooling.max_pool_forward, pooling.max_pool_backward, F.max_pool2d),
    "avg": (pooling.avg_pool_forward, pooling.avg_pool_backward, F.avg_pool2d),
}


@pytest.mark.parametrize("kind", POOLS)
@pytest.mark.parametrize(
    ("kernel", "padding"), [((1, 1), 0), ((2, 2), 0), ((3, 2), 0), ((2, 3), 1), ((4, 5), 2)]
)
@pytest.mark.parametrize("stride", [1, 2, 3])
def test_matches_torch(kind, kernel, stride, padding):
    forward, backward, oracle = POOLS[kind]
    torch.manual_seed(0)
    x = torch.randn(2, 3, 5, 8, dtype=torch.float64) - 5  # Zero padding would win everywhere.
    out, pullback = torch.func.vjp(lambda x: oracle(x, kernel, stride, padding), x)
    grad_out = torch.randn_like(out)
    assert_close(forward(x, kernel, stride, padding), out)
    assert_close(backward(grad_out, x, kernel, stride, padding), pullback(grad_out)[0])
    assert shapes.pool_output_shape(x.shape, kernel, stride, padding) == out.shape


def test_a_tie_passes_the_gradient_on_once():
    dx = pooling.max_pool_backward(torch.ones(1, 1, 1, 1), torch.zeros(1, 1, 2, 2), (2, 2), 2)
    assert dx.sum() == 1
