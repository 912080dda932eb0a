import contextlib
import os
import shutil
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


@pytest.fixture(scope="session")
def open_page():
    """Loads a file in a real browser. Errors, dialogs and other requests go to `page.troubles`."""
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    # Playwright keeps an event loop running, which must not outlive one `with` block.
    @contextlib.contextmanager
    def load(path, **options):
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=chromium).new_page(**options)
            address, page.troubles = Path(path).resolve().as_uri(), []
            page.on("pageerror", lambda error: page.troubles.append(str(error)))
            page.on("dialog", lambda dialog: (page.troubles.append("dialog"), dialog.dismiss()))
            page.on(
                "request",
                lambda sent: (
                    sent.url.startswith(("file:", "data:")) or page.troubles.append(sent.url)
                ),
            )
            page.goto(address)
            yield page

    return load
