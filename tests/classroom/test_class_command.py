"""A TA's evening, through the installed command."""

import json
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

SEED = "271828182845904523"
HOSTILE = "<img src=x onerror=alert(1)>\x1b[2J"
COURSE = """
from lis640_grader import Case, exercise

def double(x):
    return {factor} * x

@exercise(double)
def doubling(draw):
    yield Case("three numbers", draw.normal(3))
"""
ASSIGNMENT = """
title = "Homework <1>"
include = "course.py"
exercises = ["relu_forward", "sgd_step", "double"]
limits.cpu_seconds = 0.3
due = 2030-01-31T23:59:00
late.percent_per_day = 10
extensions.s2 = 1
"""


def attempt(login, day="01-31"):
    return f"HW1_{login}_attempt_2030-{day}-12-00-00_hw.py"


def by_id(done):
    assert done.returncode == 0, done.stderr
    return {entry["id"]: entry for entry in json.loads(done.stdout)["submissions"]}


def totals(done):
    return {id: entry["score"] for id, entry in by_id(done).items()}


@pytest.fixture(scope="module")
def evening(lis640, pack, right, tmp_path_factory):
    """Grades a download, adjusts it, corrects an exercise, and grades just one late file."""
    folder = tmp_path_factory.mktemp("evening")
    full = right + "def double(x):\n    return x + x\n"
    odd = full.replace("x * (x > 0)", "x * (x > 0) + x * x")
    files = {
        attempt("s1"): full,
        attempt("s2", "02-01"): full.replace("w - lr", "w + lr"),
        attempt("s3", "02-01"): odd,
        attempt("s4"): odd.replace("x * x", "x ** 2  # </div><script>alert(2)</script>"),
        attempt("s5"): full.replace("return w - lr * grad", "while True: pass"),
        attempt("s6"): full.replace("return w - lr * grad", f"raise ValueError({HOSTILE!r})"),
        attempt("s7").replace(".py", ".ipynb"): '{"cells": [',
    }
    names = [f"s{n},Sample Student {n}" for n in (1, 2, 3, 4, 5, 6, 8)] + [f"s7,{HOSTILE}"]
    own = {"hw1.toml": ASSIGNMENT, "course.py": COURSE.format(factor=3)}
    pack(folder, own | {"roster.csv": "\n".join(["login,name", *names])})
    pack(folder / "download.zip", files)
    pack(folder / "late", {attempt("s8", "02-02"): full})

    def grade(path, *more):
        options = ["--class", "--assignment", "hw1.toml", "--seed", SEED, "--out", "graded"]
        return lis640("grade", path, *options, *more, cwd=folder)

    first = grade("download.zip", "--roster", "roster.csv", "--json")
    group = by_id(first)["s3"]["exercises"][0]["group"]
    change = ["--group", group, "--score", "0.5", "--comment", "Why the <square>?"]
    adjusted = lis640("adjust", "graded", *change, cwd=folder)
    (folder / "course.py").write_text(COURSE.format(factor=2))
    before = results(folder)
    second = grade("late", "--json")
    return SimpleNamespace(**locals(), graded=folder / "graded")


def results(folder):
    """A result that is written again gets a new row."""
    with closing(sqlite3.connect(folder / "graded/gradebook.sqlite")) as database:
        return set(database.execute("SELECT rowid, student, task FROM results"))


def test_everyone_ends_with_a_grade_or_a_reason(evening):
    students, printed = by_id(evening.first), json.loads(evening.first.stdout)
    assert {id: [e["status"] for e in s["exercises"][:2]] for id, s in students.items()} == {
        "s1": ["passed", "passed"],
        "s2": ["passed", "failed"],
        "s3": ["failed", "passed"],
        "s4": ["failed", "passed"],
        "s5": ["passed", "timeout"],
        "s6": ["passed", "error"],
        "s7": ["error", "error"],
    }
    assert "invalid JSON" in students["s7"]["problem"]
    assert {student["max_score"] for student in students.values()} == {3}
    assert [student["id"] for student in printed["missing"]] == ["s8"]
    assert [doubt["id"] for doubt in printed["review"]] == ["s5", "s7"]


def test_a_regrade_keeps_everyone_and_their_adjustments(evening):
    assert "2 students" in evening.adjusted.stdout
    scores = totals(evening.second)
    assert scores.pop("s2") == 2 + by_id(evening.first)["s2"]["exercises"][1]["score"]
    assert scores == {"s1": 3, "s3": 2.25, "s4": 2.5, "s5": 2, "s6": 2, "s7": 0, "s8": 2.4}


def test_a_regrade_does_only_what_changed_and_says_whose_marks_moved(evening):
    fresh = {(student, item) for _, student, item in results(evening.folder) - evening.before}
    assert {item for student, item in fresh if student != "s8"} == {"double"}
    moved = {move["id"]: move for move in json.loads(evening.second.stdout)["moved"]}
    assert [moved["s1"][key] for key in ("before", "after", "items")] == [2.5, 3, ["double"]]
    assert (moved["s8"]["before"], "s7" in moved) == (None, False)


def test_a_rerun_grades_nothing_and_prints_text_as_text(evening):
    done = evening.grade("download.zip")
    assert "(0 now, 7 unchanged)" in done.stdout
    assert "moved" not in done.stdout
    assert HOSTILE.replace("\x1b", "\\x1b") in done.stdout


@pytest.mark.parametrize("options", [["--seed", "1"], ["--only", "sgd_step"]])
def test_other_grades_do_not_mix_into_the_folder(evening, options):
    before = results(evening.folder)
    done = evening.grade("download.zip", *options)
    assert (done.returncode, "--regrade" in done.stderr) == (2, True)
    assert results(evening.folder) == before


def test_a_page_holds_neither_the_seed_nor_another_student(evening):
    pages = {page.stem: page.read_text() for page in (evening.graded / "feedback").iterdir()}
    assert len(pages) == 8
    for id, page in pages.items():
        assert SEED not in page
        assert not [other for other in pages if other != id and f"Student {other[1]}" in page]
    assert "x ** 2" not in pages["s3"]


def test_the_pages_in_a_browser(evening, open_page):
    with open_page(evening.graded / "report.html") as page:
        assert page.inner_text("h1") == "Homework <1>"
        assert "71%" in page.inner_text("#rates tr:has-text('relu_forward')")
        assert "1 student · sgd_step" in page.inner_text("#mistakes")
        group = page.locator("#behaviours .group").first
        group.locator("summary").first.click()
        assert "2 students · relu_forward" in group.inner_text()
        assert "x * (x > 0) + x * x" in group.inner_text()
        assert f"--group {evening.group}" in group.inner_text()
        assert "<img src=x" in page.inner_text("#students")
        group.get_by_role("link", name="s4").click()
        assert page.inner_text(".score") == "2.5 / 3"
        assert "Why the <square>?" in page.inner_text("body")
        assert page.locator("td[style*='248,81,73']").first.is_visible()
        assert "<script>alert(2)</script>" in page.text_content("body")
        page.goto((evening.graded / "feedback/s6.html").as_uri())
        assert "<img src=x" in page.inner_text("body")
        assert (page.locator("img, script").count(), page.troubles) == (0, [])


def test_a_plain_folder_is_graded_on_one_list(lis640, pack, right, tmp_path):
    relu = right.partition("def sgd")[0]
    pack(tmp_path, {"a.py": relu, "b/hw.py": "print('hello')\n" + right, "c.py": "", "d.pdf": ""})
    done = lis640("grade", tmp_path, "--class", "--json")
    assert totals(done) == {"a": 1, "b": 2, "c": 0, "d": 0}
    assert {len(student["exercises"]) for student in by_id(done).values()} == {2}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.py", "b", "c.py", "d.pdf"]

    inside = [tmp_path, "--class", "--out", tmp_path / "graded", "--json"]
    assert totals(lis640("grade", *inside)) == totals(done)
    shutil.rmtree(tmp_path / "b")
    assert totals(lis640("grade", *inside)) == totals(done)
    pack(tmp_path, {"a.py": "def tanh_forward(x): pass"})
    assert "holds grades for other exercises" in lis640("grade", *inside).stderr


def test_one_student_can_be_added_without_class(lis640, pack, right, tmp_path, rows):
    pack(tmp_path / "late", {"hw.py": right, "utils.py": ""})
    done = lis640("grade", "late", "--out", "graded", cwd=tmp_path)
    assert "Score: 2 / 2" in done.stdout
    assert [row["id"] for row in rows(tmp_path / "graded/grades.csv")] == ["late"]
