"""What commit 0230b78 stored opens whole, in a folder that has since been moved."""

import json
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
import torch

from lis640.student.quiz.bank import decode_bank
from lis640.training.checkpoints import load_model

HOMEWORK = ["submissions", "--class", "--assignment", "hw1.toml", "-o", "graded"]
EXAM = ["out/midterm", "sat", "midterm-marks.csv", "typed.csv"]


@pytest.fixture
def course(tmp_path):
    with tarfile.open(Path(__file__).with_name("v1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "course"


@pytest.fixture
def run(lis640, course):
    def printed(*args, **options):
        done = lis640(*args, cwd=course, **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if "--json" in args else done.stdout

    return printed


def expected(course, name):
    return json.loads((course / f"expected/{name}.json").read_text())


def marks(printed):
    return {
        "missing": printed["missing"],
        "to review": [doubt["id"] for doubt in printed["review"] if doubt["id"]],
        **{
            one["id"]: (
                [one[key] for key in ("score", "max_score", "status", "pending", "late_penalty")],
                [(e["name"], e["score"], e["max_score"]) for e in one["exercises"]],
                sorted(made["comment"] for made in one["adjustments"] if made["comment"]),
            )
            for one in printed["submissions"]
        },
    }


def test_an_exam_has_the_same_marks_and_keeps_them_when_graded_again(course, run):
    for command in (["report", "out/midterm"], ["exam", "grade", *EXAM]):
        printed = run(*command, "--json")
        assert marks(printed) == marks(expected(course, "exam"))
        assert not printed["moved"]
    assert not list(course.rglob("edited"))


def test_marks_move_to_todays_credit_only_when_graded_again_and_the_run_says_whose(course, run):
    before = marks(expected(course, "homework"))
    run("regrade", "graded", "swish", "--points", "2")
    for command in (["regrade", "graded", "swish", "--undo"], ["report", "graded"]):
        printed = run(*command, "--json")
        assert marks(printed) == before
    assert not printed["moved"]
    printed = run("grade", *HOMEWORK, "--json")
    moved = {m["id"]: (m["before"], m["after"], m["items"]) for m in printed["moved"]}
    assert moved == {
        "s02": (2.9, 3.4, ["swish"]),
        "s03": (1.5, 2.0, ["sigmoid_backward"]),
        "s05": (2.9, 3.4, ["swish"]),
    }
    after = marks(printed)
    assert after["s01"] == before["s01"]
    assert ("adam_step", 0.9, 2) in after["s02"][1]  # a person gave it
    assert not run("grade", *HOMEWORK, "--json")["moved"]
    assert not list(course.rglob("edited"))


def test_a_migrated_gradebook_has_a_backup_and_its_rulings_can_be_undone(course, run):
    path = course / "out/midterm/instructor/grades/gradebook.sqlite"
    for task in ("sigmoid_derivative", "swish_value"):
        printed = run("regrade", "out/midterm", task, "--undo", "--json")
    scores = {
        one["id"]: [e["score"] for e in one["exercises"][:2]] for one in printed["submissions"]
    }
    assert (scores["s02"], scores["s03"], scores["s04"]) == ([0.5, 0], [0, 2], [0, 0])
    with closing(sqlite3.connect(f"{path}.v1.bak")) as backup:
        assert backup.execute("SELECT count(*) FROM adjustments").fetchone() == (3,)


def test_a_migration_that_fails_changes_nothing(course, run, lis640):
    stored = course / "out/midterm/instructor/exam.json"
    stored.rename(course / "away")
    done = lis640("report", "out/midterm/instructor/grades", cwd=course)
    assert done.returncode == 2 and "Put it back" in done.stderr
    (course / "away").rename(stored)
    assert marks(run("report", "out/midterm", "--json")) == marks(expected(course, "exam"))


def test_a_drop_and_a_sheet_of_before_can_be_taken_back(course, run):
    assert "model" in marks(run("adjust", "graded", "model", "--undo", "--json"))
    sheet = course / "midterm-marks.csv"
    sheet.write_text(sheet.read_text().replace("2,0,1.5,2,1", ",,,,"))
    assert "s02" not in marks(run("exam", "grade", "out/midterm", sheet, "--json"))


def test_a_built_exam_prints_its_papers_again_and_takes_more(course, run):
    stored = course / "out/midterm/instructor/exam.json"
    before = json.loads(stored.read_text())["papers"]
    with (course / "roster.csv").open("a") as roster:
        roster.write("s06,Sample Student 06,\n")
    said = run("exam", "build", "midterm.toml", "--roster", "roster.csv", "-o", "out/midterm")
    assert "1 new paper, and 5 kept" in said
    assert json.loads(stored.read_text())["papers"][:5] == before
    assert len(list((course / "out/midterm/student/pdf").iterdir())) == 6


def test_a_release_keeps_its_questions_and_knows_which_files_were_edited(course, run):
    (course / "my_topic.py").write_text(
        (course / "my_topic.py").read_text().replace("prompt=", "prompt='Reworded. ' + ")
    )
    (course / "out/hw1/student/tests/swish.py").write_text("# edited")
    solved = shutil.copy(course / "out/hw1/instructor/hw1-solved.ipynb", course)
    said = run("release", "hw1.toml", "-o", "out/hw1")
    assert "swish.py was edited" in said and "hw1.ipynb was edited" not in said
    assert "Reworded" not in (course / "out/hw1/student/hw1.ipynb").read_text()
    (graded,) = run("grade", solved, "--assignment", "hw1.toml", "--json")["submissions"]
    assert graded["score"] == graded["max_score"] == 6


def test_a_kits_keys_and_otter_tests_still_judge(course):
    """`adam_step` is called through a driver that the key names."""
    code = (
        "import lis640, runpy\nlis640.start(kit='lis640_kit_hw1')\n"
        "own = runpy.run_path('../../../submissions/s02.py')\n"
        "wrong, right = lis640.check(own['adam_step']), lis640.check(own['sigmoid_forward'])\n"
        "print(wrong.mistake, right.status)\n"
        "from lis640.live.checks import require\nrequire('sigmoid_forward', own)"
    )
    folder = course / "out/hw1/student"
    assert "lis640.live.checks import require" in (folder / "tests/swish.py").read_text()
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.split()[-2:] == ["no-bias-correction", "passed"]


def test_a_kits_questions_are_still_asked(course):
    (wheel,) = course.glob("out/hw1/student/*.whl")
    bank = decode_bank(zipfile.Path(wheel, "lis640_kit_hw1/bank.lis640").read_bytes())
    assert len(bank) > 20 and all(stock.generate(3).prompt for stock in bank)


def test_an_otter_bundle_still_grades(course, confined):
    pytest.importorskip("otter")
    otter, bundle = (
        Path(sys.executable).with_name("otter"),
        "out/hw1/instructor/otter/autograder.zip",
    )
    command = [otter, "run", "-a", bundle, "submissions/model.ipynb"]
    done = subprocess.run(command, cwd=course, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    tests = json.loads((course / "results.json").read_text())["tests"]
    assert sum(test.get("score", 0) for test in tests) == 6


def test_quiz_history(course, run):
    def seen(printed):
        return [(t["topic"], t["seen"], t["answers"]) for t in printed["topics"] if t["seen"]]

    printed = run("progress", "--json", env={"LIS640_HOME": str(course / "home")})
    assert seen(printed) == seen(expected(course, "progress")) == [("conv", 1, 2)]


def test_weights(course):
    model, classes = load_model(course / "run")
    saved = torch.load(course / "run/weights.pt", weights_only=True)
    assert all(torch.equal(saved["state"][name], w) for name, w in model.state_dict().items())
    assert model(torch.zeros(1, *saved["identity"]["image_shape"])).shape == (1, len(classes))
