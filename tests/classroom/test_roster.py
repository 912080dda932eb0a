import openpyxl
import pytest

from lis640.gradebook.linking import link
from lis640.gradebook.receipts import Receipt
from lis640.intake.rosters import read_roster
from lis640_grader.errors import InputError

CLEAN = 'id,name,email\n007,"Sámple, One",one@example.edu\n12,Sample Two,two@example.edu\n'
PEOPLE = [("007", "Sámple, One", ("one@example.edu",)), ("12", "Sample Two", ("two@example.edu",))]


def people(roster):
    return [(person.id, person.name, person.aliases) for person in roster.people]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").replace("\t One", ", One").encode("utf-16"),
        "sep=;\r\n Student ID ;NAME;E-mail\r\n007;Sámple, One;one@example.edu\r\n"
        "12;Sample Two;two@example.edu\r\n;;\r\n",
        "Students\nSection 1, autumn\n\n" + CLEAN + "\nTotal: 2\n",
        "Student #;Last, First;Emails\n007;Sámple, One;one@example.edu\n"
        "12;Sample Two;two@example.edu\n012;Two, Sample;\n",
        CLEAN.replace("email", "email,Registration status").replace(".edu", ".edu,Enrolled"),
        CLEAN.replace("007", '"=""007"""') + "12,Sample Two,two@example.edu\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(roster, content):
    assert people(roster(content)) == PEOPLE


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("007\n\n12\n", ["007", "12"]),
        ("Sample One\nMean Sample\n", ["Sample One", "Mean Sample"]),
        ("Students\n\nNames\nOne, Sample\nTwo, Sample\n", ["One, Sample", "Two, Sample"]),
        ("id,name\n1,Test Student\n", ["1"]),
        ("login,first,last,units,a,b\nstudent1,Sample,One,3,,x\n", ["student1"]),
    ],
)
def test_the_barest_lists_lose_nobody(roster, content, ids):
    assert [person.id for person in roster(content).people] == ids


def test_utf_8_is_never_taken_for_a_windows_code_page(roster):
    name = "疮戒悼错" * 3 + "疮"
    assert people(roster(f"id,name\n101.0,{name}\n")) == [("101", name, ())]


def test_a_workbook_keeps_the_zeros_that_it_shows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    sheet.append(["Last name", "First name", "Student number"])
    sheet.append(["One", "Sample", 7])
    sheet.append(["Two", "Sample", 12.0])
    sheet["C2"].number_format = "000"
    book.save(tmp_path / "roster.xlsx")
    found = people(read_roster(tmp_path / "roster.xlsx"))
    assert found == [("007", "Sample One", ()), ("12", "Sample Two", ())]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("7,Sample One\n", "no header"),
        ("7,Sample One,Student\n8,Sample Two,Student\n", "no header"),
        ("name,id\nOne, Sample,7\n", "row 2, has more cells"),
        (CLEAN.encode("utf-16-le"), "Save it as CSV UTF-8"),
        ("id,name\n", "lists no student"),
        ("id,name\n7,Sample One\n7,Sample Two\n", "rows 2 and 3"),
        ("name\nSample One\nSample One\n", "Add a column of ids"),
        ("id,name\n9.08123E+11,Sample One\n", "rounded"),
        (b"PK\x03\x04 cut short", "cannot be read as an .xlsx"),
    ],
)
def test_an_unusable_list_is_refused_with_its_cause(roster, content, cause):
    with pytest.raises(InputError, match=cause):
        roster(content)


LIST = """id,name,login
0071,"One, Sámple",s1
2,Sample Two,s2@example.edu
3,Sample Twin,s3
4,Sample Twin,s4
"""


@pytest.mark.parametrize(
    ("handin", "linked"),
    [
        (Receipt("71", {}), "0071"),
        (Receipt("S2", {}), "2"),
        (Receipt("hw1_0071", {}), "0071"),
        (Receipt("sample_two_final", {}), "2"),
        (Receipt("hw_2", {}), None),
        (Receipt("900", {}, "Canvas", "onesample"), "0071"),
        (Receipt("2", {}, "Canvas", "onesample"), None),
        (Receipt("3", {}, "Moodle", "Sample Two"), "2"),
        (Receipt("2", {}, "Moodle", "Sample Stranger"), None),
        (Receipt("900", {}, "Moodle", "Sample Twin"), None),
        (Receipt("s4", {}, "Blackboard", "Sample Twin"), "4"),
        (Receipt("x", {}, "Gradescope", aliases=("s2@example.edu",)), "2"),
    ],
)
def test_a_submission_is_linked_only_beyond_doubt(roster, handin, linked):
    found = link([handin], roster(LIST))[handin.id]
    assert (found.person and found.person.id) == linked
    assert bool(found.doubt) == (linked is None)


def test_nobody_gets_two_submissions(roster):
    links = link([Receipt("s1", {}), Receipt("0071", {})], roster(LIST))
    assert [found.person for found in links.values()] == [None, None]
    assert "s1 and 0071" in links["s1"].doubt
