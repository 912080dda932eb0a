import gzip
import struct
from pathlib import Path

import numpy as np
import pytest

from lis640.training.data import load_dataset


@pytest.fixture(scope="session")
def shapes():
    return load_dataset("shapes", limit=256)


@pytest.fixture(scope="session")
def fashion_folder():
    folder = Path("/usr/share/datasets/fashion-mnist")
    if not folder.is_dir():
        pytest.skip("needs Debian's dataset-fashion-mnist")
    return folder


@pytest.fixture
def idx_folder(tmp_path):
    """MNIST's four files, with 100 training and 20 test images, each filled with 20 * its label."""
    folder = tmp_path / "idx"
    folder.mkdir()
    for part, count in ("train", 100), ("t10k", 20):
        labels = (np.arange(count) % 10).astype(np.uint8)
        contents = {
            "images-idx3": struct.pack(">4I", 0x803, count, 28, 28)
            + (20 * labels).repeat(784).tobytes(),
            "labels-idx1": struct.pack(">2I", 0x801, count) + labels.tobytes(),
        }
        for kind, content in contents.items():
            (folder / f"{part}-{kind}-ubyte.gz").write_bytes(gzip.compress(content))
    return folder
