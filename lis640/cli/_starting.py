"""Starts a course folder."""

import os
import shlex
from pathlib import Path

from lis640.course.starter import starter_files
from lis640.storage.files import write_atomically

_FIRST_COMMAND = "lis640 grade submissions/s02.py --assignment hw1.toml"
_SAMPLE_WORK = "submissions"


def start_course(folder: Path) -> str:
    """Writes the sample files that the folder lacks, and returns what to tell the user."""
    files = starter_files()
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
