"""`lis640.show`: runs a showcase on the student's own code, once there is some."""

import sys
import traceback
from collections.abc import Callable

import torch

from lis640.student.notebook.display import BAD, WAITING, say
from lis640.student.notebook.live_code import LiveStudent
from lis640_grader.worker.surroundings import random_state_kept


def show(showcase: Callable[[], None]) -> None:
    """Says what is missing or what went wrong instead of raising, so that later cells run."""
    student = LiveStudent({**showcase.__globals__, showcase.__name__: showcase})
    own = student.find(showcase.__name__)
    used = {name: student.find(name) for name in sorted(own.reaches if own else ())}
    if stubs := [name for name, found in used.items() if found and found.is_stub]:
        say(f"To see this, write {', '.join(stubs)}, then run this cell again.", WAITING)
        return
    try:
        with random_state_kept():
            torch.default_generator.manual_seed(0)
            showcase()
    except Exception as error:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close()
        frames = [f.name for f in traceback.extract_tb(error.__traceback__) if f.name in used]
        where = f" in {frames[-1]}" if frames else ""
        problem = f"{type(error).__name__}{where}: {error}"
        say(f"This cannot be shown yet. Get the checks above to pass first.\n{problem}", BAD)
