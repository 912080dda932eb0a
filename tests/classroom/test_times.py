"""Lateness, from times as people and programs write them."""

from datetime import date, datetime

import pytest
from msgspec.structs import replace

from lis640.assessment.late import LateTable, late_policy
from lis640.assessment.times import readings_of
from lis640.gradebook.adjusting import Adjuster
from lis640.gradebook.standings import Standings
from lis640.intake.rosters import roster_after
from lis640_grader.errors import InputError

RULES = LateTable(percent_per_day=10)
NEW_YORK, DOUBT = "America/New_York", None


def days_late(due, submitted, zone="", extension=None):
    policy = late_policy(due, RULES, {"s1": extension} if extension else {}, zone)
    found = policy.lateness(readings_of(submitted, policy.zone), list(policy.extensions.values()))
    return DOUBT if found.doubt else found.days


@pytest.mark.parametrize(
    ("due", "submitted", "days"),
    [
        ("2030-01-31T23:59:00-06:00", "2030-02-01T05:59:30Z", 0),
        ("2030-01-31T23:59:00-06:00", "2030-02-01T06:00:00Z", 1),
        ("2030-01-31T23:59:00+01:00", "2030/01/31 11:30:00 PM GMT+1", 0),
        ("2030-01-31T23:59:00+01:00", "2030/01/31 11:30:00 PM UTC-1", 1),
        ("2030-01-31T23:59:00+05:30", "2030-01-31 23:50 GMT+5:30", 0),
        (
            "2030-01-31T23:59:00+01:00",
            "Thu Jan 31 2030 23:30:00 GMT+0100 (Central European Time)",
            0,
        ),
        ("2030-01-31T23:59:00+01:00", "2030-01-31 23:30 (UTC+01:00)", 0),
        ("2030-01-31T23:59:00-06:00", "2030-02-01 00:30 EST", 0),
        ("2030-01-31T23:59:00-06:00", "Fri Feb 1 00:30:00 EST 2030", 0),
        ("2030-01-31T23:59:00-06:00", "2030-01-31 23:30 mst", 1),
        ("2030-01-31T23:59:00-06:00", "2030-02-01 00:30 CST", 1),
        ("2030-01-31T23:59:00-06:00", "2030-02-01 00:30 America/New_York", 0),
        ("2030-01-31T23:59:00+00:00", "2030-02-01 03:00 IST", DOUBT),
        ("2030-01-31T23:59:00+01:00", "2030-02-01 03:00 CST", DOUBT),
        ("2030-01-31T23:59:00+01:00", "2030-01-20 03:00 CST", 0),
        ("2030-01-31T23:59:00", "2030-01-31 23:00 +01:00", DOUBT),
        ("2030-01-31T23:59:00", "2030-01-20 23:00 +01:00", 0),
        ("2030-01-31T23:59:00", "01/02/2030 21:05", DOUBT),
        ("2030-03-31T23:59:00", "01/02/2030 21:05", 0),
        ("2030-01-31T12:00:00", "2030-01-31", DOUBT),
        ("2030-01-31", "31.01.2030", 0),
    ],
)
def test_zones_count_and_only_what_could_decide_is_a_doubt(due, submitted, days):
    assert days_late(due, submitted) == days


@pytest.mark.parametrize(
    ("due", "submitted", "zone", "days"),
    [
        ("2030-11-02T20:00:00", "2030-11-03T19:30:00-05:00", NEW_YORK, 1),
        ("2030-11-02T20:00:00-04:00", "2030-11-04T00:30:00Z", NEW_YORK, 1),
        ("2030-11-02T20:00:00-04:00", "2030-11-03 19:30", NEW_YORK, 1),
        ("2030-11-02T20:00:00-04:00", "2030-11-03 20:01", NEW_YORK, 2),
        ("2030-03-09T20:00:00", "2030-03-10T20:30:00-04:00", "america/new york", 2),
        ("2030-11-02T20:00:00-04:00", "2030-11-03T19:30:00-05:00", "", DOUBT),
        ("2030-11-02T20:00:00-04:00", "2030-11-03T12:00:00-05:00", "", 1),
        ("2030-11-02T20:00:00-04:00", "2030-11-03 19:30", "", 1),
        ("2030-10-02T20:00:00-04:00", "2030-10-03T23:30:00Z", "", 1),
    ],
)
def test_days_are_calendar_days_when_the_clocks_change(due, submitted, zone, days):
    assert days_late(due, submitted, zone) == days


@pytest.mark.parametrize("extension", [2, date(2030, 11, 4), "2030-11-04 23:59"])
def test_an_extension_follows_the_clocks_too(extension):
    assert days_late(date(2030, 11, 2), "2030-11-04T23:30:00-05:00", NEW_YORK, extension) == 0


@pytest.mark.parametrize(
    "text", ["Thursday, 3 January 2030, 9:05 PM", "2030/01/03 21:05", "Jan 3, 2030 at 9:05pm"]
)
def test_times_as_spreadsheets_hold_them(text):
    assert readings_of(text) == [datetime(2030, 1, 3, 21, 5)]


@pytest.mark.parametrize("text", ["21:05", "3 January", "yes", "2030-01-03 21:05 XYZ", "9" * 400])
def test_an_unclear_time_is_refused(text):
    with pytest.raises(InputError, match="The time"):
        readings_of(text)


@pytest.mark.parametrize(
    ("due", "zone", "cause"),
    [
        ("01/02/2030 12:00", "", "several ways"),
        (date(2030, 1, 1), "Amerika/Chicago", "America/Chicago"),
    ],
)
def test_an_unclear_deadline_is_refused(due, zone, cause):
    with pytest.raises(InputError, match=cause):
        late_policy(due, RULES, {}, zone)


@pytest.fixture
def due(book):
    late = late_policy(date(2030, 1, 31), RULES, {})
    book.set_fact("setup", replace(book.setup, late=late))


def test_what_canvas_does_not_tell_holds_the_grade_until_someone_does(book, hand_in, due):
    hand_in("101", lms="Canvas", flagged_late=True)
    hand_in("102", lms="Canvas")
    late, timely = Standings(book).students
    assert (late.final_score, timely.final_score) == (None, 10)
    assert "do not say how late" in late.doubts[0].reason and "--submitted" in late.doubts[0].reason
    Adjuster("", datetime.now(), ["101"]).set_time(book, "Feb 2, 2030 at 9am")
    assert Standings(book).students[0].final_score == 8


@pytest.mark.parametrize(
    ("status", "own_due", "score"),
    [
        ("Submitted for grading - 1 day late", "31 January", 8),
        (
            "Submitted for grading - Extension granted until: Sunday, 3 February 2030, 11:59 PM",
            "31 January",
            10,
        ),
        (
            "Submitted - Extension granted until: Friday, 1 February 2030, 11:59 PM - ",
            "31 January",
            9,
        ),
        ("Submitted for grading", "3 February", 10),
    ],
)
def test_moodles_extensions_and_overrides_count(book, hand_in, roster, due, status, own_due, score):
    header = "Identifier,Full name,Status,Grade,Maximum Grade,Due date,Last modified (submission)"
    row = (
        'Participant {},Sample {},"{}",,10,"{} 2030, 11:59 PM","Saturday, 2 February 2030, 9:05 AM"'
    )
    others = [row.format(n, f"Other{n}", "", "31 January") for n in (12, 13)]
    book.set_fact(
        "roster", roster("\n".join([header, row.format(11, "One", status, own_due), *others]))
    )
    hand_in("11", lms="Moodle", name="Sample One")
    assert Standings(book).students[0].final_score == score


@pytest.mark.parametrize(
    ("time", "other", "score"),
    [
        ("01/02/2030 09:00", "13/01/2030", 9),
        ("01/02/2030 09:00", "01/13/2030", 10),
        ("01/02/2030 09:00", "01/01/2030", None),
        ("47515.375", "", 9),
    ],
)
def test_a_columns_other_dates_tell_its_order(book, hand_in, roster, due, time, other, score):
    book.set_fact("roster", roster(f"id,submitted\ns1,{time}\ns2,{other}"))
    hand_in("s1")
    assert Standings(book).students[0].final_score == score


def test_a_list_of_times_adds_to_canvass_gradebook(book, hand_in, due, tmp_path):
    def give(text):
        (path := tmp_path / "list.csv").write_text(text)
        book.set_fact("roster", roster_after(book.roster, path))
        return [student.final_score for student in Standings(book).students]

    gradebook = "Student,ID,Section,Quiz 1 (2)\nOne,101,A,EX\nTwo,102,A,"
    hand_in("101", lms="Canvas")
    hand_in("102", 4, lms="Canvas", flagged_late=True)
    assert give(gradebook) == [None, None]
    assert give("id,submitted\n102,2030-02-01 09:30") == give(gradebook) == [None, 8.1]
    with pytest.raises(InputError, match="'103'"):
        give("id,submitted\n103,2030-02-01 09:30")
    hand_in("102", lms="Canvas", flagged_late=True, order=2)
    assert give(gradebook) == [None, None]  # that time was the earlier work's
    assert give("id,submitted\n102,2030-02-02 09:30") == [None, 8]


def test_an_override_counts_when_most_have_it(book, hand_in, roster, due):
    header = "Identifier,Full name,Grade,Maximum Grade,Due date,Last modified (submission)"
    row = "Participant 1,Sample One,,10,2030-02-03 23:59,2030-02-02 09:00"
    book.set_fact("roster", roster(f"{header}\n{row}"))
    hand_in("1", lms="Moodle", name="Sample One")
    assert Standings(book).students[0].final_score == 10


def test_an_extension_that_the_deadline_has_overtaken_costs_nothing():
    policy = late_policy(date(2030, 2, 3), RULES, {})
    assert policy.lateness([datetime(2030, 2, 2)], [datetime(2030, 2, 1)]).days == 0


def test_a_short_year_may_come_first():
    assert {reading.year for reading in readings_of("30-01-31 23:30")} == {2030, 2031}
