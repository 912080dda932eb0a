import functools
import gzip
import hashlib
import http.server
import pickle
import tarfile
import threading
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from lis640.training.data import load_dataset, published
from lis640.training.data.formats import CIFAR_BATCHES
from lis640_grader.errors import InputError

IMAGES, LABELS = "train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz"


def sizes(data):
    return len(data.train), len(data.validation), len(data.test)


def assert_pixels_follow_labels(data):
    for part in data.train, data.validation, data.test:
        assert torch.equal((part.pixels[:, 0, 5, 5] * 255).round().long(), 20 * part.labels)


def test_validation_is_held_out_of_every_class(idx_folder):
    data = load_dataset("MNIST", idx_folder)
    assert sizes(data) == (90, 10, 20)
    assert sorted(data.validation.labels.tolist()) == list(range(10))
    assert_pixels_follow_labels(data)


def test_unpacked_files_are_found_where_torchvision_keeps_them(idx_folder, tmp_path):
    raw = tmp_path / "data/FashionMNIST/raw"
    raw.mkdir(parents=True)
    for path in idx_folder.iterdir():
        (raw / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    assert_pixels_follow_labels(load_dataset("Fashion_MNIST", tmp_path / "data"))
    with pytest.raises(InputError, match=f"lacks the file {IMAGES}"):
        load_dataset("mnist", tmp_path / "data")


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        (IMAGES, lambda content: content[: len(content) // 2]),
        (IMAGES, lambda content: content[:-8] + bytes(8)),
        (IMAGES, lambda content: b""),
        (IMAGES, lambda content: b"<html>Not found</html>"),
        (IMAGES, lambda content: gzip.compress(gzip.decompress(content)[:-1])),
        (
            IMAGES,
            lambda content: gzip.compress(b"\0\0\x08\x03\xff\xff\xff\xff" + b"\0\0\0\x1c" * 2),
        ),
        (LABELS, lambda content: gzip.compress(gzip.decompress(content)[:-1] + b"\x0a")),
        (LABELS, lambda content: gzip.compress(b"\0\0\x08\x01\0\0\0\x01\x05")),
    ],
)
def test_a_damaged_file_is_named(idx_folder, name, damage):
    (idx_folder / name).write_bytes(damage((idx_folder / name).read_bytes()))
    with pytest.raises(InputError, match=f"{name} is damaged"):
        load_dataset("mnist", idx_folder)


def write_cifar(root, version):
    folder = root / f"cifar-10-batches-{version}"
    folder.mkdir()
    labels = np.arange(10, dtype=np.uint8)
    pixels = np.zeros((10, 3072), np.uint8)
    pixels[:, :1024] = 20 * labels[:, None]  # the red plane comes first
    for name in CIFAR_BATCHES:
        if version == "bin":
            (folder / f"{name}.bin").write_bytes(np.column_stack([labels, pixels]).tobytes())
        else:
            batch = {b"data": pixels, b"labels": labels.tolist()}
            (folder / name).write_bytes(pickle.dumps(batch, protocol=4))
    return folder


@pytest.mark.parametrize(("version", "archive"), [("bin", "binary"), ("py", "python")])
def test_cifar_is_read_unpacked_or_packed(tmp_path, version, archive):
    folder = write_cifar(tmp_path, version)
    packed = tmp_path / "packed" / f"cifar-10-{archive}.tar.gz"
    packed.parent.mkdir()
    with tarfile.open(packed, "w:gz") as tar:
        tar.add(folder, folder.name)
    for place in tmp_path, folder, packed.parent:
        data = load_dataset("cifar10", place)
        assert sizes(data) == (40, 10, 10)
        assert_pixels_follow_labels(data)
        assert not data.train.pixels[:, 1:].any()
    packed.write_bytes(packed.read_bytes()[:-8] + bytes(8))
    with pytest.raises(InputError, match=f"{packed.name} is damaged"):
        load_dataset("cifar10", packed.parent)


def test_a_pickled_batch_runs_no_code(tmp_path):
    class Intruder:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (write_cifar(tmp_path, "py") / "test_batch").write_bytes(pickle.dumps(Intruder()))
    with pytest.raises(InputError, match="test_batch is damaged"):
        load_dataset("cifar10", tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def served(idx_folder, tmp_path, monkeypatch):
    """Points MNIST at a server of our own, and gives the list of what it was asked for."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    handler = functools.partial(Handler, directory=idx_folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        checksums = {
            name: hashlib.md5((idx_folder / name).read_bytes()).hexdigest()
            for name in published.MNIST.checksums
        }
        url = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setenv("LIS640_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield replace(published.MNIST, url=url, checksums=checksums), asked
        server.shutdown()


def test_files_are_downloaded_once_and_again_if_damaged(served):
    source, asked = served
    assert_pixels_follow_labels(published.read_published(source, None))
    (published.download(source) / LABELS).write_bytes(b"spoilt")
    assert len(asked) == 4
    assert_pixels_follow_labels(published.read_published(source, None))
    assert asked[4:] == [f"/{LABELS}"]


def test_a_wrong_or_failed_download_is_named_and_not_kept(served, idx_folder, tmp_path):
    source, _ = served
    (idx_folder / IMAGES).write_bytes(b"something else")
    with pytest.raises(InputError, match=f"{IMAGES}: its checksum is wrong"):
        published.download(source)
    (idx_folder / IMAGES).unlink()
    with pytest.raises(InputError, match=f"Could not download .*{IMAGES}.*--data-dir"):
        published.download(source)
    assert not [path for path in (tmp_path / "home").rglob("*") if path.is_file()]


def write_images(root, counts):
    for name, count in counts.items():
        (root / name).mkdir(parents=True)
        for number in range(count):
            Image.new("RGB", (40, 50), (number, 0, 0)).save(root / name / f"{number}.png")


def test_a_folder_is_split_with_no_image_in_two_parts(tmp_path):
    write_images(tmp_path / "unzipped/vehicles", {"car": 20, "train": 20, "tram": 3})
    data = load_dataset(str(tmp_path / "unzipped"))
    assert data.classes == ("car", "train", "tram")
    assert sizes(data) == (29, 7, 7)
    seen = {
        (int(label), float(image[0, 0, 0]))
        for part in (data.train, data.validation, data.test)
        for image, label in zip(part.pixels, part.labels, strict=True)
    }
    assert len(seen) == 43


def test_a_folders_own_split_is_kept(tmp_path):
    write_images(tmp_path, {"Train/a": 4, "Train/b": 4, "val/a": 1, "test/b": 2})
    data = load_dataset("folder", tmp_path)
    assert sizes(data) == (8, 1, 2)
    assert data.test.labels.tolist() == [1, 1]


def test_pictures_are_read_as_a_viewer_shows_them(tmp_path):
    write_images(tmp_path, {"train/a": 3, "train/b": 3, "test/a": 0})
    folder = tmp_path / "test/a"
    Image.new("RGBA", (9, 9), (0, 0, 0, 0)).save(folder / "1 transparent.png")
    Image.fromarray(np.full((9, 9), 0x8000, np.uint16)).save(folder / "2 sixteen bits.png")
    sideways, exif = Image.new("L", (64, 64)), Image.Exif()
    sideways.paste(255, (0, 0, 32, 64))
    exif[0x0112] = 6  # shown turned a quarter clockwise
    sideways.save(folder / "3 phone.JPG", exif=exif)
    for litter in ".DS_Store", "._1.png", "Thumbs.db", "notes.txt":
        (folder / litter).write_text("not an image")
    data = load_dataset(str(tmp_path))
    transparent, deep, phone = data.test.pixels
    assert transparent.min() == 1
    assert deep.mean() == pytest.approx(0.5, abs=0.01)
    assert phone[:, :12].min() > 0.9 > 0.1 > phone[:, 20:].max()
    assert data.skipped == ("test/a/notes.txt",)


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ({"cats": 5}, "It has 1"),
        ({"cats": 5, "dogs": 2}, "'dogs' .* at least 3"),
        ({"train/a": 3, "train/b": 3, "test/c": 1}, "'c' among its test classes"),
    ],
)
def test_an_unusable_folder_says_why(tmp_path, counts, message):
    write_images(tmp_path, counts)
    with pytest.raises(InputError, match=message):
        load_dataset(str(tmp_path))


def test_a_damaged_picture_is_named(tmp_path):
    write_images(tmp_path, {"a": 3, "b": 3})
    (tmp_path / "b/1.png").write_bytes((tmp_path / "b/1.png").read_bytes()[:60])
    with pytest.raises(InputError, match=r"b/1\.png is damaged"):
        load_dataset(str(tmp_path))
