"""Sets the sample class up for otter-grader and nbgrader, each on its fastest route without Docker.

Run as a script, it is otter's grading process: `peers.py AUTOGRADER NOTEBOOK...`.
"""

import json
import os
import site
import sqlite3
import subprocess
import sys
import sysconfig
import textwrap
import venv
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sample_answers import QUESTIONS
from sample_class import Sample, sample

NBGRADER = "nbgrader==0.9.6"
# One small case for each function, as such tests are usually written.
CASES = {
    "sigmoid_forward": "r(3, 4)",
    "sigmoid_backward": "r(3, 4), r(3, 4)",
    "tanh_forward": "r(3, 4)",
    "tanh_backward": "r(3, 4), r(3, 4)",
    "relu_forward": "r(3, 4)",
    "relu_backward": "r(3, 4), r(3, 4)",
    "linear_forward": "r(3, 4), r(4, 2), r(2)",
    "linear_backward": "r(3, 2), r(3, 4), r(4, 2)",
    "cross_entropy_loss": "r(3, 4), torch.tensor([0, 3, 1])",
    "conv2d_forward": "r(1, 2, 4, 4), r(2, 2, 3, 3), r(2), 1, 1",
    "conv2d_backward": "r(1, 2, 4, 4), r(1, 2, 4, 4), r(2, 2, 3, 3), 1, 1",
    "max_pool_forward": "r(1, 2, 4, 4), (2, 2), 2",
    "max_pool_backward": "r(1, 2, 2, 2), r(1, 2, 4, 4), (2, 2), 2",
    "batchnorm_forward": "r(4, 3), r(3), r(3), r(3), r(3).abs(), True",
    "batchnorm_backward": "r(4, 3), r(4, 3), r(3)",
    "momentum_step": "r(3), r(3), r(3), 0.1",
    "adam_step": "r(3), r(3), r(3), r(3).abs(), 2, 0.1",
}
_PRELUDE = """import torch
torch.manual_seed(0)
r = torch.randn
def flat(values):
    values = values if isinstance(values, tuple) else [values]
    return torch.cat([torch.as_tensor(value).flatten() for value in values])
"""


@dataclass(frozen=True)
class Run:
    """Commands to run side by side, and how to read the scores afterwards, by student id."""

    commands: list[tuple[list, Path]]
    scores: Callable[[], dict[str, float]]


def otter(folder: Path, count: int, lanes: int) -> Run:
    """Through its Python API, so that each lane imports otter once."""
    (folder / "tests").mkdir(parents=True)
    for question, test in _tests("env[{!r}]").items():
        (folder / "tests" / f"{question}.py").write_text(
            f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {question!r}\n"
            f"@test_case(points=1)\ndef test(env):\n{textwrap.indent(test, '    ')}"
        )
    _run([Path(sys.executable).with_name("otter"), "generate"], folder)
    notebooks = [_save(s.notebook, folder / f"{s.id}.ipynb") for s in map(sample, range(count))]
    return Run(
        [
            ([sys.executable, __file__, "autograder.zip", *notebooks[n::lanes]], folder)
            for n in range(lanes)
        ],
        lambda: {path.stem: float(path.read_text()) for path in folder.glob("*.score")},
    )


def nbgrader(folder: Path, count: int, lanes: int, command: Path) -> Run:
    """It grades one notebook at a time, so each lane gets a course of its own."""
    courses = [folder / f"course{lane}" for lane in range(lanes)]
    tests = _tests("{}")
    for lane, course in enumerate(courses):
        _save(_with_tests(sample(1), tests), course / "source/hw1/hw1.ipynb")
        (course / "nbgrader_config.py").write_text("c.ClearSolutions.enforce_metadata = False\n")
        _run([command, "generate_assignment", "hw1"], course)
        for student in map(sample, range(lane, count, lanes)):
            _save(_with_tests(student, tests), course / f"submitted/{student.id}/hw1/hw1.ipynb")
    return Run(
        [([command, "autograde", "hw1"], course) for course in courses],
        lambda: {id: score for course in courses for id, score in _nbgrader_scores(course)},
    )


def install_nbgrader(folder: Path) -> Path:
    """In an environment that borrows this one's torch: its packages would slow otter's imports."""
    command = folder / "bin" / "nbgrader"
    if not command.exists():
        venv.create(folder, with_pip=True)
        packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
        (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
        _run([folder / "bin" / "python", "-m", "pip", "install", NBGRADER], folder)
    os.environ["PATH"] += f"{os.pathsep}{command.parent}"  # nbgrader runs `alembic`
    return command


def _tests(lookup: str) -> dict[str, str]:
    """The expected values come from a sample student who has no bug.

    They are worked out in another process: a torch loaded here would share pages with those that
    are measured, and so lower their PSS.
    """
    with ProcessPoolExecutor(1) as elsewhere:
        return elsewhere.submit(_write_tests, lookup).result()


def _write_tests(lookup: str) -> dict[str, str]:
    right: dict = {}
    for cell in sample(1).notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), right)
    tests = dict.fromkeys(QUESTIONS, _PRELUDE)
    for question, answers in QUESTIONS.items():
        exec(_PRELUDE, right)
        for name in (answer.name for answer in answers):
            expected = eval(f"flat({name}({CASES[name]}))", right).tolist()
            yours = f"flat({lookup.format(name)}({CASES[name]}))"
            tests[question] += (
                f"assert torch.allclose({yours}, torch.tensor({expected}), atol=1e-4)\n"
            )
    return tests


def _with_tests(student: Sample, tests: dict[str, str]) -> dict:
    def cell(question: str) -> dict:
        marks = {"grade": True, "grade_id": question, "locked": True, "points": 1}
        metadata = {"nbgrader": marks | {"schema_version": 3, "solution": False, "task": False}}
        empty = {"cell_type": "code", "execution_count": None, "outputs": []}
        return empty | {"metadata": metadata, "source": tests[question]}

    return student.notebook | {"cells": [*student.notebook["cells"], *map(cell, tests)]}


def _nbgrader_scores(course: Path) -> list[tuple[str, float]]:
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        return database.execute(
            "SELECT student_id, sum(auto_score) FROM grade "
            "JOIN submitted_notebook n ON n.id = grade.notebook_id "
            "JOIN submitted_assignment a ON a.id = n.assignment_id GROUP BY student_id"
        ).fetchall()


def _save(notebook: dict, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook, indent=1))
    return path


def _run(command: list, folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")


if __name__ == "__main__":
    from otter.api import grade_submission

    for notebook in sys.argv[2:]:
        total = grade_submission(notebook, sys.argv[1], quiet=True).total
        Path(notebook).with_suffix(".score").write_text(str(total))
