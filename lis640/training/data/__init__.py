"""Finds, reads and splits a data set."""

from dataclasses import replace
from pathlib import Path

from lis640.training.data.folder import read_folder
from lis640.training.data.images import Dataset
from lis640.training.data.published import PUBLISHED, read_published
from lis640.training.data.shapes import draw_shapes
from lis640_grader.errors import InputError, unknown_name

GENERATED = ("shapes", "generated", "synthetic")


def load_dataset(name: str, folder: Path | None = None, limit: int | None = None) -> Dataset:
    """name is a data set's, or the path of a folder of images. limit caps the training images."""
    data = _read(name, folder)
    if len(data.train) < 2 or not len(data.validation):
        raise InputError(f"{data.name} has too few images to train on some and validate on others.")
    return replace(data, train=data.train[:limit])


def _read(name: str, folder: Path | None) -> Dataset:
    for source in PUBLISHED:
        if source.is_called(name):
            return read_published(source, folder)
    if name.lower() in GENERATED:
        return draw_shapes()
    if name == "folder" and folder:
        return read_folder(folder)
    path = (folder or Path()) / Path(name).expanduser()
    if name and path.is_dir():
        return read_folder(path)
    if name == "folder" or path.exists() or len(Path(name).parts) > 1:
        raise InputError(
            f"{path} is not a folder. Give --dataset a folder with a folder per class."
        )
    raise unknown_name("data set or folder", name, ["shapes", *(s.name for s in PUBLISHED)])
