"""The files of a new course folder. They hold answers, so they lie where no worker can read."""

from pathlib import Path

import lis640_exercises

_FOLDER = Path(lis640_exercises.__file__).with_name("starter")
_RENAMED = {"gitignore": ".gitignore"}  # under its own name, it would hide the samples from git


def starter_files() -> dict[str, bytes]:
    """By their path in the course folder."""
    paths = (p for p in sorted(_FOLDER.rglob("*")) if p.is_file() and p.suffix != ".pyc")
    files = {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in paths}
    return {_RENAMED.get(name, name): content for name, content in files.items()}
