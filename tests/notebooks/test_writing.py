import json
import ntpath
import runpy

import pytest

from lis640.assessment.source import Source
from lis640.publish.self_study import write_notebook
from lis640.publish.setup_cell import setup_cell
from lis640_grader.errors import InputError


def write(path, *names, solved=False, force=False):
    write_notebook([str(name) for name in names], path, solved, force)
    return path.read_text(encoding="utf-8")


def test_the_command_writes_the_same_bytes_as_any_other_process(lis640, tmp_path):
    done = lis640("notebook", "pooling", "adam_step", "-o", tmp_path / "new" / "a.ipynb")
    assert done.returncode == 0, done.stderr
    written = (tmp_path / "new" / "a.ipynb").read_text(encoding="utf-8")
    assert written == write(tmp_path / "b.ipynb", "pooling", "adam_step")


def test_work_is_overwritten_only_on_request(tmp_path):
    path = tmp_path / "hw.py"
    path.write_text("my work")
    with pytest.raises(InputError, match="--force"):
        write(path, "relu_forward")
    assert path.read_text() == "my work"
    assert "def relu_forward" in write(path, "relu_forward", force=True)


@pytest.mark.parametrize(
    ("name", "file", "message"),
    [("activation", "a.py", "Did you mean 'activations'"), ("knn", "a.txt", ".ipynb or .py")],
)
def test_bad_requests_write_nothing(tmp_path, name, file, message):
    with pytest.raises(InputError, match=message):
        write(tmp_path / file, name)
    assert not list(tmp_path.iterdir())


def test_a_showcase_is_left_out_without_its_exercises(tmp_path):
    assert "lis640.show" not in write(tmp_path / "a.py", "relu_forward")


def test_an_exercise_brings_the_one_that_its_stub_builds_on(tmp_path):
    assert "`ResidualBlock` (no points" in write(tmp_path / "a.py", "ResNet")


def test_a_script_runs_and_prints_its_checks(tmp_path, capsys):
    write(tmp_path / "hw.py", "two_layer_backward", solved=True)
    runpy.run_path(str(tmp_path / "hw.py"))
    assert "passed    two_layer_backward" in capsys.readouterr().out


@pytest.fixture
def course(copy_numpy_course, tmp_path):
    return copy_numpy_course(tmp_path / "course")


def test_an_instructors_own_exercises(course, execute, shown, check_saved):
    path = course / "solved.ipynb"
    write(path, course / "homework.toml", solved=True)
    assert shown(execute(path), "lis640.check()")[-1].endswith("Well done!")
    saved = check_saved(path, Source(course / "homework.toml").public)
    assert saved.score == saved.max_score > 0


def test_a_backward_pass_brings_the_forward_whose_cache_it_takes(course):
    (course / "one.toml").write_text(
        'title = "One"\ninclude = "course.py"\nexercises = ["affine_backward"]'
    )
    text = write(course / "one.py", course / "one.toml")
    assert text.index("def affine_forward") < text.index("def affine_backward")
    assert "`affine_forward` (no points" in text


def test_a_solution_stands_alone_whatever_it_imports_from_beside_it(tmp_path, check_saved):
    (tmp_path / "doubling.py").write_text("TWO = 2\ndef double(x):\n    return TWO * x\n")
    (tmp_path / "own.py").write_text(
        "import doubling\nfrom doubling import double as twice\n"
        "from lis640_grader import Case, exercise\n"
        "def fourfold(x):\n    return twice(doubling.double(x))\n"
        "@exercise(fourfold)\ndef cases(draw):\n    yield Case('a', draw.normal(3))\n"
    )
    (tmp_path / "hw.toml").write_text('title = "Own"\ninclude = "own.py"\nexercises = ["own"]')
    write(tmp_path / "hw.ipynb", tmp_path / "hw.toml", solved=True)
    assert check_saved(tmp_path / "hw.ipynb", Source(tmp_path / "hw.toml").public).score == 1


def test_a_stub_brings_what_its_signature_needs_and_no_more(tmp_path):
    (tmp_path / "own.py").write_text(
        "import numpy\nfrom lis640_grader import Case, exercise\n"
        "SCALE = 3\nSECRET = 7\nVector = numpy.ndarray\n"
        "def scaled(x: Vector, by=SCALE):\n    return x * by + SECRET\n"
        "@exercise(scaled)\ndef cases(draw):\n    yield Case('a', draw.normal(3))\n"
    )
    (tmp_path / "hw.toml").write_text('title = "Own"\ninclude = "own.py"\nexercises = ["own"]')
    cells = json.loads(write(tmp_path / "hw.ipynb", tmp_path / "hw.toml"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    assert "SECRET" not in code
    exec("\n".join(line for line in code.splitlines() if "lis640" not in line), {})


def test_a_notebook_on_another_drive_names_its_assignment_in_full(tmp_path, monkeypatch):
    monkeypatch.setattr("os.path.relpath", lambda *_: ntpath.relpath("C:/hw.toml", "D:/"))
    (tmp_path / "hw.toml").write_text('title = "T"\nexercises = ["relu_forward"]')
    assert str(tmp_path / "hw.toml") in write(tmp_path / "hw.py", tmp_path / "hw.toml")


def test_the_first_cell_sends_an_intel_mac_to_colab(monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(RuntimeError, match="Intel Mac.*Colab"):
        exec(setup_cell("lis640_kit_hw-1-py3-none-any.whl").code, {})
