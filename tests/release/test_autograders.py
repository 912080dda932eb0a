"""Gradescope's script in a stand-in folder tree, and real Otter, beside `lis640 grade`."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest


def scores(tests):
    return {test["name"]: (test["score"], test["max_score"]) for test in tests if "score" in test}


@pytest.fixture(scope="module")
def gradescope(course, bare_venv, tmp_path_factory):
    path = f"{bare_venv('gradescope-venv') / 'bin'}{os.pathsep}{os.defpath}"

    def run(*files, prefix=(), damage=lambda source: None):
        root = course.parent / tmp_path_factory.mktemp("autograder").name
        with zipfile.ZipFile(course / "out/instructor/gradescope/autograder.zip") as archive:
            archive.extractall(root / "source")
        (root / "submission").mkdir()
        for file in files:
            shutil.copy(file, root / "submission")
        damage(root / "source")
        script = Path(shutil.copy(root / "source/run_autograder", root))
        script.chmod(0o755)
        env = {"PATH": path}
        subprocess.run([*prefix, script], env=env, capture_output=True)
        return json.loads((root / "results/results.json").read_text())

    return run


@pytest.fixture(scope="module")
def results(gradescope, submissions):
    return {name: gradescope(path) for name, path in submissions.items()}


def test_the_samples_are_right_wrong_and_never_ending(graded):
    assert {result["status"] for result in graded["right"]} == {"passed"}
    assert [r["status"] for r in graded["wrong"][:4]] == ["timeout", "failed", "error", "failed"]
    assert 0 < graded["wrong"][3]["score"] < 2.5


@pytest.mark.parametrize("name", ["right", "wrong"])
def test_gradescope_gives_the_same_scores(results, graded, name):
    assert scores(results[name]["tests"]) == scores(graded[name])
    assert results[name]["score"] == pytest.approx(sum(r["score"] for r in graded[name]))


def test_gradescope_shows_nothing_of_the_private_cases(results, graded):
    shown = "".join("".join(test["output"].split()) for test in results["wrong"]["tests"])
    private = graded["wrong"][2]
    numbers = re.findall(r"\d\.\d{10,}", private["message"] + private["printed"])
    assert numbers
    assert not [number for number in numbers if number[:10] in shown]
    assert "ValueError" in shown and "no-bias-correction" in shown
    assert [test["visibility"] for test in results["wrong"]["tests"][-2:]] == [
        "visible",
        "after_published",
    ]


def test_gradescope_points_at_the_line_and_keeps_the_edit_back(results, graded):
    shown = "".join(results["wrong"]["tests"][3]["output"].split())
    assert "line3:afactororadivisorismissing" in shown
    assert "beta1 ** t" in graded["wrong"][3]["edit"] and "beta1**t" not in shown


def test_without_landlock_code_finds_neither_the_key_nor_private_inputs(
    gradescope, without_landlock, public_python, tmp_path
):
    if os.geteuid() != 0 or not public_python:
        pytest.skip("needs root, and a Python that an ordinary user can run")
    (tmp_path / "hw.py").write_text(
        "import pathlib, lis640_grader.worker as worker\n"
        "root = pathlib.Path(worker.__file__).parents[4]\n"
        "def relu_forward(x):\n    return x * (x > 0)\n"
        "def relu_backward(grad_out, x):\n    open(root / 'source/private/keys.lis640')\n"
        "def tanh_forward(x):\n    open(root / 'results/results.json', 'a')\n"
        "def adam_step(*args):\n"
        "    plans = [r.plan.needs[0] for r in worker._runners.values()]\n"
        "    raise ValueError(f\"plans={plans.count('adam_step')}\")\n"
    )
    right, key, result, plans, *_ = gradescope(tmp_path / "hw.py", prefix=without_landlock)["tests"]
    assert right["score"] == 1
    assert "PermissionError" in key["output"] and "PermissionError" in result["output"]
    assert "ValueError: plans=1" in plans["output"]


def test_there_is_always_a_valid_result(gradescope, submissions, tmp_path):
    (tmp_path / "hw.pdf").write_text("not code")
    nothing = gradescope(tmp_path / "hw.pdf")
    assert nothing["score"] == 0 and "no .py file and no notebook" in nothing["output"]
    broken = gradescope(submissions["right"], damage=lambda s: shutil.rmtree(s / "private"))
    assert "not a grade" in broken["output"]


@pytest.mark.parametrize("bundle", ["gradescope", "otter"])
def test_a_bundles_scripts_are_as_the_platform_wants_them(course, bundle):
    with zipfile.ZipFile(course / f"out/instructor/{bundle}/autograder.zip") as archive:
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o777 == 0o755
            assert b"\r" not in archive.read(name)
            subprocess.run(["bash", "-n"], input=archive.read(name), check=True)
        assert re.search(rb"^torch==[\d.]+$", archive.read("requirements.txt"), re.MULTILINE)


@pytest.mark.parametrize("name", ["right", "wrong"])
def test_otter_gives_the_same_scores_and_runs_nothing_itself(
    course, submissions, graded, name, tmp_path
):
    pytest.importorskip("otter")
    otter, bundle = Path(sys.executable).with_name("otter"), "out/instructor/otter/autograder.zip"
    command = [otter, "run", "-a", course / bundle, submissions[name]]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    tests = json.loads((tmp_path / "results.json").read_text())["tests"]
    assert scores(tests) == scores(graded[name])
    assert ("no-bias-correction" in tests[0]["output"]) == (name == "wrong")
    assert "Whether it is right is shown with the grades" in tests[0]["output"]
    assert not (course / "ran").exists()


def test_otters_script_grades_in_a_tree_like_that_of_its_image(course, submissions, graded):
    """Its Dockerfile leaves submission_metadata.json empty."""
    pytest.importorskip("otter")
    root = course.parent / "otter-image"
    with zipfile.ZipFile(course / "out/instructor/otter/autograder.zip") as archive:
        archive.extractall(root / "source")
    for folder in ("submission", "results"):
        (root / folder).mkdir()
    (root / "submission_metadata.json").touch()
    shutil.copy(submissions["right"], root / "submission")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"}
    done = subprocess.run(["bash", root / "source/run_autograder"], env=env, capture_output=True)
    assert done.returncode == 0, done.stderr
    tests = json.loads((root / "results/results.json").read_text())["tests"]
    assert scores(tests) == scores(graded["right"])
