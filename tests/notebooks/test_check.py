"""`lis640.check` on live objects, and `lis640 check` on the file that they were saved in."""

import json
import random
import sys
from pathlib import Path

import nbformat
import numpy as np
import pexpect
import pytest
import torch
from nbformat.v4 import new_code_cell, new_notebook

import lis640
from lis640_grader.errors import InputError

MESSY = [
    "%matplotlib inline\nimport torch\nimport lis640\nlis640.start()",
    "from google.colab import drive",
    "def broken(:\n    pass",
    "def relu_forward(x):\n    raise NotImplementedError",
    "FLOOR = 0\ndef _clip(x):\n    return x.clamp(min=FLOOR)",
    "%time y = 1\ndef relu_forward(x):\n    print('debugging')\n    return _clip(x)",
    "def relu_backward(grad_out, x):\n    return (x > 0).double()",
    "def tanh_forward(x):\n    return torch.tanh(x)",
    "from torch import sigmoid as squash\ndef sigmoid_forward(x):\n    return squash(x)",
    "def sigmoid_backward(grad_out, x):\n    y = x + 1\n    return grad_out * undefined",
    "def tanh_backward(grad_out, x):\n    '''To do.'''\n    dx = None\n    return dx",
    "@torch.no_grad()\ndef sgd_step(w, grad, lr):\n    w -= lr * grad\n    return w",
    "leaky_relu_forward = lambda x, a=0.01: torch.maximum(x.float(), a * x.float()).cuda()",
    "def linear_forward(x, w, b):\n    return x @ w",
    "def two_layer_forward(x, w1, b1, w2, b2):\n"
    "    return linear_forward(relu_forward(linear_forward(x, w1, b1)), w2, b2)",
    "def linear_backward(grad_out, x, w):\n    raise SystemExit",
    "from torch.autograd import grad as differentiate\n"
    "def leaky_relu_backward(grad_out, x, alpha):\n    x.requires_grad_()\n"
    "    return differentiate(torch.where(x > 0, x, alpha * x), x, grad_out)[0]",
    "class Sigmoid(torch.autograd.Function):\n    @staticmethod\n    def forward(ctx, x):\n"
    "        raise NotImplementedError",
    "checked = lis640.check()",
    "import json\njson.dumps([[r.name, r.status, r.score, r.mistake] for r in checked.results])",
    "lis640.check(_clip)",
]


@pytest.fixture(scope="module")
def messy(tmp_path_factory, execute):
    path = tmp_path_factory.mktemp("messy") / "messy.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell(code) for code in MESSY]), path)
    notebook = execute(path, allow_errors=True)
    nbformat.write(notebook, path)
    return path, notebook


def test_the_two_checks_agree_on_a_messy_notebook(messy, shown, lis640):
    path, notebook = messy
    live = json.loads(shown(notebook, "json.dumps")[0].strip("'"))
    saved = json.loads(lis640("check", path, "--json").stdout)["submissions"][0]["exercises"]
    assert live == [[r["name"], r["status"], r["score"], r["mistake"]] for r in saved]
    assert {name: status for name, status, *_ in live} == {
        "linear_forward": "failed",
        "linear_backward": "error",
        "two_layer_forward": "failed",
        "sigmoid_forward": "forbidden",
        "sigmoid_backward": "error",
        "tanh_forward": "forbidden",
        "tanh_backward": "missing",
        "relu_forward": "passed",
        "relu_backward": "failed",
        "leaky_relu_forward": "passed",
        "leaky_relu_backward": "forbidden",
        "sgd_step": "passed",
        "Sigmoid": "missing",
    }


def test_feedback_is_shown_inline_once(messy, shown, open_page, tmp_path):
    page_text, total = shown(messy[1], "checked = ", "text/html")
    (tmp_path / "page.html").write_text(f"<meta charset=utf-8>{page_text}{total}", "utf-8")
    with open_page(tmp_path / "page.html") as page:
        text = page.inner_text("body")
        assert "ignores-upstream-gradient" in text
        assert "the cell of sigmoid_backward, line 3: return grad_out * undefined" in text
        assert "relies on your linear_forward" in text
        assert page.locator("td[style*='background:rgba(248']").count() > 0
        assert not page.troubles


def test_a_name_that_is_no_exercise_gets_a_message_without_a_traceback(messy):
    (error,) = messy[1].cells[-1].outputs
    assert len(error.traceback) == 1
    assert error.traceback[0].startswith("There is no exercise or topic called '_clip'")


def test_a_check_leaves_the_students_state_as_it_was(capsys):
    def relu_forward(x):
        torch.rand(1), np.random.rand(), random.random()
        torch.set_default_dtype(torch.float16)
        return x * (x > 0)

    def state():
        numbers = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()
        return numbers, random.getstate(), torch.get_default_dtype(), torch.get_num_threads()

    lis640.start()
    before = state()
    with torch.no_grad():
        assert lis640.check(relu_forward)
        assert not torch.is_grad_enabled()
    assert state() == before
    assert "passed    relu_forward" in capsys.readouterr().out


def test_the_stop_button_ends_a_check_and_undoes_its_bans():
    def tanh_forward(x):
        raise KeyboardInterrupt

    lis640.start()
    real = torch.tanh, sys.stdout
    with pytest.raises(KeyboardInterrupt):
        lis640.check(tanh_forward)
    assert (torch.tanh, sys.stdout) == real
    assert torch.get_default_dtype() == torch.float32


def test_an_endless_loop_times_out_as_in_grading(tmp_path):
    def relu_forward(x):
        while True:
            pass

    file = tmp_path / "hw.toml"
    file.write_text('title = "T"\nexercises = ["relu_forward"]\nlimits.cpu_seconds = 0.1')
    lis640.start(assignment=str(file))
    assert lis640.check(relu_forward).status == "timeout"


def test_calling_the_function_by_mistake_is_explained():
    with pytest.raises(InputError, match="without calling it"):
        lis640.check(torch.zeros(3))


def test_watching_checks_each_save_and_outlives_a_bad_one(tmp_path):
    def save(body):
        cell = new_code_cell(f"def relu_forward(x):\n    return {body}")
        nbformat.write(new_notebook(cells=[cell]), path)

    path = tmp_path / "hw.ipynb"
    save("x")
    command = str(Path(sys.executable).with_name("lis640"))
    with pexpect.spawn(command, ["check", str(path), "--watch"], timeout=120) as watching:
        watching.expect("failed.*Watching")
        path.write_text("{half a notebook")
        watching.expect("not a readable notebook.*Watching")
        save("x * (x > 0)")
        watching.expect("passed.*Watching")
        watching.sendintr()
        watching.expect(pexpect.EOF)
    assert watching.exitstatus == 0
