"""The hazards of real notebooks, through `lis640 grade`."""

import json

import pytest

CELLS = [
    "from google.colab import drive\ndrive.mount('/content/drive')\n"
    "import os, absent_package, torch\n!pip install absent_package\n%matplotlib inline",
    "from cs640.helpers import *\nfrom absent_course.data import load_digits",
    'device = "cuda" if torch.cuda.is_available() else "cpu"\nFLOOR = 0.0',
    "%%time\ndef relu_forward(x: Tensor) -> Tensor:\n"
    "    return torch.where(x > FLOOR, x, torch.zeros(1, device=device))",
    "def relu_forward(x):\n    raise NotImplementedError",
    "FLOOR = 0.5\nrelu_forward = relu_forward(torch.ones(2))",
    "import time\nloss = time.sleep(600)\nfor epoch in range(100):\n    time.sleep(600)",
    "def sigmoid_forward(x):\n    loss = squash(x)\n    return loss",
    "def tanh_forward(x):\n    return torch.tanh(x",
    "SLOPES = load_digits()\ndef leaky_relu_forward(x, *args, **options):\n    return x * SLOPES",
]
HELPERS = "import time, torch\ndef squash(x):\n    return 1 / (1 + torch.exp(-x))\ntime.sleep(600)"


@pytest.fixture(scope="module")
def graded(lis640, notebook, zipped, tmp_path_factory):
    path = tmp_path_factory.mktemp("hazards") / "hw.zip"
    stale = notebook("def relu_forward(x):\n    return x")
    files = {"hw/HW 1 (2).ipynb": b"\xef\xbb\xbf" + notebook(*CELLS), "hw/helpers.py": HELPERS}
    path.write_bytes(zipped({**files, "hw/.ipynb_checkpoints/hw.ipynb": stale}))
    run = lis640("grade", path, "--json", "--trust")
    assert run.returncode == 0, run.stderr
    [submission] = json.loads(run.stdout)["submissions"]
    return {exercise["name"]: exercise for exercise in submission["exercises"]}


def test_right_answers_pass_among_the_hazards(graded):
    assert graded["relu_forward"]["status"] == graded["sigmoid_forward"]["status"] == "passed"


def test_a_syntax_error_names_its_cell_and_line(graded):
    assert graded["tanh_forward"]["status"] == "error"
    assert "cell 9, line 2" in graded["tanh_forward"]["message"]


def test_a_missing_package_that_is_really_used_is_named(graded):
    result = graded["leaky_relu_forward"]
    assert result["status"] == "error"
    assert "absent_course" in result["message"] and "cell 2" in json.dumps(result)


def test_importing_the_reference_is_forbidden(lis640, tmp_path):
    path = tmp_path / "activations.py"
    path.write_text("from lis640_solutions.activations import *\n")
    run = lis640("grade", path, "--only", "relu_forward", "--json", "--trust")
    assert json.loads(run.stdout)["submissions"][0]["exercises"][0]["status"] == "forbidden"


def test_a_class_folder_points_to_the_class_option(lis640, tmp_path):
    for name in "student_01.py", "student_02.py":
        (tmp_path / name).write_text("def relu_forward(x):\n    return x\n")
    run = lis640("grade", tmp_path)
    assert run.returncode == 2 and "--class" in run.stderr
