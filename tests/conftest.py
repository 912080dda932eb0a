import os
import subprocess
import sys
from pathlib import Path

import pytest

os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Keeps seeds, keys and history away from the user's own."""
    folder = tmp_path_factory.mktemp("home")
    os.environ["LIS640_HOME"] = str(folder)
    return folder


@pytest.fixture(scope="session")
def repo():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def lis640():
    """Runs the installed command and returns the finished process."""

    def run(*args, env=None, **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run(
            [Path(sys.executable).with_name("lis640"), *map(str, args)],
            env={**os.environ, "COLUMNS": "120", **(env or {})},
            capture_output=True,
            text=True,
            **options,
        )

    return run
