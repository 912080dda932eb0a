"""A notebook's first cell, which installs the student kit if there is one."""

from collections.abc import Mapping
from pathlib import PurePosixPath

import msgspec

from lis640.render.cells import Python
from lis640_grader.questions.model import Form

_TITLE = "# @title Run this cell first\n"
_INSTALL = '''\
def set_up(kit):
    """Installs this assignment's checker from the .whl file beside the notebook."""
    import importlib.metadata, importlib.util, pathlib, platform, subprocess, sys

    if importlib.util.find_spec("lis640_exercises"):
        return  # The full package is installed, and reads the .whl file by itself.
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        raise RuntimeError(
            "The PyTorch that this needs does not run on an Intel Mac, nor in an Intel build of "
            "Python. Open this notebook on Colab instead: https://colab.research.google.com"
        )
    wheels = sorted(pathlib.Path().glob(kit + "-*-any.whl"), key=lambda w: -w.stat().st_mtime)
    installed = [found.version for found in importlib.metadata.distributions(name=kit)]
    if wheels and wheels[0].name.split("-")[1] not in installed:
        print("Installing the checker. This happens once.")
        command = [sys.executable, "-m", "pip", "install", str(wheels[0])]
        pip = subprocess.run(command, capture_output=True, text=True)
        if pip.returncode:
            raise RuntimeError(f"pip could not install {wheels[0]}:\\n{pip.stderr[-2000:]}")
        importlib.invalidate_caches()
    elif not installed:
        raise FileNotFoundError(
            f"Put the file {kit}-....whl, which came with this notebook, in {pathlib.Path.cwd()} "
            "under its own name. On Colab, drag it onto the Files pane at the left. "
            "Then run this cell again."
        )
    sys.path.insert(0, str(importlib.metadata.distribution(kit).locate_file(kit)))


'''


def setup_cell(
    wheel: str | None, forms: Mapping[str, Form] | None = None, assignment: str = ""
) -> Python:
    """`wheel` and `assignment` are paths from the notebook. Without either, the course is used.

    The cell names the kit but not its version, so it also suits a later release's wheel.
    """
    path = PurePosixPath(wheel or "")
    name = path.name.partition("-")[0]
    settings = {
        "kit": str(path.with_name(name)) if wheel else "",
        "assignment": assignment,
        "forms": msgspec.json.encode(forms).decode() if forms else "",
    }
    given = ", ".join(f"{key}={value!r}" for key, value in settings.items() if value)
    install = f'{_INSTALL}set_up("{name}")\n' if wheel else ""
    return Python(f"{_TITLE}{install}import lis640\n\nlis640.start({given})", folded=bool(wheel))
