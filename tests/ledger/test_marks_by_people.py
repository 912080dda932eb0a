"""Ordinary steps of a term, each of which must leave every person's mark in place."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import lis640_grader

GROUP = "adam_step:no-bias-correction"


@pytest.mark.parametrize(
    ("header", "task", "first", "second"),
    [
        ("id,Q5 mark", "why_share", "2", "0.5"),
        ("id,Q5 mark", "why_share", "2", "-"),
        ("id,Q4 answer", "conv_parameter_count", "9", "3"),
    ],
)
def test_two_sheets_conflict_and_clearing_one_restores_the_other(
    course, header, task, first, second
):
    alone = course.sheet("a.csv", f"s01,{first}", header=header)["s01"][task]
    both = course.sheet("b.csv", f"s01,{second}", header=header)["s01"]
    assert both[task]["status"] == "pending"
    (reason,) = [reason for reason in both["review"] if reason.startswith(task)]
    assert "conflict" in reason and "a.csv" in reason and "b.csv" in reason
    assert course.sheet("b.csv", "s01,", header=header)["s01"][task] == alone


def test_sheets_that_agree_do_not_conflict_and_a_person_settles_those_that_do(course):
    course.sheet("a.csv", "s01,2", "s02,2")
    found = course.sheet("b.csv", "s01,2.0", "s02,1")
    assert [found[id]["why_share"]["status"] for id in ("s01", "s02")] == ["marked", "pending"]
    course.adjust("s02 --task 5 --score 1.5 --by Lecturer", "exam")
    assert (
        course.json("exam", "grade", "exam", "a.csv", "b.csv")["s02"]["why_share"]["score"] == 1.5
    )


def test_a_sheet_used_again_for_other_students_takes_nothing_back(course):
    course.sheet("a.csv", "s01,2")
    for _ in range(2):
        found = course.sheet("a.csv", "s02,1")
        assert (found["s01"]["score"], found["s02"]["score"]) == (2, 1)


def test_two_people_who_sign_one_file_have_a_sheet_each(course):
    for by, rows in ("Ann", "s01,2\ns02,"), ("Bo", "s01,\ns02,1"):
        course.write("a.csv", f"id,Q5 mark\n{rows}")
        found = course.json("exam", "grade", "exam", "a.csv", "--by", by)
    assert (found["s01"]["score"], found["s02"]["score"]) == (2, 1)


def test_a_corrected_sheet_keeps_a_bonus_and_says_whose_marks_went(course):
    course.sheet("a.csv", "s01,2", "s02,1")
    course.adjust("s02 --task 5 --add 0.5", "exam")
    found = course.sheet("a.csv", "s01,", "s02,0.5")
    assert {m["id"]: m["after"] for m in found["moved"]} == {"s01": None, "s02": 1}


def test_one_mark_on_a_paper_that_is_not_typed_in_yet_makes_nothing_final(course):
    course.json("exam", "grade", "exam", "midterm-marks.csv")
    review = course.adjust("s04 --task 5 --score 2", "exam")["review"]
    assert [doubt["id"] for doubt in review].count("s04") == 4


def test_full_marks_keep_a_bonus(course):
    course.adjust("s01 --task swish --add 0.5")
    assert course.json("regrade", "graded", "swish", "--full-marks")["s01"]["swish"]["score"] == 1.5


def test_additions_add_up_and_a_repeated_command_adds_nothing(course):
    before = course.json("report", "graded")["s02"]["score"]
    for line in ["--add 2 --comment A.", "--add 1 --comment B."] * 2:
        found = course.adjust(f"s02 {line}")
    assert found["s02"]["score"] == pytest.approx(before + 3)
    assert all(f"</b> {text}" in course.read("graded/feedback/s02.html") for text in ("A.", "B."))
    assert len(course.json("history", "graded")["entries"]) == 2


def test_a_group_leaves_a_students_own_mark_and_comment(course):
    course.write("submissions/s04.py", course.read("submissions/s02.py"))
    course.grade()
    course.adjust("s02 --exercise adam_step --score 1.9 --comment Own.")
    found = course.adjust(f"--group {GROUP} --score 1 --comment Shared.")
    assert [found[id]["adam_step"]["score"] for id in ("s02", "s04")] == [1.9, 1]
    page = course.read("graded/feedback/s02.html")
    assert "Own." in page and "Shared." not in page and not found["s02"]["review"]


def test_seen_clears_an_entry_until_other_work_arrives(course):
    before = course.json("report", "graded")["s03"]
    after = course.adjust("s03 --seen")["s03"]
    assert before["review"] and not after["review"] and after["score"] == before["score"]
    raised = course.adjust("s03 --exercise adam_step --score 1")["s03"]
    assert raised["score"] == before["score"] + 1
    course.write("submissions/s03.py", course.read("submissions/s03.py") + "\n# again")
    assert before["review"][0] in course.grade()["s03"]["review"]


def test_a_fixed_total_that_hides_a_later_change_is_said_so_and_reviewed(course):
    course.adjust("s03 --score 1")
    said = course.run("adjust", "graded", "s03", "--exercise", "sigmoid_forward", "--score", "1")
    assert "fixed at 1, which hides a later change" in said
    assert (
        "hides a later change" in course.read("graded/review.csv")
        and "s03" not in course.uploaded()
    )
    course.adjust("s03 --undo")
    assert course.uploaded()["s03"] == 2.5


@pytest.mark.parametrize("points", [0.5, 10])
def test_a_hand_mark_follows_the_points(course, points):
    course.adjust("s02 --exercise adam_step --score 2")
    course.edit("hw1.toml", "adam_step = 2", f"adam_step = {points}")
    found = course.grade()["s02"]
    assert found["adam_step"]["score"] == found["adam_step"]["max_score"] == points
    assert not found["review"]


@pytest.mark.parametrize("cleared", [["s01,"], [","], []])
@pytest.mark.parametrize("inside", [True, False])
def test_a_sheet_is_known_again_after_the_course_has_moved(course, tmp_path, cleared, inside):
    name = "marks.csv" if inside else tmp_path / "marks.csv"
    course.sheet(name, "s01,2", "s02,1")
    (tmp_path / "archive").mkdir()
    course.folder = course.folder.rename(tmp_path / "archive/moved")
    found = course.sheet(name, *cleared, "s02,1")
    assert "s01" not in found and found["s02"]["why_share"]["score"] == 1


def test_full_marks_reach_everyone(course):
    course.json("exam", "grade", "exam", "midterm-marks.csv")
    course.adjust("s03 --question 1 --score 0.5", "exam")
    found = course.json("exam", "regrade", "exam", "1", "--full-marks")
    assert {one["exercises"][0]["score"] for one in found["submissions"]} == {2}
    assert course.adjust("s03 --question 1 --score 0", "exam")["s03"]["exercises"][0]["score"] == 0


@pytest.mark.parametrize(
    "files",
    [
        {"hw.py": ""},
        {"hw.ipynb": ""},
        {"hw.ipynb": '{"cells": [{"source": "def', "utils.py": "x = 1"},
        {"utils.py": "x = 1"},
        {"hw.py": slice(0, 330), "utils.py": "x = 1"},
    ],
)
def test_good_work_outlasts_a_failed_upload(course, files):
    good, before = course.read("submissions/s01.py"), course.uploaded()["s01"]
    (course.folder / "submissions/s01.py").unlink()
    for name, text in files.items():
        course.write(f"submissions/s01/{name}", good[text] if isinstance(text, slice) else text)
    assert "the earlier one counts" in " ".join(course.grade()["s01"]["review"])
    assert course.uploaded()["s01"] == before


def test_a_resubmission_that_loses_an_answer_is_not_uploaded_until_seen(course):
    course.edit("submissions/s01.py", "def swish", "def swisch")
    course.edit("submissions/s01.py", "def adam_step(", "def adam_step( ")
    assert "also answered swish" in course.grade()["s01"]["review"][0]
    assert "s01" not in course.uploaded()
    assert course.adjust("s01 --seen")["s01"]["score"] == course.uploaded()["s01"]


def test_eight_commands_at_once_all_land(course):
    before = course.uploaded()

    def mark(number):
        id = f"s0{number % 2 + 1}"
        course.run(
            "adjust",
            "graded",
            id,
            "--add",
            1,
            "--comment",
            f"No. {number}.",
            "--by",
            f"TA {number}",
        )

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(mark, range(8)))
    assert course.uploaded() == pytest.approx(
        before | {id: before[id] + 4 for id in ("s01", "s02")}
    )
    pages = course.read("graded/feedback/s01.html") + course.read("graded/feedback/s02.html")
    assert all(f"No. {number}." in pages for number in range(8))
    assert not (course.folder / "graded/edited").exists()


def test_a_sheet_of_written_marks_replaces_no_other_adjustment(course):
    paper = course.filled_in(
        "exam/student/notebooks/s01.ipynb", {"swish_value": "?!", "why_share": "So."}
    )
    course.write("sat/s01.ipynb", paper)
    course.json("exam", "grade", "exam", "sat")
    course.adjust("s01 --question swish_value --score 1", "exam")
    course.adjust("s01 --add 1", "exam")
    found = course.sheet("essays.csv", "s01,2")["s01"]
    assert (found["score"], found["review"]) == (4, [])


def test_an_exams_total_is_not_fixed_while_tasks_are_pending(course):
    course.json("exam", "grade", "exam", "midterm-marks.csv")
    assert "await a mark: why_share" in course.run("adjust", "exam", "s03", "--score", 1, status=2)
    assert "no mark to add to" in course.run(
        "adjust", "exam", "s03", "--task", 5, "--add", 1, status=2
    )
    assert course.adjust("s03 --seen", "exam")["s03"]["pending"] == ["why_share"]


@pytest.mark.parametrize("who", ["s03", "Sample Student 03"])
def test_a_drop_is_settled_and_can_be_undone(course, who):
    before = course.json("report", "graded")["s03"]
    course.json("adjust", "graded", who, "--drop")
    dropped = course.grade()
    assert "s03" not in dropped and not dropped["review"]
    assert course.json("adjust", "graded", who, "--undo")["s03"] == before


def test_statuses_contradict_no_mark(course):
    found = course.json("exam", "grade", "exam", "midterm-marks.csv")
    assert [found[id]["why_share"]["status"] for id in ("s02", "s03")] == ["marked", "pending"]
    page = course.read("exam/instructor/grades/feedback/s03.html")
    assert "? / 2" in page and ">error<" not in page
    assert (
        course.adjust("s02 --exercise adam_step --score 2")["s02"]["adam_step"]["status"]
        == "marked"
    )
    assert course.read("graded/feedback/s02.html").count(">failed<") == 1  # swish
    rate = course.read("graded/report.html").partition("<code>adam_step</code></td>")[2]
    assert rate.split("%")[0].endswith(">67") and "failed" not in rate.partition("</tr>")[0]


def test_a_comment_alone_is_only_a_comment(course):
    course.adjust("s03 --exercise adam_step --comment Missing?")
    found = course.adjust("s03 --comment Thanks.")
    page = course.read("graded/feedback/s03.html")
    assert "Missing?" in page and "Thanks." in page and "changed this score" not in page
    assert found["s03"]["adam_step"]["status"] == "missing"


@pytest.mark.parametrize("released", [True, False])
def test_a_lost_seed_is_named_and_not_made_again(course, released):
    commands = [["grade", "submissions", "--class", "--assignment", "hw1.toml", "-o", "graded"]]
    if released:
        course.run("release", "hw1.toml", "-o", "out")
        commands += [
            ["release", "hw1.toml", "-o", "out"],
            ["grade", "submissions/s01.py", "--assignment", "hw1.toml"],
        ]
    (course.folder / "hw1.seed").unlink()
    for command in commands:
        said = course.run(*command, status=2)
        assert "hw1.seed is missing" in said and "--regrade" not in said
    assert not (course.folder / "hw1.seed").exists()


def test_a_comment_in_the_grader_or_the_course_regrades_nobody(course, lis640, tmp_path):
    copy = shutil.copytree(lis640_grader.__path__[0], tmp_path / "edited/lis640_grader")
    for path in [*copy.rglob("*.py"), course.folder / "my_topic.py"]:
        path.write_text(f"# A comment.\n{path.read_text()}")
    env = {"PYTHONPATH": str(copy.parent)}
    check = [sys.executable, "-c", "import lis640_grader; print(lis640_grader.__file__)"]
    assert b"edited" in subprocess.check_output(check, env=os.environ | env)
    options = ["--class", "--assignment", "hw1.toml", "-o", "graded", "--json"]
    done = lis640("grade", "submissions", *options, cwd=course.folder, env=env)
    assert json.loads(done.stdout)["marked"] == 0


def test_an_empty_gradebook_is_named_as_damaged(course):
    course.write("graded/gradebook.sqlite", "")
    for command in (["report", "graded"], ["grade", "submissions", "--class", "-o", "graded"]):
        assert "gradebook.sqlite is damaged" in course.run(*command, status=2)
    assert course.read("graded/gradebook.sqlite") == ""


def test_what_a_killed_run_was_writing_is_tidied(course):
    killed = (
        "import os, pathlib, sys; from lis640.cli import main\n"
        "pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9)\n"
        "main(['adjust', 'graded', 's01', '--add', '1', '--comment', 'Landed.'])"
    )
    assert subprocess.run([sys.executable, "-c", killed], cwd=course.folder).returncode == -9
    course.write(f"graded/feedback/.{'0' * 32}.draft", "as version 0.1 left them")
    assert len(list((course.folder / "graded").rglob("*draft*"))) == 2
    course.adjust("s02 --add 1")
    assert not list((course.folder / "graded").rglob("*draft*"))
    assert "Landed." in course.read("graded/feedback/s01.html")
    assert not (course.folder / "graded/edited").exists()


def test_history_says_who_did_what_and_keeps_what_was_undone(course):
    course.adjust("s02 --exercise swish --score 1 --comment \x1b[2J --by Ann")
    course.adjust("s01 --add 1")
    course.adjust("s02 --exercise swish --undo --by Bo")
    first, second = course.json("history", "graded", "Sample Student 02")["entries"]
    assert [first[key] for key in ("kind", "by", "score", "out_of", "fate")] == [
        "mark",
        "Ann",
        1,
        1,
        "undone",
    ]
    assert first["at"] <= second["at"] and first["response"] and second["undoes"] == [1]
    lines = course.run("history", "graded").splitlines()
    assert (
        lines[1].endswith('Ann  s02 swish: 1 / 1 "\\x1b[2J" (undone)')
        and "s01 total: +1" in lines[2]
    )
