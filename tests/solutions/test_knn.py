import pytest
import torch

from lis640_solutions import knn


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize("offset", [0, 1000])
def test_distances_match_cdist_even_far_from_the_origin(dtype, offset):
    a, b = ((torch.randn(n, 20) * 100 + offset * 10).to(dtype) for n in (4, 7))
    expected = torch.cdist(a.double(), b.double()).to(dtype)
    torch.testing.assert_close(knn.pairwise_distances(a, b), expected)


def test_duplicate_points_give_no_nan():
    x = torch.randn(30, 5)
    assert knn.pairwise_distances(x, x).diagonal().max() < 1e-2


@pytest.mark.parametrize("k", [1, 2, 4, 5, 12])
def test_the_vote_matches_torch_mode(k):
    distances, y = torch.rand(40, 12), torch.randint(4, (12,))
    expected = y[distances.argsort(dim=1)[:, :k]].mode(dim=1).values
    assert knn.knn_predict(distances, y, k).equal(expected)


def test_a_tied_vote_goes_to_the_smallest_label():
    assert knn.knn_predict(torch.tensor([[1.0, 2, 3]]), torch.tensor([5, 2, 0]), 2) == 2


def test_the_nearest_neighbor_is_a_vote_of_one():
    distances, y = torch.rand(9, 12), torch.randint(4, (12,))
    assert knn.nearest_neighbor(distances, y).equal(knn.knn_predict(distances, y, 1))


def test_the_smallest_of_the_best_k_is_chosen():
    distances, y_train = torch.tensor([[1.0, 2, 3, 4, 5]]), torch.tensor([0, 1, 1, 1, 0])
    assert knn.choose_k(distances, y_train, torch.tensor([1]), [5, 1, 3]) == (3, [1, 0, 1])
