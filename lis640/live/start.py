"""`lis640.start`, which a notebook's first cell calls."""

from pathlib import Path
from typing import TYPE_CHECKING

from lis640.student.kits import has_course
from lis640_grader.errors import InputError

if TYPE_CHECKING:
    from lis640.assessment.source import Source


def start(kit: str = "", assignment: str = "", forms: str = "{}") -> None:
    """Chooses the public cases that `check` uses.

    `kit` is a student kit's name, with its folder if its wheel is not in this one. `assignment`
    is an assignment's file. `forms` is JSON that says how each answer cell is read.
    """
    from lis640.student.notebook.display import without_traceback
    from lis640.student.notebook.session import begin

    with without_traceback():
        begin(kit, open_assignment(Path(assignment)).public if assignment else None, forms)


def open_assignment(path: Path) -> "Source":
    """For what students run too, where only the full package can read an assignment's file."""
    if not has_course():
        raise InputError("A student kit knows its own assignment, and needs no file for it.")
    from lis640.assessment.source import Source

    return Source(path)
