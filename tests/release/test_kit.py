"""A student's machine: a new venv that gets nothing of ours but the released folder."""

import io
import json
import os
import re
import shutil
import subprocess
import zipfile

import nbformat
import pytest

from lis640.assessment.source import Source
from lis640.course.questions import all_templates
from lis640.publish.kit import Kit, kit_wheel, practice_for
from lis640.storage.stored import decode_stored
from lis640.student.kits import KIT_FILE


@pytest.fixture(scope="module")
def student(course, bare_venv, submissions):
    venv, folder = bare_venv("student-venv"), course.parent / "student"
    shutil.copytree(course / "out/student", folder)
    shutil.copy(course / "wrong.ipynb", folder)
    env = os.environ | {"PIP_NO_INDEX": "1", "LIS640_HOME": str(folder / "home"), "COLUMNS": "120"}

    def run(program, *args, cwd=folder, input=""):
        options = {"cwd": cwd, "env": env, "input": input, "capture_output": True, "text": True}
        return subprocess.run([venv / "bin" / program, *args], **options)

    cells = nbformat.read(folder / "hw1.ipynb", as_version=4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    code += (
        "\ndef relu_backward(grad_out, x):\n    return (x > 0).double()"
        "\nlis640.check(relu_backward)"
        "\ndef relu_forward(x):\n    return x * (x > 0)"
        "\nimport otter\ngrader = otter.Notebook('hw1.ipynb')"
        "\nprint(grader.check('relu_forward'))\nprint(grader.check('relu_backward'))"
        "\nimport importlib.util\nassert not importlib.util.find_spec('lis640_solutions')"
    )
    (folder / "session.py").write_text(code, encoding="utf-8")
    run.without_wheel = run("python", folder / "session.py", cwd=venv)
    run.session = run("python", "session.py")
    return run


def test_a_kit_points_at_the_line_and_keeps_the_edit_back(student):
    assert "a factor or a divisor is missing" in " ".join(student.session.stdout.split())
    done = student("lis640", "check", "wrong.ipynb", "--only", "adam_step", "--json")
    (result,) = json.loads(done.stdout)["submissions"][0]["exercises"]
    assert [line["line"] for line in result["lines"]] == [3]
    assert "beta1 ** t" not in done.stdout


def test_without_the_wheel_the_first_cell_says_what_to_do(student):
    assert "Put the file lis640_kit_hw1-....whl" in student.without_wheel.stderr


def test_the_notebook_installs_the_kit_and_checks_name_mistakes(student):
    assert student.session.returncode == 0, student.session.stderr
    notebook, _, otter = student.session.stdout.partition("relu_forward results:")
    assert "Ready for Homework 1" in notebook
    assert "missing   Square.backward" in notebook
    assert "No answer yet. Give a whole number." in notebook
    assert "ignores-upstream-gradient" in notebook
    assert otter.startswith(" All test cases passed")
    assert "ignores-upstream-gradient" in otter


def test_the_check_command_agrees_with_grading(student, graded):
    done = student("lis640", "check", "wrong.ipynb", "--json")
    (checked,) = json.loads(done.stdout)["submissions"]
    verdicts = [(r["name"], r["status"], r["mistake"]) for r in checked["exercises"]]
    assert verdicts == [(r["name"], r["status"], r["mistake"]) for r in graded["wrong"][:-1]]
    assert "Will be read as" in checked["notes"][-1]


def test_the_quiz_and_the_other_commands_run(student):
    done = student("lis640", "quiz", "activations", "-n", "1", "--seed", "1", input="skip\n")
    assert done.returncode == 0, done.stderr
    assert "1 of 1" in done.stdout
    assert student("lis640", "--version").returncode == 0
    listed = student("lis640", "--help").stdout.partition("Commands:")[2]
    assert [line.split()[0] for line in listed.strip().splitlines()] == [
        "check",
        "progress",
        "quiz",
    ]


def test_the_kit_draws_a_figure_without_the_libraries_for_papers(student):
    code = """
import sys
sys.modules.update(dict.fromkeys(["tex2typst", "math_core", "matplotlib"]))
from lis640.student.quiz import notebook, start
notebook.display = lambda image: print(image.data[1:4].decode())
(source,) = (s for s in start.offered_questions() if s.name == "sigmoid_derivative")
notebook.NotebookScreen().figure(source.generate(0).solution_figure)
"""
    done = student("python", "-c", code)
    assert done.stdout == "PNG\n", done.stderr


@pytest.mark.parametrize(
    ("name", "has_figure"),
    [("diagnose_curves", True), ("sigmoid_derivative", True), ("conv_parameter_count", False)],
)
def test_a_kit_requires_typst_only_for_figures(course, name, has_figure):
    with zipfile.ZipFile(next((course / "out/student").glob("*.whl"))) as released:
        (stored,) = (file for file in released.namelist() if file.endswith(KIT_FILE))
        kit = decode_stored(released.read(stored), Kit, "The kit")
    _, content = kit_wheel("hw", kit, [all_templates()[name]])
    with zipfile.ZipFile(io.BytesIO(content)) as wheel:
        (metadata,) = (file for file in wheel.namelist() if file.endswith("METADATA"))
        required = re.findall(r"Requires-Dist: ([\w-]+)", wheel.read(metadata).decode())
    assert ("typst" in required) == has_figure
    assert not {"tex2typst", "math-core"} & {*required}


def test_practice_never_repeats_a_question_that_earns_marks(tmp_path):
    (tmp_path / "hw.toml").write_text('title = "T"\nquestions = ["activations", "conv"]')
    asked = Source(tmp_path / "hw.toml").paper.questions
    sources = list(practice_for([], asked))
    assert sources
    for source in sources:
        for question in map(source.generate, range(20)):
            assert question.answer.text != asked[source.name].answer.text
            assert question.prompt != asked[source.name].prompt
