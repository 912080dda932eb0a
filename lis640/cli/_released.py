"""Tells the instructor what a release holds, and what to do with it."""

from pathlib import Path

from rich.console import Console
from rich.filesize import decimal

from lis640.assessment.frozen import frozen_file
from lis640.publish.release import Released
from lis640.publish.writing import ASIDE
from lis640.render.terminal import plain
from lis640.storage.seeds import seed_file

_USES = {
    "-solved.ipynb": "The solutions",
    ".ipynb": "Hand this out",
    ".whl": "Hand this out with it, for the checks and the quiz",
    "gradescope/autograder.zip": "Upload this to Gradescope",
    "otter/autograder.zip": "For otter run and otter grade",
}


def show_release(console: Console, released: Released, path: Path, folder: Path) -> None:
    console.print(plain(f"{released.handout.outline.title}: {released.handout.contents}", "bold"))
    for name, size in released.sizes.items():
        if use := next((use for end, use in _USES.items() if name.endswith(end)), None):
            console.print(plain(f"\n{folder / name}", "cyan"), soft_wrap=True)
            console.print(f"    {use} ({decimal(size, precision=0)})", end="")
    console.print("\n")
    for name in released.edited.kept:
        new = f" The new one is {folder / ASIDE / name}." if name in released.edited.aside else ""
        console.print(plain(f"{folder / name} was edited, so it is left as it is.{new}", "yellow"))
    if released.held_back:
        changed = f"Changed since the first release: {', '.join(released.held_back)}."
        console.print(plain(f"{changed} To take that in, pass --refreeze.", "yellow"))
    if released.public:
        shown = f"A kit released with lis640 0.1.0 can show solved: {', '.join(released.public)}."
        console.print(plain(f"{shown} If your students have one, ask other questions.", "yellow"))
    private = f"{seed_file(path).name} and {frozen_file(path).name}"
    console.print(plain(f"Keep {private} beside {path.name}, and away from students."))
