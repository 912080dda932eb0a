import ast
import contextlib
import functools
import itertools
import os
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

from lis640_grader.sandbox import protection

os.environ.setdefault("OMP_NUM_THREADS", "1")

# Runs a command on a kernel that seems to have no Landlock.
WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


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


@pytest.fixture(scope="session")
def grade(home):
    """Grades source text in a real confined worker, without paying for a command each time."""
    from lis640.assessment.source import Source
    from lis640.student.sandbox import start_sandbox
    from lis640_grader.reading import submission_from_files

    course = Source()

    def run(source, *names, assignment=course, seed=1):
        text = "import math\nimport numpy as np\nimport torch\nimport torch.nn.functional as F\n"
        files = {"answers.py": (text + textwrap.dedent(source)).encode()}
        called = [name for name in assignment.course.listings if f"def {name}(" in source]
        scheme = assignment.scheme(names, called, seed)
        sandbox.prepare(scheme.grader.plans())
        results = scheme.grade(submission_from_files("sample", files), sandbox.lane()).exercises
        return results if len(results) > 1 else results[0]

    with start_sandbox(trust=False) as sandbox:
        yield run


@pytest.fixture(scope="session")
def confined():
    if not protection().confined:
        pytest.skip(protection().shortfall)


@pytest.fixture(scope="session")
def without_landlock(confined):
    return [sys.executable, "-c", WITHOUT_LANDLOCK]


@pytest.fixture(scope="session")
def public_python():
    """This version of Python, from where an ordinary user can run it with torch, or None."""

    def is_public(path):
        return all(parent.stat().st_mode & 0o001 for parent in Path(path).resolve().parents)

    if os.geteuid() != 0 or is_public(sys.executable):
        return sys.executable
    system = shutil.which("python{}.{}".format(*sys.version_info), path=os.defpath)
    return system if is_public(sysconfig.get_path("purelib")) else None


@pytest.fixture(scope="session")
def light_venv(public_python):
    """Makes a venv without lis640, which borrows its libraries from this one."""

    def make(venv):
        python = public_python or sys.executable
        subprocess.run([python, "-m", "venv", "--without-pip", venv], check=True)
        (site,) = venv.glob("lib/python*/site-packages")
        (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        return venv

    return make


@pytest.fixture(scope="session")
def solution_lines_in(repo):
    """Finds the lines of the reference's function bodies, and of further files', in some bytes."""

    @functools.cache
    def lines_of(path):
        text = path.read_text(encoding="utf-8")
        lines, found = text.splitlines(), set()
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.FunctionDef):
                for part in node.body[bool(ast.get_docstring(node)) :]:
                    found |= {line.strip() for line in lines[part.lineno - 1 : part.end_lineno]}
        return {line for line in found if len(line) >= 20 and line[-1] not in ":,("}

    def search(data, *more):
        paths = [*(repo / "solutions").rglob("*.py"), *more]
        return {line for path in paths for line in lines_of(path) if line.encode() in data}

    return search


@pytest.fixture(scope="session")
def copy_numpy_course(repo):
    """Each copy's answers get a name of their own, as one process imports a name only once."""
    numbers = itertools.count()

    def copy(folder):
        shutil.copytree(repo / "examples/numpy_course", folder)
        name, declarations = f"model_answers_{next(numbers)}", folder / "course.py"
        (folder / "model_answers.py").rename(folder / f"{name}.py")
        declarations.write_text(declarations.read_text().replace("model_answers", name))
        return folder

    return copy
