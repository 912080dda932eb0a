"""Starts a course folder. Its samples hold answers, so they lie where no worker can read."""

import os
import shlex
from pathlib import Path

import lis640_exercises
from lis640.storage.files import write_atomically

_FOLDER = Path(lis640_exercises.__file__).with_name("starter")
_RENAMED = {"gitignore": ".gitignore"}  # under its own name, it would hide the samples from git
_FIRST_COMMAND = "lis640 grade submissions/s02.py --assignment hw1.toml"
_SAMPLE_WORK = "submissions"


def start_course(folder: Path) -> str:
    """Writes the sample files that the folder lacks, and returns what to tell the user."""
    files = _starter_files()
    # Sample students must never join a folder of real ones.
    places = {name: name.partition("/")[0] for name in files}
    kept = sorted({place for place in places.values() if os.path.lexists(folder / place)})
    new = {name: content for name, content in files.items() if places[name] not in kept}
    for name, content in new.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)
    lines = [f"Wrote {folder / name}" for name in new]
    lines += [f"Kept  {folder / name}, which was there already" for name in kept]
    if ".gitignore" in kept and b"*.seed" not in (folder / ".gitignore").read_bytes():
        lines.append(f"\nAdd this to your .gitignore:\n\n{files['.gitignore'].decode().strip()}")
    if "hw1.toml" in new and _SAMPLE_WORK not in kept:
        enter = "" if folder.samefile(".") else f"  cd {shlex.quote(str(folder))}\n"
        lines.append(f"\nGrade a sample, then see README.md for more:\n{enter}  {_FIRST_COMMAND}")
    return "\n".join(lines)


def _starter_files() -> dict[str, bytes]:
    """By their path in the course folder."""
    paths = (p for p in sorted(_FOLDER.rglob("*")) if p.is_file() and p.suffix != ".pyc")
    files = {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in paths}
    return {_RENAMED.get(name, name): content for name, content in files.items()}
