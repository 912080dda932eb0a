import csv
import datetime
import shutil

import openpyxl
import pytest

from lis640.marking.typed import spreadsheet_damage


def table(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def reasons(found, id):
    return " ".join(doubt["reason"] for doubt in found["review"] if doubt["id"] == id)


def mixed(room, id, blank):
    """Right, misconceived, blank, garbled and half right."""
    half = room.right(id)["doubles"].partition(";")[0] + "; 1"
    wrong = room.wrong(id, "product", "adds")
    return {"product": wrong, "quarters": "3/4", "slope": "2*x*(", "animal": blank, "doubles": half}


@pytest.fixture(scope="module")
def sat(copy_of_built):
    """Half of the class sits in notebooks and half on paper. The templates are gone by then."""
    room = copy_of_built()
    (room.folder / "own.py").unlink()
    trap = f"__import__('pathlib').Path({str(room.folder / 'ran')!r}).touch()"
    room.notebook("s1", room.right("s1") | {"essay": "<script>Because</script>"})
    room.notebook("s2", mixed(room, "s2", ""), code=trap)
    room.notebook("s3", room.right("s1") | {"quarters": trap})
    room.notebook("s1", room.right("s1"), "s4.ipynb")
    room.json("grade", "handed")
    rows = {
        "s1": {"mark essay": "3,5"},
        "s5": room.right("s5") | {"mark essay": 4},
        "s6": mixed(room, "s6", "-") | {"mark essay": "-"},
        "s7": {"product": "2", "mark slope": "2", "quarters": datetime.datetime(2027, 3, 4)}
        | {"mark animal": "20"},
        "s8": room.right("s5") | {"version": room.papers["s5"].version},
    }
    room.found = room.json("grade", room.sheet(rows))
    return room


def test_right_answers_earn_full_marks_and_runs_add_up(sat):
    assert [(sat.found[id]["score"], sat.found[id]["pending"]) for id in ("s1", "s5")] == [
        (13.5, []),
        (14, []),
    ]
    assert sat.found["s1"]["max_score"] == 14 and not reasons(sat.found, "s1")


@pytest.mark.parametrize("id", ["s2", "s6"])
def test_each_kind_of_answer_gets_its_mark(sat, id):
    marks = {e["name"]: (e["status"], e["score"], e["mistake"]) for e in sat.found[id]["exercises"]}
    assert marks == {
        "product": ("failed", 0, "adds"),
        "quarters": ("passed", 2, None),
        "slope": ("pending", 0, "unreadable-answer"),
        "animal": ("missing", 0, None),
        "doubles": ("failed", 1, None),
        "essay": ("missing", 0, None),
    }
    assert sat.found[id]["pending"] == ["slope"] and "2*x*(" in reasons(sat.found, id)


def test_another_students_answers_do_not_earn_full_marks(sat):
    assert [sat.found["s3"][name]["score"] for name in ("product", "slope", "doubles")] == [0, 0, 0]


def test_answers_are_never_executed(sat):
    assert not (sat.folder / "ran").exists() and sat.found["s3"]["pending"] == ["quarters"]


def test_a_typed_2_means_what_its_column_says(sat):
    assert (sat.found["s7"]["product"]["score"], sat.found["s7"]["slope"]["score"]) == (0, 2)


def test_dates_bad_marks_and_empty_cells_wait_for_a_person(sat):
    assert sat.found["s7"]["pending"] == ["quarters", "animal", "doubles", "essay"]
    for words in ("into a date", "from 0 to 2", "Nothing has been entered"):
        assert words in reasons(sat.found, "s7")


@pytest.mark.parametrize("id", ["s4", "s8"])
def test_a_paper_under_another_id_has_no_grade(sat, id):
    assert "not built for whoever handed it in" in reasons(sat.found, id)
    grades = {row["id"]: row for row in table(sat.out / "instructor/grades/grades.csv")}
    assert (grades[id]["score"], grades[id]["status"]) == ("", "ungraded")
    assert grades["s2"]["status"] == "provisional"


def test_the_report_has_item_analysis_and_the_written_answers(sat, open_page):
    with open_page(sat.out / "instructor/grades/report.html") as page:
        row = page.locator("tr", has_text="1. product").locator("td").all_inner_texts()
        assert row[1:4] == ["6", "0", "0.33"] and float(row[4]) > 0.8 and row[5] == "adds (2)"
        assert "<script>Because</script>" in page.inner_text("body") and not page.troubles


def test_only_final_grades_reach_the_lms(room):
    students = [f'"Student {n}, Sample",10{n},s{n},A' for n in (1, 2, 3)]
    (room.folder / "canvas.csv").write_text(
        "\n".join(["Student,ID,SIS User ID,Section", *students])
    )
    room.notebook("s1", room.right("s1"), "x_101_7_exam.ipynb")
    room.notebook("s2", room.right("s2") | {"essay": "So."}, "y_102_8_exam.ipynb")
    room.notebook("s1", room.right("s1"), "z_103_9_exam.ipynb")
    shutil.make_archive(room.folder / "submissions", "zip", room.folder / "handed")

    def uploaded():
        rows = table(room.out / "instructor/grades/canvas.csv")[1:]
        return {row["ID"]: row["Sample exam"] for row in rows}

    room.json("grade", "submissions.zip", "--roster", "canvas.csv")
    assert uploaded() == {"101": "10"}
    room.run("adjust", "exam/instructor/grades", "s2", "--question", "essay", "--score", "3")
    room.json("assign", "103", "s1")
    assert uploaded() == {"101": "10", "102": "13", "103": "10"}


def test_sheets_add_up_and_a_corrected_sheet_replaces_itself(room):
    rows = {"s1": room.right("s1") | {"mark product": "0"}, "s2": {"mark essay": "1"}}
    room.json("grade", room.sheet(rows))
    other = openpyxl.load_workbook(
        room.folder / room.sheet({"s1": {"mark essay": "２E0"}}, "b.xlsx")
    )
    footer = ["Total", "", "", "7"]
    with (room.folder / "b.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["Marks"], *other["Answers"].values, footer])
    found = room.json("grade", room.sheet({"s1": room.right("s1")}), "b.csv")
    assert (found["s1"]["score"], found["s1"]["pending"]) == (12, [])
    assert len(found["submissions"]) == 1 and not found["review"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name\ns1,x\n", "not an answer sheet"),
        ("id,Q1 answer: other\ns1,3\n", "another exam's sheet"),
        ("id,Q1 answer\ns1,\n", "no answer and no mark"),
        ("id,Q1 answer\n,3\n", "row 2, has answers but no id"),
        ("id,Q1 answer\ns1,3\nS1,4\n", "rows 2 and 3"),
    ],
)
def test_a_sheet_that_cannot_be_used_says_why(room, text, message):
    (room.folder / "bad.csv").write_text(text)
    assert message in room.run("exam", "grade", "exam", "bad.csv", status=2).stderr


def test_what_a_spreadsheet_made_of_an_answer_is_noticed(built):
    question = built.papers["s1"].questions["quarters"]
    made = ["4-Mar", "Mar-04", "03/04/2027", "3/4/27", "04.03.2027", "46450", "#NAME?", "1.2E+11"]
    assert all(spreadsheet_damage(text, question) for text in made)
    assert not any(
        spreadsheet_damage(text, question) for text in ["3/4", "1/2/3", "0.75", "1e-3", "3-4"]
    )


def test_code_is_run_from_the_stored_keys_and_the_notebook_runs(room_in, tmp_path):
    import nbformat
    from nbclient import NotebookClient

    exam = "title = 'T'\ninclude = 'own.py'\n[[sections]]\npoints = 3\nquestions = 'quarters'\n"
    room = room_in(tmp_path, f"{exam}exercises = 'conv_output_size'")
    room.build()
    code = "def conv_output_size(n, k, s=1, p=0):\n    return (n - k + 2 * p) // s"
    right = room.notebook("version-A", {"quarters": "1/2"}, "right.ipynb", f"{code} + 1")
    room.notebook("version-B", {}, "wrong.ipynb", code)
    found = room.json(
        "grade",
        "handed",
        room.sheet(
            {
                "wrong": {"mark conv_output_size": "-"},
                "paper": {"mark conv_output_size": "2", "version": "C"},
            }
        ),
    )
    assert [found[id]["conv_output_size"]["score"] for id in ("right", "paper")] == [3, 2]
    assert found["wrong"]["conv_output_size"]["mistake"]
    assert found["wrong"]["pending"] == ["quarters"]  # it may be on paper

    shutil.copy(next((room.out / "student").glob("*.whl")), right.parent)
    notebook = nbformat.read(right, 4)
    for cell in notebook.cells:
        cell.source = "".join(cell.source)
    NotebookClient(notebook, resources={"metadata": {"path": right.parent}}).execute()
    shown = str(next(cell.outputs for cell in notebook.cells if "1/2" in cell.source))
    assert "Will be read as: 0.5" in shown and "0.75" not in shown


@pytest.mark.parametrize("name", ["s2.pdf", "answers.ods"])
def test_a_file_that_is_no_notebook_and_no_sheet_is_named_and_nothing_is_filed(room, name):
    room.notebook("s1", room.right("s1"))
    (room.folder / name).write_text("x")
    said = room.run("exam", "grade", "exam", "handed", name, status=2).stderr
    assert f"{name} is no notebook" in said
    assert not (room.out / "instructor/grades").exists()
