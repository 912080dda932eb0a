"""A located line, as each kind of user meets it."""

import json
import resource
import runpy

import nbformat
import pytest
import torch

import lis640 as package
from lis640.marking.updating import LARGE_CLASS

WRONG = "def sgd_step(w, grad, lr):\n    step = lr * grad\n    return w + step  # <b>é</b>\n"
MENDED = "return w - step"
SCALE = 1


def write_notebook(path, code):
    cells = [nbformat.v4.new_markdown_cell("# Sample"), nbformat.v4.new_code_cell(code)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    return path


def only_result(done):
    (result,) = json.loads(done.stdout)["submissions"][0]["exercises"]
    return result


def test_json_gives_the_cell_and_only_graders_get_the_edit(lis640, tmp_path):
    path = write_notebook(tmp_path / "hw.ipynb", WRONG)
    graded, checked = (lis640(command, path, "--json") for command in ("grade", "check"))
    for done in graded, checked:
        assert only_result(done)["lines"][0] == {"file": "hw.ipynb", "cell": 2, "line": 3}
    assert MENDED in only_result(graded)["edit"] and MENDED not in checked.stdout
    assert MENDED in lis640("grade", path).stdout and MENDED not in lis640("check", path).stdout


def test_a_students_page_has_the_line_and_the_report_has_the_edit(lis640, tmp_path, open_page):
    (tmp_path / "class").mkdir()
    for name in "sample1", "sample2":
        write_notebook(tmp_path / "class" / f"{name}.ipynb", WRONG)
    lis640("grade", tmp_path / "class", "--class", "--out", tmp_path / "out")
    for path in (tmp_path / "out").rglob("*"):
        if path.is_file() and path.name != "report.html" and "sqlite" not in path.name:
            assert MENDED.encode() not in path.read_bytes(), path
    with open_page(next((tmp_path / "out/feedback").glob("*.html"))) as page:
        assert "cell 2, line 3: a sign is wrong" in page.inner_text("body")
        assert "3 | return w + step  # <b>é</b>" in page.inner_text("body")
    with open_page(tmp_path / "out/report.html") as page:
        assert f"{MENDED}  # <b>é</b>" in page.text_content("pre.edit")


def test_a_large_class_gets_the_marks_that_each_student_gets_alone(lis640, tmp_path):
    answers = {
        "named": "return w - grad",
        "one edit": "return w - lr * grad * grad",
        "far": "return w.cos() - grad.sin()",
    }
    (tmp_path / "class").mkdir()
    bodies = [*answers.values(), *["return w - lr * grad"] * LARGE_CLASS]
    for number, body in enumerate(bodies):
        code = f"def sgd_step(w, grad, lr):\n    {body}\n"
        (tmp_path / "class" / f"sample{number:03}.py").write_text(code)
    done = lis640("grade", tmp_path / "class", "--class", "--out", tmp_path / "out", "--json")
    together = json.loads(done.stdout)["submissions"][:3]
    alone = [lis640("grade", tmp_path / "class" / f"sample{n:03}.py", "--json") for n in range(3)]
    assert [each["score"] for each in together] == [only_result(d)["score"] for d in alone]
    assert [each["score"] for each in together] == [0.5, 0.5, 0]
    assert [bool(each["exercises"][0]["lines"]) for each in together] == [False, True, False]
    options = "--class", "--out", tmp_path / "out", "--json", "--all-lines", "--regrade"
    again = json.loads(lis640("grade", tmp_path / "class", *options).stdout)["submissions"]
    assert again[0]["exercises"][0]["lines"] == only_result(alone[0])["lines"] != []


def _shifted(x):
    return x - x.amax(dim=1, keepdim=True)


def _normalised(e):
    return SCALE * e / e.sum(dim=0, keepdim=True)


def softmax_forward(scores):
    return _normalised(torch.exp(_shifted(scores)))


@pytest.mark.usefixtures("home")
def test_live_code_is_searched_and_left_as_it_was(capsys):
    functions = softmax_forward, _normalised, _shifted
    codes, limit = [f.__code__ for f in functions], resource.getrlimit(resource.RLIMIT_DATA)
    (result,) = package.check(softmax_forward).results
    assert result.lines[0].line == _normalised.__code__.co_firstlineno + 1
    assert (result.score, result.edit) == (0.5, "")
    assert "e.sum(dim=1" not in capsys.readouterr().out
    assert [f.__code__ for f in functions] == codes
    assert resource.getrlimit(resource.RLIMIT_DATA) == limit


@pytest.mark.usefixtures("home")
def test_edits_change_no_variable_and_no_file_of_a_notebook(tmp_path, monkeypatch):
    (tmp_path / "answers.py").write_text(
        "import torch\nscale, calls, SAVE = torch.ones(()), [], False\n"
        "def sgd_step(w, grad, lr):\n    calls.append(1)\n    s = scale\n    s = s * lr\n"
        "    if SAVE:\n        torch.save(w, 'best.pt')\n        open('log.txt', 'w')\n"
        "    return w * w * w - s * 3.3\n"
    )
    monkeypatch.chdir(tmp_path)
    answers = runpy.run_path("answers.py")
    assert package.check(answers["sgd_step"]).score == 0
    assert answers["scale"] == 1 and len(answers["calls"]) < 50
    assert [path.name for path in tmp_path.iterdir()] == ["answers.py"]


def _logged(function):
    return lambda *args: function(*args)


class _Rate:
    @property
    def sign(self):
        return 2


RATE = _Rate()


@_logged
def sgd_step(w, grad, lr):
    return w - lr * grad * RATE.sign


@pytest.mark.usefixtures("home")
def test_live_code_is_followed_through_closures_objects_and_properties():
    (result,) = package.check(sgd_step).results
    assert result.lines[0].line == _Rate.sign.fget.__code__.co_firstlineno + 2
