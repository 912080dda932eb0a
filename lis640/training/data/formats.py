"""Readers of the files in which MNIST (IDX) and CIFAR-10 are published."""

import gzip
import io
import math
import pickle
import struct
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lis640.training.data.images import Images
from lis640_grader.errors import InputError

CLASSES = 10
MOST_BYTES = 2**30
CIFAR_BATCHES = (*(f"data_batch_{number}" for number in range(1, 6)), "test_batch")
CIFAR_SHAPE = (3, 32, 32)
UNREADABLE: tuple[type[Exception], ...] = (
    *(OSError, EOFError, ValueError, LookupError, TypeError, SyntaxError),
    *(struct.error, zlib.error, tarfile.TarError, pickle.UnpicklingError),
)


@contextmanager
def reading(path: Path, *others: type[Exception], cure: str = "Get a new copy.") -> Iterator[None]:
    """Turns a failure to read into a message that names the file."""
    try:
        yield
    except UNREADABLE + others as error:
        cause = str(error).partition(". ")[0]
        raise InputError(f"{path} is damaged or unreadable ({cause}). {cure}") from error


def read_idx_pair(images: Path, labels: Path) -> Images:
    pixels = _read_idx(images, (28, 28))
    with reading(labels):
        return _labelled(pixels[:, None], _read_idx(labels, ()))


def _read_idx(path: Path, item_shape: tuple[int, ...]) -> Tensor:
    """An IDX file is 0, 0, 8 (for bytes), the number of axes, their sizes, and the values."""
    axes = 1 + len(item_shape)
    with reading(path), (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        magic, count, *shape = struct.unpack(f">{1 + axes}I", file.read(4 + 4 * axes))
        if magic != 0x800 + axes or tuple(shape) != item_shape:
            raise ValueError(f"it is no IDX file of {'28 x 28 images' if shape else 'labels'}")
        size = count * math.prod(shape)
        if not 0 < size <= MOST_BYTES:
            raise ValueError(f"it claims {count:,} items")
        values = bytearray(file.read(size + 1))
        if len(values) != size:
            raise ValueError(f"its length does not fit the {count:,} items that it claims")
    return torch.frombuffer(values, dtype=torch.uint8).view(count, *shape)


def read_cifar_archive(path: Path) -> list[Images]:
    """The batches of either version's archive, in order. Nothing is extracted to disk."""
    batches = {}
    with reading(path), gzip.open(path) as stream:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                name = PurePosixPath(member.name)
                wanted = name.stem in CIFAR_BATCHES and member.isfile() and member.size < MOST_BYTES
                if wanted and (file := archive.extractfile(member)):
                    batches[name.stem] = _cifar_batch(file.read(), name.suffix)
        stream.read(MOST_BYTES)  # gzip checks its checksum only at the very end
        if missing := [name for name in CIFAR_BATCHES if name not in batches]:
            raise ValueError(f"it lacks {missing[0]}")
    return [batches[name] for name in CIFAR_BATCHES]


def read_cifar_batch(path: Path) -> Images:
    with reading(path):
        return _cifar_batch(path.read_bytes(), path.suffix)


def _cifar_batch(content: bytes, suffix: str) -> Images:
    if suffix == ".bin":
        records = np.frombuffer(content, np.uint8).reshape(-1, 1 + math.prod(CIFAR_SHAPE))
        pixels, labels = records[:, 1:], records[:, 0]
    else:
        batch = _ArraysOnly(io.BytesIO(content), encoding="bytes").load()
        pixels, labels = batch[b"data"], batch[b"labels"]
    return _labelled(torch.tensor(pixels.reshape(-1, *CIFAR_SHAPE)), torch.tensor(labels))


class _ArraysOnly(pickle.Unpickler):
    """CIFAR-10's Python version is pickled. This reads its arrays, and can run nothing else."""

    def find_class(self, module: str, name: str) -> Any:
        allowed = {"ndarray": np.ndarray, "dtype": np.dtype}
        allowed["_reconstruct"] = np.empty(0).__reduce__()[0]  # type: ignore[assignment]
        if name not in allowed:
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}")
        return allowed[name]


def _labelled(pixels: Tensor, labels: Tensor) -> Images:
    if len(pixels) != len(labels) or not len(labels):
        raise ValueError(f"it has {len(labels):,} labels for {len(pixels):,} images")
    if labels.min() < 0 or labels.max() >= CLASSES:
        raise ValueError(f"it has labels outside 0 to {CLASSES - 1}")
    return Images.from_bytes(pixels, labels)
