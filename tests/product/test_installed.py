"""The built wheel, installed outside the checkout, runs the commands that the manual shows."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tarfile

import nbformat
import pytest

SLOW_OR_ENDLESS = {"train", "sweep", "--watch"}


@pytest.fixture(scope="module")
def venv(repo, light_venv, tmp_path_factory):
    """Its wheel is built from the sdist, so a file that either one lacks is missed."""
    folder = tmp_path_factory.mktemp("installed")
    build = [sys.executable, "-m", "hatchling", "build", "-d", folder, "-t"]
    subprocess.run([*build, "sdist"], cwd=repo, check=True)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as sdist:
        sdist.extractall(folder / "source", filter="data")
    subprocess.run([*build, "wheel"], cwd=next((folder / "source").iterdir()), check=True)
    venv = light_venv(folder / "venv")
    install = ["-m", "pip", "install", "--no-index", "--no-deps", "--ignore-installed"]
    subprocess.run([venv / "bin/python", *install, *folder.glob("*.whl")], check=True)
    (site,) = venv.glob("lib/python*/site-packages")
    # As in conda's Python, which the Gradescope image installs.
    (site / "like_conda.pth").write_text("import os; vars(os).pop('memfd_create', None)")
    return venv


@pytest.fixture(scope="module")
def installed(venv, tmp_path_factory):
    env = os.environ | {"COLUMNS": "120", "LIS640_HOME": str(tmp_path_factory.mktemp("home"))}

    def run(program, *args, cwd=venv.parent, input=""):
        options = {"cwd": cwd, "env": env, "input": input, "capture_output": True, "text": True}
        done = subprocess.run([venv / "bin" / program, *args], **options)
        assert done.returncode == 0, f"{args}\n{done.stdout}{done.stderr}"
        return done.stdout

    return run


@pytest.fixture(scope="module")
def term(repo, installed, commands_in, confined, tmp_path_factory):
    """Follows the instructors' page. Gives the course folder, and what each command printed."""
    folder, printed = tmp_path_factory.mktemp("term"), {}
    for words in commands_in(repo / "docs/instructors.md"):
        if words[0] == "cd":
            folder /= words[1]
        else:
            printed[words] = installed(*words, cwd=folder)
    return folder, printed


def scores(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row["score"] for row in csv.DictReader(file)}


def test_nothing_is_imported_from_the_checkout(installed, venv):
    names = "lis640, lis640_grader, lis640_exercises, lis640_solutions"
    places = installed("python", "-c", f"import {names}\nfor m in {names}: print(m.__file__)")
    assert [place.startswith(str(venv)) for place in places.splitlines()] == [True] * 4


def test_it_writes_a_notebook_and_grades_it(installed, confined, tmp_path):
    installed("lis640", "notebook", "adam_step", "--solved", "-o", "adam.ipynb", cwd=tmp_path)
    nbformat.validate(nbformat.read(tmp_path / "adam.ipynb", as_version=4))
    printed = installed("lis640", "grade", "adam.ipynb", "--json", cwd=tmp_path)
    (graded,) = json.loads(printed)["submissions"]
    assert [(e["name"], e["status"]) for e in graded["exercises"]] == [("adam_step", "passed")]


def test_it_quizzes(installed):
    quiz = ("lis640", "quiz", "conv_parameter_count", "-n", "1", "--seed", "1")
    answer = installed(*quiz, "--solutions").partition("Answer: ")[2].splitlines()[0]
    assert "1 of 1" in installed(*quiz, input=f"{answer}\n")
    topics = json.loads(installed("lis640", "progress", "--json"))["topics"]
    assert sum(topic["correct"] for topic in topics) == 1


def test_students_code_cannot_read_the_samples_answers(installed, venv, confined, tmp_path):
    (sample,) = venv.rglob("s01.py")
    code = f"def sigmoid_forward(x):\n    print(open({str(sample)!r}).read())"
    (tmp_path / "peek.py").write_text(code)
    assert "PermissionError" in installed("lis640", "grade", "peek.py", cwd=tmp_path)


def test_the_instructors_page_grades_the_homework(term):
    folder, printed = term
    everything = "".join(printed.values())
    assert "Score: 6 / 6" in everything
    assert "adam_step:no-bias-correction" in everything
    assert "swish:beta-ignored" in everything
    graded = scores(folder / "graded/hw1/grades.csv")
    assert (graded["s01"], graded["s03"], graded["s04"]) == ("5", "2", "")


def test_released_work_graded_without_its_assignment_says_so(term, installed):
    for place, advice in [
        (["out/hw1/student/hw1.ipynb"], "Without --assignment"),
        (["out/midterm/student/notebooks", "--class"], "lis640 exam grade"),
    ]:
        assert advice in installed("lis640", "grade", *place, cwd=term[0])


def test_the_instructors_page_marks_the_exam(term):
    graded = scores(term[0] / "out/midterm/instructor/grades/grades.csv")
    assert graded == {"s01": "8", "s02": "6.5", "s03": "3", "s04": ""}


def test_both_readmes_commands_run_in_the_course_folder(repo, term, installed, commands_in):
    folder, printed = term
    shutil.copytree(repo / "examples", folder / "examples")
    shown = [*commands_in(folder / "README.md"), *commands_in(repo / "README.md")]
    new = [words for words in dict.fromkeys(shown) if words[0] != "cd" and words not in printed]
    said = [installed(*words, cwd=folder) for words in new if not SLOW_OR_ENDLESS & {*words}]
    assert "no-bias-correction" in said[0]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_git_is_offered_nothing_private_after_a_term(term, tmp_path):
    subprocess.run(["git", "init", "--quiet", "--bare", tmp_path], check=True)
    others = ["ls-files", "--others", "--exclude-standard", "--exclude=examples"]
    git = ["git", "--git-dir", tmp_path, "--work-tree", ".", *others]
    offered = subprocess.check_output(git, cwd=term[0], text=True).split()
    assert {"hw1.toml", "midterm.toml", "my_topic.py"} <= {*offered}
    private = ("seed", "released", "instructor/", "graded/", "roster", "marks", "submissions")
    assert [name for name in offered if any(word in name for word in private)] == []
