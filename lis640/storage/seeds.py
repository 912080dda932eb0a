"""Private seeds: one beside each assignment or exam file, and the installation's own."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from lis640.storage.files import create_once, data_folder, read_toml
from lis640_grader.errors import InputError, refuse_newer
from lis640_grader.listing import PUBLIC_SEED as PUBLIC_SEED

FORMAT = 1


@dataclass(frozen=True)
class _SeedFile:
    format: int
    seed: str


def seed_file(owner: Path | None) -> Path:
    return owner.with_suffix(".seed") if owner else data_folder() / "installation.seed"


def private_seed(owner: Path | None = None) -> int:
    """Made on first use, and never changed."""
    path = seed_file(owner)
    if not path.exists():
        _create(path)
    stored = read_toml(path, _SeedFile)
    refuse_newer(path, stored.format, FORMAT)
    if not stored.seed.isdecimal():
        raise InputError(f"{path} is damaged: its seed is not a number. Restore it from a copy.")
    return int(stored.seed)


def _create(path: Path) -> None:
    text = (
        "# Private: share this file with whoever grades, and never with students.\n"
        f'format = {FORMAT}\nseed = "{secrets.randbits(128)}"\n'
    )
    try:
        create_once(path, lambda draft: draft.write_bytes(text.encode()))
    except InputError as error:
        raise InputError(f"{path} is missing, and its folder cannot be written to.") from error
