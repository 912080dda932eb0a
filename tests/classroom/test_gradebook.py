import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime

import pytest
from msgspec.structs import replace

from lis640.assessment.late import LateTable, late_policy
from lis640.gradebook.adjusting import Adjuster
from lis640.gradebook.groups import wrong_answers
from lis640.gradebook.opening import open_gradebook
from lis640.gradebook.standings import Standings
from lis640.marking import versions
from lis640.marking.updating import refuse_mixing
from lis640.publish.grades import publish
from lis640_grader.errors import InputError
from lis640_grader.result import ExerciseResult


def scores(book):
    return {student.id: student.score for student in Standings(book).students}


def reasons(book):
    return " ".join(f"{doubt.id}: {doubt.reason}" for doubt in publish(book).review)


def marker(who, task="", group="", by="Sample TA"):
    return Adjuster(by, datetime.now(UTC), who, task, group)


def adjust(book, who, task="", score=None, add=0, comment="", **more):
    marker(who, task, **more).mark(book, score, add, comment)


def largest_group(book):
    return wrong_answers(Standings(book).students)[0].id


def test_only_a_changed_task_or_submission_lacks_results(book, hand_in):
    hand_in("s1")
    book.set_fact("setup", replace(book.setup, versions={"a": "1", "b": "2"}))
    assert list(Standings(book).students[0].results) == ["a"]
    assert scores(book) == {"s1": None}


@pytest.mark.parametrize(("title", "seed"), [("Quiz 1", "8"), ("Quiz 2", "7")])
def test_another_seed_or_assignment_does_not_mix(book, title, seed):
    refuse_mixing(book, book.setup.outline, "7")
    with pytest.raises(InputError, match="--regrade"):
        refuse_mixing(book, replace(book.setup.outline, title=title), seed)


def test_an_old_download_does_not_undo_a_resubmission(book, hand_in):
    for a, order, download in (1, 10, "first.zip"), (4, 20, "late.zip"), (1, 10, "first.zip"):
        hand_in("101", a, lms="Canvas", order=order, download=download)
        hand_in("plain", a, download=download)
    assert scores(book) == {"101": 9, "plain": 9}
    assert "older version" in reasons(book)


def test_an_unreadable_resubmission_costs_no_grade(book, hand_in):
    hand_in("s1", 3)
    hand_in("s1", problem="It is cut short.")
    assert scores(book) == {"s1": 8}
    assert "the earlier one counts. It is cut short." in reasons(book)


def test_an_adjustment_survives_a_resubmission_and_is_listed_until_confirmed(book, hand_in):
    hand_in("s1", 1)
    adjust(book, ["s1"], "a", score=3, comment="Close.")
    adjust(book, ["S1"], add=0.5)
    adjust(book, ["s1"], add=0.5)
    assert (scores(book), reasons(book)) == ({"s1": 8.5}, "")
    hand_in("s1", 2, 4)
    assert scores(book) == {"s1": 7.5}
    assert reasons(book).count("has been replaced") == 2
    adjust(book, ["s1"], "a", score=3)
    marker(["s1"]).undo(book)
    assert (scores(book), reasons(book)) == ({"s1": 7}, "")
    assert Standings(book).students[0].marks["a"].decision.comments == ("Close.",)


def test_a_group_is_rescored_at_once_and_a_latecomer_to_it_is_listed(book, hand_in):
    for id, a in ("s1", 1), ("s2", 1), ("s3", 2):
        hand_in(id, a)
    adjust(book, [], score=4, group=largest_group(book))
    hand_in("s4", 1)
    assert scores(book) == {"s1": 9, "s2": 9, "s3": 7, "s4": 6}
    assert reasons(book).startswith("s4: a: it is in the group")


@pytest.mark.parametrize(
    ("who", "item", "score", "cause"),
    [
        ("s9", "", 1, "no student called 's9'"),
        ("Sample Twin", "", 1, "several students"),
        ("s1", "c", 1, "no task called 'c'"),
        ("s1", "a", 6, "from 0 to 5"),
        ("s1", "a", float("nan"), "must be a number"),
    ],
)
def test_a_mistyped_adjustment_changes_nothing(book, hand_in, who, item, score, cause):
    hand_in("s1", name="Sample Twin")
    hand_in("s2", name="Sample Twin")
    with pytest.raises(InputError, match=cause):
        adjust(book, ["s2", who], item, score)
    assert not book.ledger().entries


def test_a_mark_for_a_missing_student_follows_them(book, hand_in, roster):
    book.set_fact("roster", roster("id,name\n7,Sample One\n"))
    assert scores(book) == {"7": None}
    adjust(book, ["Sample One"], add=2)
    publish(book)
    hand_in("sample_one", 1)
    published = publish(book)
    assert [(move.id, move.before, move.after) for move in published.moved] == [
        ("sample_one", 2, 8)
    ]
    assert "before anything was handed in" in published.review[0].reason


def test_a_dropped_submission_stays_out(book, hand_in):
    hand_in("model")
    publish(book)
    marker(["model"]).drop(book)
    hand_in("model")
    assert (scores(book), reasons(book)) == ({}, "")
    assert not list((book.folder / "feedback").iterdir())


def test_a_pending_mark_keeps_a_total_from_the_lms(book, hand_in, rows):
    hand_in("101", lms="Canvas", name="one")
    hand_in("102", lms="Canvas", name="two")
    student = Standings(book).students[0]
    written = ExerciseResult("b", "pending", 0, 5, message="Mark it by hand.")
    book.record(student.receipt, [(student.basis("b"), student.results["b"][0], written)])
    assert reasons(book) == "101: b: Mark it by hand."
    assert [row["ID"] for row in rows(book.folder / "canvas.csv")] == ["", "102"]
    adjust(book, ["101"], "b", score=0)
    assert reasons(book) == ""
    assert [row["Quiz 1"] for row in rows(book.folder / "canvas.csv")] == ["10", "5", "10"]


def test_lateness_costs_its_share_after_grace_and_extensions(book, hand_in):
    rules = LateTable(percent_per_day=10, grace_minutes=5, max_days=3)
    extensions = {"ext": 2, "Sample Named": date(2030, 2, 3), "typo": 1}
    book.set_fact(
        "setup", replace(book.setup, late=late_policy(date(2030, 1, 31), rules, extensions))
    )
    times = {
        "grace": "2030-02-01 00:04:59",
        "one": "2030-02-01 00:05:00",
        "still one": "2030-02-01 23:59:59",
        "ext": "2030-02-03 12:00:00",
        "never": "2030-02-04 00:00:00",
    }
    for id, time in times.items():
        hand_in(id, submitted=datetime.fromisoformat(time))
    hand_in("named", name="Named, Sample", submitted=datetime(2030, 2, 3, 20))
    hand_in("flagged", lms="Canvas", flagged_late=True)
    expected = {"grace": 10, "one": 9, "still one": 9, "ext": 9, "never": 0, "named": 10}
    assert scores(book) == expected | {"flagged": 10}
    assert "'typo' was not applied" in reasons(book)
    assert "flagged: Canvas marks it late" in reasons(book)


def test_a_gradebook_that_is_held_newer_or_damaged_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("lis640.gradebook.opening.WAIT_SECONDS", 0)
    path = tmp_path / "gradebook.sqlite"

    def refusal():
        with pytest.raises(InputError) as caught, open_gradebook(tmp_path) as book:
            book.set_fact("any", 1)
        return str(caught.value)

    with open_gradebook(tmp_path) as other, other.transaction():
        assert "held by another" in refusal()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    assert "newer lis640" in refusal()
    path.write_text("id,score\n" * 100)
    assert "is damaged" in refusal()


def test_a_run_that_fails_before_it_begins_leaves_nothing(tmp_path):
    with pytest.raises(InputError), open_gradebook(tmp_path / "new/out"):
        raise InputError("Bad input.")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("part", "added", "changed"),
    [
        ("marking/numbers.py", "NEW = 1", [False, True]),
        ("judge/credit.py", "NEW = 1", [True, False]),
        ("marking/numbers.py", "# A comment.", [False, False]),
        ("judge/credit.py", "# A comment.", [False, False]),
    ],
)
def test_a_change_of_our_own_code_regrades_only_what_it_touches(
    tmp_path, monkeypatch, part, added, changed
):
    def digests():
        return [code.__wrapped__() for code in (versions.judging_code, versions.marking_code)]

    monkeypatch.setattr(versions, "_GRADER", shutil.copytree(versions._GRADER, tmp_path / "copy"))
    before, file = digests(), versions._GRADER / part
    reworded = file.read_text().replace('"""', '"""Reworded. ', 1)
    file.write_text(f"\n\n{reworded}{added}\n")
    assert [old != new for old, new in zip(before, digests(), strict=True)] == changed


def test_each_note_on_a_submission_is_listed_once(book, hand_in):
    hand_in("s1", a=1)
    notes = [f"hw.ipynb, cell {cell}, line 1 has a syntax error: x" for cell in "12"]
    book.record(book.receipts()["s1"], [], notes=notes)
    assert [doubt.reason for doubt in publish(book).review] == notes


def test_two_peoples_marks_conflict_until_someone_who_saw_both_decides(book, hand_in):
    hand_in("s1", 1)
    unaware = marker(["s1"], "a", by="Sample C")
    adjust(book, ["s1"], "a", 4, by="Sample A")
    adjust(book, ["s1"], "a", 2, by="Sample B")
    unaware.mark(book, 3)
    (student,) = Standings(book).students
    assert (student.pending, student.final_score) == (["a"], None)
    assert "4 / 5 (Sample A); 2 / 5 (Sample B); 3 / 5 (Sample C)" in reasons(book)
    adjust(book, ["s1"], "a", 2, by="sample b")
    assert len(book.ledger().entries) == 3
    marker(["s1"], "a", by="Sample B").mark(book, 2, seen=True)
    assert (scores(book), reasons(book)) == ({"s1": 7}, "")


def test_undoing_takes_back_ones_own_marks_and_restores_the_others(book, hand_in):
    hand_in("s1", 1)
    adjust(book, ["s1"], "a", 4, by="Sample A")
    adjust(book, ["s1"], "a", 2, by="Sample B")
    marker(["s1"], "a", by="Sample B").undo(book)
    with pytest.raises(InputError, match="no adjustment"):
        marker(["s1"], "a", by="Sample B").undo(book)
    assert (scores(book), reasons(book)) == ({"s1": 9}, "")


def test_a_mark_for_an_earlier_submission_is_no_conflict(book, hand_in):
    hand_in("s1", 1)
    adjust(book, ["s1"], "a", 4, by="Sample A")
    hand_in("s1", 2)
    adjust(book, ["s1"], "a", 3, by="Sample B")
    assert (scores(book), reasons(book)) == ({"s1": 8}, "")


def test_a_students_own_points_build_on_their_groups_also_when_that_is_corrected(book, hand_in):
    hand_in("s1", 1)
    hand_in("s2", 1)
    group = largest_group(book)
    adjust(book, [], score=3, group=group)
    adjust(book, ["s1"], "a", add=1)
    adjust(book, [], score=2, group=group)
    assert scores(book) == {"s1": 8, "s2": 7}
    marker([], group=group).undo(book)
    assert scores(book) == {"s1": 7, "s2": 6}


def test_the_ledger_cannot_be_changed(book, hand_in):
    hand_in("s1")
    adjust(book, ["s1"], add=1)
    for statement in ("DELETE FROM ledger", "UPDATE ledger SET entry = ''"):
        with pytest.raises(sqlite3.IntegrityError, match="only ever appended"):
            book.database.execute(statement)


def test_a_repeated_score_leaves_what_another_added_to_it(book, hand_in):
    hand_in("s1", 1)
    for _ in range(2):
        adjust(book, ["s1"], "a", 3, by="Sample A")
        adjust(book, ["s1"], "a", add=1, by="Sample B")
    assert (scores(book), len(book.ledger().entries)) == ({"s1": 9}, 2)


def test_the_comments_of_overruled_marks_stay_off_the_page(book, hand_in):
    hand_in("s1", 1)
    adjust(book, ["s1"], "a", 5, comment="Right.", by="Sample A")
    adjust(book, ["s1"], "a", 0, comment="Copied?", by="Sample B")
    for _ in range(2):
        publish(book)
        assert "Comment" not in (book.folder / "feedback/s1.html").read_text()
        adjust(book, ["s1"], "a", 4, by="Sample C")


def test_a_bonus_does_not_upload_work_that_could_not_be_read(book, hand_in):
    hand_in("s1", problem="It is cut short.")
    adjust(book, ["s1"], add=0.5)
    assert Standings(book).students[0].final_score is None and "cut short" in reasons(book)


def test_a_mark_below_what_later_work_earns_is_not_uploaded(book, hand_in):
    hand_in("s1", 1)
    adjust(book, ["s1"], "a", 2)
    hand_in("s1", 5)
    assert Standings(book).students[0].final_score is None
