"""What LMSs really give, and what they take back."""

import json
import zipfile

import pytest

from lis640.gradebook.linking import link
from lis640.gradebook.receipts import Receipt
from lis640.intake.downloads import open_download
from lis640.publish.grades import publish
from lis640_grader.errors import InputError

F = "def f(): return 1\n"
WORKSHEET = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (submission),Online text,\
Last modified (grade),Feedback comments
Participant 1,Sample One,Submitted,Team B,,2.00,-,=cmd|x,-,- missing part 2
Participant 2,Sample Two,Submitted,Team A,,2.00,-,- see file,-,=> see (b)
Participant 3,Sample Three,Submitted,Team B,,2.00,-,,-,@Sample
"""
CANVAS = """\
Student,ID,Section,Essay (1),{} (2)
    Points Possible,,,5,10
"One, Sample",101,A,,EX
"Two, Sample",102,A,EX,
"Three, Sample",103,A,,
"""


@pytest.fixture
def teams(lis640, pack, right, rows, tmp_path):
    """Team B has the number of a participant in Team A."""
    wrong = right.replace("w - lr", "w + lr")
    files = {
        "Team B_2_assignsubmission_file/hw.py": right,
        "Team A_1_assignsubmission_file/hw.py": wrong,
    }
    pack(tmp_path / "download.zip", files)
    pack(tmp_path, {"sheet.csv": WORKSHEET})

    def run(*args):
        args = (
            ("grade", "download.zip", "--class", "-o", "out", *args[1:])
            if args[0] == "grade"
            else args
        )
        done = lis640(*args, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run.grades = lambda: [row["Grade"] for row in rows(tmp_path / "out/moodle.csv")]
    return run


def test_a_moodle_groups_mark_goes_to_each_of_its_members(teams, tmp_path):
    for _ in range(2):
        found = json.loads(teams("grade", "--roster", "sheet.csv", "--json"))
        assert teams.grades() == ["2", "1.5", "2"] and not found["review"] and not found["missing"]
    assert "Allow updating records" in teams("adjust", "out", "Sample Three", "--add", "-1")
    assert teams.grades() == ["2", "1.5", "1"]
    returned = (tmp_path / "out/moodle.csv").read_text()
    assert all(
        f",{cell}" in returned for cell in ("- missing", "=> see", "@Sample", "- see", "'=cmd")
    )


def test_a_worksheet_that_comes_later_gives_no_grade_to_a_stranger(teams):
    teams("grade")
    teams("adjust", "out", "Team B", "--add", "-0.25")
    assert "Grade the download again" in teams("report", "out", "--roster", "sheet.csv")
    assert teams.grades() == ["", "", ""]
    for more in ([], ["--regrade"]):
        teams("grade", *more)
        assert teams.grades() == ["1.75", "1.5", "1.75"]


@pytest.mark.parametrize(
    ("name", "linked"),
    [
        ("Sample Two", "2"),
        ("Two, Sample", "2"),
        ("Team A-Sample Two", "2"),
        ("Participant", "2"),
        ("Sample One", None),
        ("Team C", None),
    ],
)
def test_a_number_links_nobody_whose_name_disagrees(roster, name, linked):
    found = link([Receipt("2", {}, "Moodle", name)], roster(WORKSHEET))["2"]
    assert (found.person and found.person.id) == linked


def test_a_person_can_say_whose_work_it_is(lis640, pack, right, rows, tmp_path):
    pack(tmp_path, {"all/mine.py": right, "sheet.csv": WORKSHEET})
    said = lis640(
        "grade", "all", "--class", "--roster", "sheet.csv", "-o", "out", cwd=tmp_path
    ).stdout
    assert "--is ROSTER_ID" in said
    for change, grades in (["--is", "Sample Two"], ["", "2", ""]), (["--undo"], ["", "", ""]):
        assert lis640("adjust", "out", "mine", *change, cwd=tmp_path).returncode == 0
        assert [row["Grade"] for row in rows(tmp_path / "out/moodle.csv")] == grades


@pytest.mark.parametrize(
    ("title", "uploaded", "listed"),
    [("Quiz 1", ["102", "103"], []), ("Other", ["103"], ["101", "102"])],
)
def test_an_excused_student_stays_excused(book, hand_in, roster, rows, title, uploaded, listed):
    book.set_fact("roster", roster(CANVAS.format(title)))
    for id in ("101", "102", "103"):
        hand_in(id, 0, 0, lms="Canvas", name="sample")
    assert [doubt.id for doubt in publish(book).review] == listed
    assert [row["ID"] for row in rows(book.folder / "canvas.csv")][1:] == uploaded


@pytest.mark.parametrize(
    ("names", "known", "ids"),
    [
        (["lee_ann12345_question_678_9012_hw.ipynb"], "", ["12345"]),
        (["12345_question_678_9012_hw.py", "12345_question_679_9013_hw.py"], "", ["12345"]),
        (["sample_0712345_question_678_9012_hw.py"], "12345", ["12345"]),
        (["team_101_12345_67890_hw.py", "team_102_LATE_12346_67891_hw.py"], "", ["12345", "12346"]),
        (["team_2031_12345_67890_hw.py", "one_12346_67891_hw.py"], "", ["12345", "12346"]),
        (["team_101_102_67890_hw.py"], "102", ["102"]),
        (["one_12345_67890_9081234567_hw.py"], "", ["12345"]),
        (["one_101_5001_2030_hw.py", "two_102_5002_hw.py"], "", ["101", "102"]),
    ],
)
def test_canvas_names_with_more_numbers_in_them(pack, roster, tmp_path, names, known, ids):
    listed = roster(f"Student,ID,Section\nSample,{known},A") if known else None
    download = open_download(pack(tmp_path / "d.zip", dict.fromkeys(names, F)), roster=listed)
    assert [receipt.id for receipt in download.receipts] == ids
    assert sum(len(receipt.files) for receipt in download.receipts) == len(names)


@pytest.mark.parametrize("folder", ["", "assignment_5_export/"])
@pytest.mark.parametrize("name", ["4711.py", "submission_4711.zip", "my hw.ipynb"])
def test_gradescopes_metadata_keyed_by_file_name(pack, tmp_path, folder, name):
    metadata = f"""{name}:
  :submitters:
  - {{":name": Sample One, ":sid": s1}}
  :created_at: 2030-01-31 23:10:05.12 -08:00"""
    files = {f"{folder}submission_metadata.yml": metadata, folder + name: F}
    (receipt,) = open_download(pack(tmp_path / "d.zip", files)).receipts
    assert (receipt.id, receipt.name) == ("s1", "Sample One")
    assert receipt.submitted.isoformat() == "2030-01-31T23:10:05-08:00"


@pytest.mark.parametrize(
    "content",
    [
        "Vorname,Nachname,E-Mail-Adresse\nSample,One,alee@example.edu",
        "Name,Sähköposti\nSample One,alee@example.edu",
        "OrgDefinedId,Username,End-of-Line Indicator\n#0071,#alee,#",
        "Username,End-of-Line Indicator\n#alee,#",
    ],
)
def test_rosters_of_other_systems_link(roster, content):
    assert link([Receipt("alee")], roster(content))["alee"].person


@pytest.mark.parametrize(("name", "encoding"), [("Sámple Öne", "mac_roman"), ("样本学生", "gbk")])
def test_a_roster_that_is_not_unicode_is_said_to_be(book, roster, name, encoding):
    try:
        book.set_fact("roster", roster(f"id,name\n7,{name}\n".encode(encoding)))
        (said,) = publish(book).remarks
    except InputError as error:
        said = str(error)
    shown = name.encode(encoding).decode("cp1252", "replace")
    assert "not Unicode" in said and shown in said and "CSV UTF-8" in said


def test_a_zip_whose_names_are_not_unicode_is_said_to_be(pack, tmp_path):
    path = pack(tmp_path / "d.zip", {"Sámple.py": F, "XXXX.py": F})
    assert not open_download(path).doubts
    path.write_bytes(path.read_bytes().replace(b"XXXX", "样本".encode("gbk")))
    (said,) = open_download(path).doubts
    assert "not Unicode" in said and zipfile.ZipFile(path).namelist()[1] in said


def test_a_folder_of_two_students_has_no_grade_until_someone_has_looked(
    lis640, pack, right, rows, tmp_path
):
    pack(
        tmp_path,
        {"all/section/ann.py": right, "all/section/bo.py": right + "#", "all/cy.py": right},
    )
    assert "several students" in lis640("grade", "all", "--class", "-o", "out", cwd=tmp_path).stdout
    assert [row["score"] for row in rows(tmp_path / "out/grades.csv")] == ["2", ""]
    lis640("adjust", "out", "section", "--seen", cwd=tmp_path)
    assert [row["score"] for row in rows(tmp_path / "out/grades.csv")] == ["2", "2"]


@pytest.mark.parametrize(
    ("groups", "folder", "members"),
    [
        (["Group 1.1", "Group 11"], "Group 1.1", ["1"]),
        (["Group 1.2", "Group 11"], "Group 1.1", []),
        (["200", "201"], "200", ["1"]),
        (["A", "B"], "B", ["2"]),
        (["", ""], "Sample One", []),
        (["R&D: a_b", "C"], "RD a b", ["1"]),
    ],
)
@pytest.mark.parametrize(
    "header",
    [
        "Identifier,Full name,Group,Grade,Maximum Grade,Online text,Feedback comments",
        "ID,Vollständiger Name,Gruppe,Bewertung,Bestwertung,Texteingabe online,Feedback",
    ],
)
def test_a_group_is_found_in_its_own_column_as_spelt(roster, header, groups, folder, members):
    rows = "Participant 1,Sample One,{},,2.00,,B\nParticipant 2,Sample Two,{},,2.00,Sample One,"
    listed = roster(f"{header}\n{rows.format(*groups)}")
    assert [person.id for person in listed.members_of(folder)] == members


def test_who_has_left_a_group_is_held(teams, pack, tmp_path):
    teams("grade", "--roster", "sheet.csv")
    pack(tmp_path, {"sheet.csv": WORKSHEET.replace("Three,Submitted,Team B", "Three,,Team C")})
    assert "no longer has them" in teams("report", "out", "--roster", "sheet.csv")
    assert teams.grades() == ["2", "1.5", ""]


@pytest.mark.parametrize(
    ("name", "people", "linked"),
    [
        ("team_101_102_5001_hw.py", "One,101,A\nTwo,102,A", None),
        ("one_101_102_5001_hw.py", "One,101,A\nTwo,102,A", "101"),
        ("team_2030_48214_9300418_hw.py", "One,48214,A", "48214"),
        ("one12345_question_678_9012_hw.py", "Two,2345,A", None),
    ],
)
def test_a_canvas_name_with_two_readings_is_not_guessed(
    pack, roster, tmp_path, name, people, linked
):
    listed, path = roster(f"Student,ID,Section\n{people}"), pack(tmp_path / "d.zip", {name: F})
    for known in (listed, None):
        (found,) = link(open_download(path, roster=known).receipts, listed).values()
        assert (found.person and found.person.id) == linked


def test_without_the_gradebook_such_a_name_is_held(book, hand_in):
    hand_in("2030", lms="Canvas", name="team", other_ids=("48214",))
    assert [doubt.holds for doubt in publish(book).review] == [True]


def test_blackboards_logins_and_repeated_attempts(pack, roster, tmp_path):
    attempts = [("a_one", "01-30"), ("a_one", "02-02"), ("a_two", "02-02")]
    files = {f"HW 1_{who}_attempt_2030-{day}-10-00-00_hw.py": F for who, day in attempts}
    listed = roster("Username\na_one\na_two\none")
    found = open_download(pack(tmp_path / "d.zip", files), roster=listed).receipts
    assert [(r.id, r.submitted.day) for r in found] == [("a_one", 30), ("a_two", 2)]


def test_gradescopes_files_with_one_stem_are_two_students(pack, tmp_path):
    entry = '{}:\n  :submitters:\n  - {{":sid": {}}}\n'
    metadata = entry.format("hw.py", "s1") + entry.format("hw.ipynb", "s2")
    files = {"submission_metadata.yml": metadata, "hw.py": F, "hw.ipynb": "{}"}
    found = open_download(pack(tmp_path / "d.zip", files)).receipts
    assert [(r.id, *r.files) for r in found] == [("s1", "hw.py"), ("s2", "hw.ipynb")]


def test_a_year_in_a_files_name_does_not_overrule_the_students_name(roster):
    listed = roster("id,name\n2030,Sample One\n71,Sample Two")
    assert not link([Receipt("Sample Two 2030")], listed)["Sample Two 2030"].person
