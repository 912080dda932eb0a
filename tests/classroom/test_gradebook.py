import shutil
import sqlite3
from contextlib import closing
from datetime import date, datetime

import pytest
from msgspec.structs import replace

from lis640.assessment.late import LateTable, late_policy, parse_time
from lis640.gradebook import adjusting
from lis640.gradebook.book import open_gradebook
from lis640.gradebook.groups import wrong_answers
from lis640.gradebook.records import Item, Mark
from lis640.gradebook.standings import class_standings
from lis640.marking import versions
from lis640.publish.grades import publish
from lis640_grader.errors import InputError
from lis640_grader.result import ExerciseResult


def scores(book):
    return {standing.id: standing.score for standing in class_standings(book)}


def reasons(book):
    return " ".join(f"{doubt.id}: {doubt.reason}" for doubt in publish(book).review)


def adjust(book, who, item="", score=None, add=None, comment=None, group=""):
    adjusting.adjust(book, adjusting.select(book, who, item, group), score, add, comment)


def test_only_a_changed_item_or_submission_lacks_results(book, hand_in):
    hand_in("s1")
    assert not list(book.unmarked())
    book.begin(replace(book.setup, items=(Item("a", 5, "1"), Item("b", 5, "2"))))
    assert [names for _, names in book.unmarked()] == [["b"]]
    assert scores(book) == {"s1": None}


@pytest.mark.parametrize("change", [{"seed": "8"}, {"title": "Quiz 2"}])
def test_another_seed_or_assignment_does_not_mix(book, hand_in, change):
    hand_in("s1")
    with pytest.raises(InputError, match="--regrade"):
        book.begin(replace(book.setup, **change))
    book.begin(replace(book.setup, **change), anew=True)
    assert [names for _, names in book.unmarked()] == [["a", "b"]]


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
    adjusting.undo(book, adjusting.select(book, ["s1"]))
    assert (scores(book), reasons(book)) == ({"s1": 7}, "")
    assert class_standings(book)[0].adjustments["a"].comment == "Close."


def test_a_group_is_rescored_at_once_and_a_latecomer_to_it_is_listed(book, hand_in):
    for id, a in ("s1", 1), ("s2", 1), ("s3", 2):
        hand_in(id, a)
    adjust(book, [], score=4, group=wrong_answers(class_standings(book))[0].id)
    hand_in("s4", 1)
    assert scores(book) == {"s1": 9, "s2": 9, "s3": 7, "s4": 6}
    assert reasons(book).startswith("s4: a: it is in the group")


@pytest.mark.parametrize(
    ("who", "item", "score", "cause"),
    [
        ("s9", "", 1, "no student called 's9'"),
        ("Sample Twin", "", 1, "several students"),
        ("s1", "c", 1, "no exercise called 'c'"),
        ("s1", "a", 6, "from 0 to 5"),
        ("s1", "a", float("nan"), "must be a number"),
    ],
)
def test_a_mistyped_adjustment_changes_nothing(book, hand_in, who, item, score, cause):
    hand_in("s1", name="Sample Twin")
    hand_in("s2", name="Sample Twin")
    with pytest.raises(InputError, match=cause):
        adjust(book, ["s2", who], item, score)
    assert not book.adjustments()


def test_a_mark_for_a_missing_student_follows_them(book, hand_in, roster):
    book.begin(book.setup, roster("id,name\n7,Sample One\n"))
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
    adjusting.drop(book, adjusting.select(book, ["model"]))
    hand_in("model")
    assert (scores(book), reasons(book)) == ({}, ": Dropped, until --regrade: model.")
    assert not list((book.folder / "feedback").iterdir())


def test_a_pending_mark_keeps_a_total_from_the_lms(book, hand_in, rows):
    hand_in("101", lms="Canvas", name="one")
    hand_in("102", lms="Canvas", name="two")
    written = Mark(ExerciseResult("b", "failed", 0, 5), "Mark it by hand.", pending=True)
    book.record(book.receipts()["101"], [written])
    assert reasons(book) == "101: b: Mark it by hand."
    assert [row["ID"] for row in rows(book.folder / "canvas.csv")] == ["", "102"]
    adjust(book, ["101"], "b", score=0)
    assert reasons(book) == ""
    assert [row["Quiz 1"] for row in rows(book.folder / "canvas.csv")] == ["10", "5", "10"]


def test_lateness_costs_its_share_after_grace_and_extensions(book, hand_in):
    rules = LateTable(percent_per_day=10, grace_minutes=5, max_days=3)
    extensions = {"ext": 2, "Sample Named": date(2030, 2, 3), "typo": 1}
    book.begin(replace(book.setup, late=late_policy(date(2030, 1, 31), rules, extensions)))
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
    assert "flagged: Canvas calls it late" in reasons(book)


def test_time_zones_count():
    policy = late_policy("2030-01-31T23:59:00-06:00", LateTable(), {})
    assert policy.days_late(parse_time("2030-02-01T05:59:30Z"), policy.due) == 0
    assert policy.days_late(parse_time("2030-02-01T06:00:00Z"), policy.due) == 1


@pytest.mark.parametrize(
    "text", ["Thursday, 3 January 2030, 9:05 PM", "2030/01/03 21:05", "Jan 3, 2030 at 9:05pm"]
)
def test_times_as_spreadsheets_hold_them(text):
    assert parse_time(text) == datetime(2030, 1, 3, 21, 5)


@pytest.mark.parametrize("text", ["01/03/2030 21:05", "21:05", "3 January", "yes"])
def test_an_unclear_time_is_refused(text):
    with pytest.raises(InputError, match="write 2030"):
        parse_time(text)


def test_a_gradebook_that_is_open_newer_or_damaged_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("lis640.gradebook.book.WAIT_SECONDS", 0)
    path = tmp_path / "gradebook.sqlite"

    def refusal():
        with pytest.raises(InputError) as caught, open_gradebook(tmp_path):
            pass
        return str(caught.value)

    with open_gradebook(tmp_path):
        assert "in use" in refusal()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    assert "newer lis640" in refusal()
    path.write_text("id,score\n" * 100)
    assert "cannot be used as a gradebook" in refusal()


def test_a_run_that_fails_before_it_begins_leaves_nothing(tmp_path):
    with pytest.raises(InputError), open_gradebook(tmp_path / "new/out"):
        raise InputError("Bad input.")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("part", "changed"), [("marking", [False, True]), ("judge", [True, False])]
)
def test_a_change_of_our_own_code_regrades_only_what_it_touches(
    tmp_path, monkeypatch, part, changed
):
    def digests():
        return [code.__wrapped__() for code in (versions.judging_code, versions.marking_code)]

    monkeypatch.setattr(versions, "_GRADER", shutil.copytree(versions._GRADER, tmp_path / "copy"))
    before = digests()
    (versions._GRADER / part / "new.py").touch()
    assert [old != new for old, new in zip(before, digests(), strict=True)] == changed


def test_each_note_on_a_submission_is_listed_once(book, hand_in):
    hand_in("s1", a=1)
    notes = [f"hw.ipynb, cell {cell}, line 1 has a syntax error: x" for cell in "12"]
    book.record(book.receipts()["s1"], [], notes)
    assert [doubt.reason for doubt in publish(book).review] == notes
