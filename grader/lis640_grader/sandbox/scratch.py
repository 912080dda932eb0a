"""Measures and removes scratch folders, whatever a worker has made of them."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from .contract import MB, Stopped, crashed

MAX_BYTES = 256 * MB
MAX_FILES = 1000


def overfull(folder: Path, pid: int) -> bool:
    """Whether a worker has written too much, or has made its folder impossible to measure."""
    try:
        return _written(pid) > MAX_BYTES or _holds_too_much(folder)
    except OSError:
        return True


def too_full() -> Stopped:
    return crashed(f"wrote too much (more than {MAX_BYTES // MB} MB or {MAX_FILES} files)")


def _written(pid: int) -> int:
    """Counts deleted files too, which take up room for as long as they are open."""
    try:
        with open(f"/proc/{pid}/io", "rb", buffering=0) as counts:  # noqa: PTH123 (at every ask)
            return int(counts.read(100).split()[3])
    except OSError:  # root in a container may not look
        return 0


def _holds_too_much(folder: Path) -> bool:
    files = size = 0
    pending = [str(folder)]
    while pending:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(pending.pop()) as found:
            for item in found:
                files += 1
                size += item.stat(follow_symlinks=False).st_size
                if files > MAX_FILES or size > MAX_BYTES:
                    return True
                if item.is_dir(follow_symlinks=False):
                    pending.append(item.path)
    return False


def remove(folder: Path) -> None:
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if os.name == "posix" and folder.exists():  # nested too deep for Python, or locked
        for command in ("chmod", "-R", "u+rwx"), ("rm", "-rf"):
            subprocess.run([*command, folder], capture_output=True, check=False)
