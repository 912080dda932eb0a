"""A user's own images: a folder per class, perhaps inside train, val and test folders."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageOps

from lis640.training.data.formats import reading
from lis640.training.data.images import Dataset, Images, hold_out
from lis640_grader.errors import InputError

SIZE = 32
FEWEST_PER_CLASS = 3
MOST_IMAGES = 200_000
MOST_CLASSES = 1000
SUFFIXES = {".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff"}
SUFFIXES |= {".avif", ".webp"}
LITTER = {"__macosx", "thumbs.db", "desktop.ini"}
PARTS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
PARTS |= dict.fromkeys(["val", "valid", "validation"], "validation")

Files = dict[str, list[Path]]  # by class


def read_folder(root: Path) -> Dataset:
    """Parts that the folder does not set apart are held out of it: 70/15/15 in all."""
    with reading(root):
        listed = {part: _list_classes(folder) for part, folder in _part_folders(root).items()}
    parts = {
        part: {name: [f for f in files if _is_image(f)] for name, files in classes.items()}
        for part, classes in listed.items()
    }
    _check(root, parts)
    classes = tuple(parts["train"])
    images = {part: _read_images(files, classes) for part, files in parts.items()}
    for part, fraction in ("test", 0.15), ("validation", 0.15 / 0.85):
        if part not in images:
            images["train"], images[part] = hold_out(images["train"], fraction)
    train = images["train"]
    shuffled = train[torch.randperm(len(train), generator=torch.Generator().manual_seed(0))]
    others = [f for part in listed.values() for files in part.values() for f in files]
    skipped = tuple(str(f.relative_to(root)) for f in others if not _is_image(f))
    name = root.resolve().name
    return Dataset(name, classes, shuffled, images["validation"], images["test"], skipped=skipped)


def _part_folders(root: Path) -> dict[str, Path]:
    folders = _subfolders(root)
    if len(folders) == 1 and folders[0].name.lower() not in PARTS and _subfolders(folders[0]):
        return _part_folders(folders[0])  # unzipping often adds a level
    parts = {PARTS[f.name.lower()]: f for f in folders if f.name.lower() in PARTS}
    # A folder of pictures of trains is a class like any other.
    return parts if "train" in parts and _subfolders(parts["train"]) else {"train": root}


def _subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_dir() and _is_wanted(path.name))


def _list_classes(folder: Path) -> Files:
    return {
        path.name: sorted(
            file
            for file in path.rglob("*")
            if not file.is_dir() and all(map(_is_wanted, file.relative_to(path).parts))
        )
        for path in _subfolders(folder)
    }


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in LITTER


def _is_image(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES


def _check(root: Path, parts: dict[str, Files]) -> None:
    train = parts["train"]
    if not 2 <= len(train) <= MOST_CLASSES:
        raise InputError(
            f"{root} needs a folder of images for each of 2 to {MOST_CLASSES:,} classes, such as "
            f"cats/ and dogs/. It has {len(train)}."
        )
    for name, files in train.items():
        if len(files) < FEWEST_PER_CLASS:
            raise InputError(
                f"The class '{name}' in {root} needs at least {FEWEST_PER_CLASS} images, and has "
                f"{len(files)}. These kinds are read: {' '.join(sorted(SUFFIXES))}"
            )
    for part, classes in parts.items():
        if unknown := sorted(classes.keys() - train.keys()):
            raise InputError(
                f"{root} has '{unknown[0]}' among its {part} classes but not in train."
            )
        if not any(classes.values()):
            raise InputError(f"The {part} folder of {root} has no images in class folders.")
    if sum(len(files) for classes in parts.values() for files in classes.values()) > MOST_IMAGES:
        raise InputError(f"{root} has more than {MOST_IMAGES:,} images, which is the limit.")


def _read_images(files: Files, classes: tuple[str, ...]) -> Images:
    paths = [path for paths in files.values() for path in paths]
    labels = [classes.index(name) for name, paths in files.items() for _ in paths]
    with ThreadPoolExecutor() as pool:  # Pillow decodes without the interpreter's lock
        pixels = torch.from_numpy(np.stack(list(pool.map(_read_image, paths))))
    return Images.from_bytes(pixels.permute(0, 3, 1, 2), torch.tensor(labels))


def _read_image(path: Path) -> NDArray[np.uint8]:
    """The middle square of the picture as a viewer shows it: upright, and on white."""
    with reading(path, Image.DecompressionBombError), Image.open(path) as opened:
        opened.draft(None, (4 * SIZE, 4 * SIZE))  # decodes a large JPEG at a fraction of its size
        image = ImageOps.exif_transpose(opened)
        if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip to white
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        square = ImageOps.fit(image.convert("RGBA"), (SIZE, SIZE))
    white = Image.new("RGBA", square.size, "white")
    return np.asarray(Image.alpha_composite(white, square).convert("RGB"))
