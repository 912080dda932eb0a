import pytest
import torch
import torch.nn.functional as F

from lis640_solutions import data


@pytest.mark.parametrize(
    ("n", "fractions", "sizes"),
    [(100, (), [70, 15, 15]), (50, (0.8, 0.1), [40, 5, 5]), (11, (), [8, 2, 1])],
)
def test_a_split_uses_every_index_once(n, fractions, sizes):
    parts = data.split_indices(n, *fractions)
    assert [len(part) for part in parts] == sizes
    assert sorted(torch.cat(parts).tolist()) == list(range(n))


def test_a_split_is_shuffled():
    torch.manual_seed(0)
    assert data.split_indices(1000)[0].max() > 900


def test_normalising_by_the_channel_statistics_is_batchnorm():
    images = torch.arange(120.0).reshape(2, 3, 4, 5) ** 1.5
    ours = data.normalize_images(images, *data.channel_statistics(images))
    torch.testing.assert_close(ours, F.batch_norm(images, None, None, training=True))


def test_accuracy_is_the_fraction_of_right_labels():
    scores = torch.tensor([[1.0, 2, 0], [3, 2, 1], [0, 1, 5], [-1, -3, -2]])
    assert data.classification_accuracy(scores, torch.tensor([1, 0, 0, 0])) == 0.75
