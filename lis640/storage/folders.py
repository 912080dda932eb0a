"""Where lis640 keeps things between runs. LIS640_HOME moves them all."""

import os
from pathlib import Path

import platformdirs

from lis640_grader.errors import InputError


def data_folder() -> Path:
    """For what cannot be made again: the installation's seed, quiz history."""
    return _folder("data", platformdirs.user_data_path("lis640"))


def cache_folder() -> Path:
    """For what can: keys, downloaded data sets."""
    return _folder("cache", platformdirs.user_cache_path("lis640"))


def _folder(name: str, default: Path) -> Path:
    home = os.environ.get("LIS640_HOME")
    folder = Path(home, name) if home else default
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        cure = "Set LIS640_HOME to a folder that you can write to."
        raise InputError(f"{folder} cannot be made: {error.strerror}. {cure}") from error
    return folder
