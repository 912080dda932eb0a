import openpyxl

from lis640.publish.grades import Move, publish

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (1),Quiz 1 (2),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,100.00,(read only)
"One, Sámple",101,102,s1,A,4,,80
"Two, Sample",102,0071,s2,A,3,55,60
"Three, Sample",103,0072,s3,A,3,55,60
"Student, Test",199,,abc,A,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 11,Sample One,one@example.edu,Submitted,,20.00,Yes,"Friday, 1 February 2030, 9:05 AM",-,
Participant 12,Sample Two,two@example.edu,No submission,,20.00,Yes,-,-,
"""
GERMAN = """\
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;\
Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)
Teilnehmer/in11;Sample One;Zur Bewertung abgegeben;;10,00;Ja;Freitag, 1. Februar 2030, 09:05;-
Teilnehmer/in12;Sample Two;Keine Abgabe;;10,00;Ja;-;-
"""


def test_canvas_gets_one_column_on_its_own_scale_for_graded_students(book, hand_in, roster):
    book.set_fact("roster", roster(CANVAS))
    hand_in("102", 2.5, lms="Canvas", name="twosample")
    hand_in("103", problem="Unreadable.", lms="Canvas", name="threesample")
    published = publish(book)
    assert (book.folder / "canvas.csv").read_text("utf-8-sig").splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (2)",
        "Points Possible,,,,,100.00",
        '"Two, Sample",102,0071,s2,A,75',
    ]
    assert "scaled from 10" in published.files["canvas.csv"]
    assert [s.name for s in published.standings.students if s.status == "missing"] == [
        "One, Sámple"
    ]


def test_a_moodle_worksheet_changes_only_in_its_grades(book, hand_in, roster):
    book.set_fact("roster", roster(MOODLE))
    hand_in("11", 2.25, lms="Moodle", name="Sample One")
    assert (
        publish(book).standings.students[0].person.submitted == "Friday, 1 February 2030, 9:05 AM"
    )
    filled = MOODLE.replace("Submitted,,", "Submitted,14.5,")
    assert (book.folder / "moodle.csv").read_text("utf-8-sig") == filled


def test_a_translated_worksheet_is_filled_in_too(book, hand_in, roster, rows):
    book.set_fact("roster", roster(GERMAN))
    hand_in("11", 2.5, lms="Moodle", name="Sample One")
    assert [s.name for s in publish(book).standings.students] == ["Sample One", "Sample Two"]
    assert [row["Bewertung"] for row in rows(book.folder / "moodle.csv")] == ["7,5", ""]


def test_text_stays_text_in_spreadsheets(book, hand_in, rows):
    hand_in("007", name="=1+1")
    hand_in("@x", name="Sámple 学生", problem="-2+3")
    publish(book)
    assert (book.folder / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    found = [
        (r["id"], r["name"], r["score"], r["problem"]) for r in rows(book.folder / "grades.csv")
    ]
    assert found == [("007", "'=1+1", "10", ""), ("'@x", "Sámple 学生", "", "'-2+3")]
    cells = openpyxl.load_workbook(book.folder / "grades.xlsx").active[2][:4]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("007", "s"),
        ("=1+1", "s"),
        ("graded", "s"),
        (10, "n"),
    ]


def test_each_student_has_a_page_of_their_own_on_any_system(book, hand_in):
    ids = [
        "a",
        "A",
        "é",
        "e\u0301",
        "学生",
        "../a",
        "a/b",
        "a_b",
        "CON",
        "学" * 300,
        "学" * 301,
        "?",
    ]
    for id in ids:
        hand_in(id)
    publish(book)
    pages = list((book.folder / "feedback").iterdir())
    assert len({page.name.casefold() for page in pages}) == len(ids)
    assert not {"con.html", ".._a.html"} & {page.name.casefold() for page in pages}


def test_an_edited_file_is_kept_and_an_untouched_one_is_not(book, hand_in):
    hand_in("s1")
    publish(book)
    (book.folder / "grades.csv").write_text("my own marks")
    hand_in("s1", 2)
    published = publish(book)
    assert [path.read_text() for path in (book.folder / "edited").iterdir()] == ["my own marks"]
    assert "grades.1.csv" in published.remarks[0]
    assert published.moved == [Move("s1", "", 10, 7, ("a",))]
    assert not publish(book).moved
