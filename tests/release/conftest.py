import json
import pickle
import shutil
import tempfile
import zipfile
from pathlib import Path

import nbformat
import pytest

ASSIGNMENT = """
title = "Homework 1"
include = "course.py"
exercises = [
    "relu_forward", "relu_backward", "tanh_forward", "adam_step",
    "Square.forward", "Square.backward", "NearestMean",
]
questions = ["conv_parameter_count"]

[points]
adam_step = 2.5

[limits]
cpu_seconds = 0.5
"""


class Marker:
    """Creates a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture(scope="package")
def course(copy_numpy_course, lis640, home):
    """A released assignment, in a folder that every user can reach."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        folder = copy_numpy_course(Path(name) / "course")
        (folder / "hw1.toml").write_text(ASSIGNMENT)
        done = lis640("release", "hw1.toml", "-o", "out", cwd=folder)
        assert done.returncode == 0, done.stderr
        yield folder


@pytest.fixture(scope="package")
def submissions(course):
    """The solved notebook, and an Otter export with wrong, revealing and never-ending code."""
    right = shutil.copy(course / "out/instructor/hw1-solved.ipynb", course / "right.ipynb")
    notebook = nbformat.read(right, as_version=4)
    cells = [
        "def relu_forward(x):\n    while True:\n        pass",
        "def relu_backward(grad_out, x):\n    return (x > 0).double()",
        "def tanh_forward(x):\n    print(x.tolist())\n    raise ValueError(x.tolist())",
        "def adam_step(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-7):\n"
        "    m, v = beta1 * m + (1 - beta1) * grad, beta2 * v + (1 - beta2) * grad**2\n"
        "    return w - lr * m / (v.sqrt() + eps), m, v",
        f"open({str(course / 'ran')!r}, 'w')",
    ]
    notebook.cells += [nbformat.v4.new_code_cell(code) for code in cells]
    nbformat.write(notebook, course / "wrong.ipynb")
    with zipfile.ZipFile(course / "export.zip", "w") as export:
        export.write(course / "wrong.ipynb", "hw1.ipynb")
        export.writestr(".OTTER_LOG", pickle.dumps(Marker(course / "ran")))
        export.writestr("ipykernel_launcher.py", cells[-1])
    return {"right": course / "right.ipynb", "wrong": course / "export.zip"}


@pytest.fixture(scope="package")
def graded(course, submissions, lis640):
    """What `lis640 grade` says of each."""

    def grade(path):
        done = lis640("grade", path, "--assignment", course / "hw1.toml", "--json")
        return json.loads(done.stdout)["submissions"][0]["exercises"]

    return {name: grade(path) for name, path in submissions.items()}


@pytest.fixture(scope="package")
def bare_venv(course, light_venv):
    return lambda name: light_venv(course.parent / name)
