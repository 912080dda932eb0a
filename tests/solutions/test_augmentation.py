import numpy as np
import pytest
import torch
import torch.nn.functional as F
from PIL import Image

from lis640_solutions import augmentation as aug


@pytest.fixture
def images():
    torch.manual_seed(0)
    return torch.rand(3, 2, 7, 9)


def test_only_the_chosen_images_are_mirrored(images):
    out = aug.horizontal_flip(images, torch.tensor([True, False, True]))
    assert out.equal(torch.stack([images[0].flip(-1), images[1], images[2].flip(-1)]))


def test_a_translation_pads_one_side_and_crops_the_other(images):
    out = aug.translate(images, torch.tensor([2, 0, 20]), torch.tensor([-3, 0, 1]))
    assert out[0].equal(F.pad(images[0], (-3, 3, 2, -2)))
    assert out[1].equal(images[1])
    assert not out[2].any()


def test_quarter_turns_match_rot90(images):
    square = images[..., :7]
    expected = torch.stack([square[n].rot90(k, (1, 2)) for n, k in enumerate([1, -1, 2])])
    torch.testing.assert_close(aug.rotate(square, torch.tensor([90, -90, 180])), expected)


def test_the_middle_of_a_turned_oblong_matches_pillow(images):
    theirs = Image.fromarray(images[0, 0].numpy()).rotate(30, Image.Resampling.BILINEAR)
    ours = aug.rotate(images, torch.tensor([30.0, 0, 0]))[0, 0]
    torch.testing.assert_close(ours[2:5, 2:7], torch.from_numpy(np.array(theirs))[2:5, 2:7])


def test_brightness_blends_with_black_and_contrast_with_the_mean(images):
    factors = torch.tensor([0.0, 0.5, 3.0])
    bright, stark = aug.adjust_brightness(images, factors), aug.adjust_contrast(images, factors)
    for n, (image, factor) in enumerate(zip(images, factors, strict=True)):
        torch.testing.assert_close(bright[n], torch.zeros(()).lerp(image, factor).clamp(0, 1))
        torch.testing.assert_close(stark[n], image.mean().lerp(image, factor).clamp(0, 1))


def test_cutout_masks_one_square_anywhere_and_keeps_the_shape():
    torch.manual_seed(0)
    out = aug.cutout(torch.ones(400, 2, 5, 6), 3)
    corners = F.max_pool2d(out, 3, stride=1) == 0
    assert out.shape == (400, 2, 5, 6)
    assert ((out == 0).sum(dim=(2, 3)) == 9).all()
    assert (corners.sum(dim=(2, 3)) == 1).all()
    assert corners.all(dim=1).any(dim=0).all()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_dtype_and_device_are_kept_and_no_value_is_read_back(images, dtype, device):
    """A tensor on the meta device has no values, so a wait for the device would raise."""
    x, amounts = images.to(device, dtype, copy=True), torch.arange(3, device=device)
    for out in (
        aug.horizontal_flip(x, amounts > 0),
        aug.translate(x, amounts, amounts),
        aug.rotate(x, amounts.float()),
        aug.adjust_brightness(x, amounts.float()),
        aug.adjust_contrast(x, amounts.float()),
        aug.cutout(x, 2),
    ):
        assert (out.shape, out.dtype, out.device) == (x.shape, x.dtype, x.device)
    assert device == "meta" or x.equal(images.to(dtype))
