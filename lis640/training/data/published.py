"""MNIST, Fashion-MNIST and CIFAR-10: downloaded once, or read from a folder."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import torch

from lis640.storage.files import cache_folder
from lis640.training.data import formats
from lis640.training.data.images import Dataset, Images, hold_out
from lis640_grader.errors import InputError

VALIDATION_FRACTION = 0.1


@dataclass(frozen=True)
class PublishedDataset:
    name: str
    url: str
    checksums: Mapping[str, str]  # each file's MD5, as its makers publish it
    classes: tuple[str, ...]
    mirrorable: bool

    def is_called(self, name: str) -> bool:
        return re.sub(r"[-_ ]", "", name.lower()) == self.name.replace("-", "")


MNIST = PublishedDataset(
    "mnist",
    "https://ossci-datasets.s3.amazonaws.com/mnist/",
    {
        "train-images-idx3-ubyte.gz": "f68b3c2dcbeaaa9fbdd348bbdeb94873",
        "train-labels-idx1-ubyte.gz": "d53e105ee54ea40749a09fcbcd1e9432",
        "t10k-images-idx3-ubyte.gz": "9fb629c4189551a2d022fa330f9573f3",
        "t10k-labels-idx1-ubyte.gz": "ec29112dd5afa0611ce80d1b7f02629c",
    },
    tuple("0123456789"),
    mirrorable=False,
)
FASHION_MNIST = PublishedDataset(
    "fashion-mnist",
    "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",
    {
        "train-images-idx3-ubyte.gz": "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
        "train-labels-idx1-ubyte.gz": "25c81989df183df01b3e8a0aad5dffbe",
        "t10k-images-idx3-ubyte.gz": "bef4ecab320f06d8554ea6380940ec79",
        "t10k-labels-idx1-ubyte.gz": "bb300cfdad3c16e7a12a480ee83cd310",
    },
    ("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat")
    + ("Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
    mirrorable=True,
)
CIFAR10 = PublishedDataset(
    "cifar-10",
    "https://www.cs.toronto.edu/~kriz/",
    {"cifar-10-binary.tar.gz": "c32a1d4ab5d03f1284b67883e8d87530"},
    ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"),
    mirrorable=True,
)
PUBLISHED = (MNIST, FASHION_MNIST, CIFAR10)
DEBIAN_DATA = Path("/usr/share/datasets")


def read_published(source: PublishedDataset, folder: Path | None) -> Dataset:
    """Validation images are held out of the published training set. The test set is whole."""
    if folder is None:
        installed = DEBIAN_DATA / source.name
        folder = installed if installed.is_dir() else download(source)
    places = _places(source, folder)
    train, test = _read_cifar(places) if source.name == CIFAR10.name else _read_idx(source, places)
    parts = hold_out(train, VALIDATION_FRACTION)
    return Dataset(source.name, source.classes, *parts, test, source.mirrorable)


def download(source: PublishedDataset) -> Path:
    """Fetches the files that the cache lacks or holds damaged, and returns their folder."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    folder = cache_folder() / "datasets" / source.name
    for name, checksum in source.checksums.items():
        if not (folder / name).exists():
            print(f"Downloading {source.url}{name}", file=sys.stderr)
        try:
            pooch.retrieve(source.url + name, f"md5:{checksum}", name, folder)
        except (OSError, ValueError) as error:
            wrong = isinstance(error, ValueError) and "MD5" in str(error)
            raise InputError(
                f"Could not download {source.url}{name}: "
                f"{'its checksum is wrong' if wrong else type(error).__name__}. Try again, give "
                "--data-dir a folder that holds the files, or use --dataset shapes."
            ) from error
    return folder


def _places(source: PublishedDataset, folder: Path) -> list[Path]:
    """Where the files may be: in a folder named after the data set, as torchvision keeps them,
    or else in the folder itself."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    with formats.reading(folder):
        named = [path for path in sorted(folder.iterdir()) if source.is_called(path.name)]
    inside = ("", "raw", "cifar-10-batches-bin", "cifar-10-batches-py")
    return [root / name for root in [*named, folder] for name in inside]


def _find(places: list[Path], *names: str) -> Path | None:
    return next((p / name for p in places for name in names if (p / name).is_file()), None)


def _require(places: list[Path], *names: str) -> Path:
    if found := _find(places, *names):
        return found
    raise InputError(f"{places[0]} lacks the file {names[0]}.")


def _read_idx(source: PublishedDataset, places: list[Path]) -> tuple[Images, Images]:
    unpacked = {name: name.removesuffix(".gz") for name in source.checksums}
    files = [
        _require(places, name, plain, plain.replace("-idx", ".idx"))
        for name, plain in unpacked.items()
    ]
    return formats.read_idx_pair(*files[:2]), formats.read_idx_pair(*files[2:])


def _read_cifar(places: list[Path]) -> tuple[Images, Images]:
    names = [(f"{name}.bin", name) for name in formats.CIFAR_BATCHES]
    if any(_find(places, *pair) for pair in names):
        *train, test = [formats.read_cifar_batch(_require(places, *pair)) for pair in names]
    else:
        archive = _require(places, *CIFAR10.checksums, "cifar-10-python.tar.gz")
        *train, test = formats.read_cifar_archive(archive)
    pixels, labels = [batch.pixels for batch in train], [batch.labels for batch in train]
    return Images(torch.cat(pixels), torch.cat(labels)), test
