import json

import openpyxl
import pytest
from pypdf import PdfReader

from lis640.assessment.model import load_exam
from lis640.assessment.source import Source
from lis640.course.questions import all_templates
from lis640.render.typst_markup import content
from lis640_grader.errors import InputError


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_students_get_the_same_templates_with_their_own_numbers_and_order(built):
    papers = built.papers.values()
    assert {tuple(p.questions) for p in papers} == {
        ("product", "quarters", "slope", "animal", "doubles")
    }
    assert len({p.questions["product"].prompt for p in papers}) == 8
    assert len({p.questions["animal"].answer.form.options for p in papers}) > 3
    assert len({p.version for p in papers}) == 8


def test_build_lists_the_questions_that_do_not_vary(built):
    assert built.said.partition("do not vary")[2].split()[-4:] == ["2.", "quarters", "4.", "animal"]


def test_nothing_for_students_holds_an_answer_or_a_seed(built):
    paper = built.papers["s1"]
    notebook = (built.out / "student/notebooks/s1.ipynb").read_text()
    printed = " ".join(pages(built.out / "student/pdf/s1.pdf"))
    seeds = ["123456789123", *(str(question.seed) for question in paper.questions.values())]
    for secret in ["secret", "Multiply", "0.75", built.right("s1")["product"], *seeds]:
        assert secret not in notebook and secret not in printed
    assert {path.suffix for path in files(built.out / "student")} == {".ipynb", ".pdf", ".whl"}
    assert (built.out / "instructor").stat().st_mode & 0o077 == 0


def test_the_key_has_answers_worked_solutions_and_the_rubric(built):
    key = " ".join(pages(built.out / "instructor/keys/s1.pdf"))
    for part in (
        built.right("s1")["product"],
        "Worked secret",
        "rubric secret",
        "not for students",
    ):
        assert part in key


def test_the_answer_sheet_has_text_cells_and_a_row_for_each_paper(built):
    sheet = openpyxl.load_workbook(built.out / "instructor/answers.xlsx")["Answers"]
    assert [cell.value for cell in sheet[2][:3]] == [
        "s1",
        "Sample Student 1",
        built.papers["s1"].version,
    ]
    assert sheet.max_row == 9
    assert {column.number_format for column in sheet.column_dimensions.values()} == {"@"}


def test_a_longer_roster_adds_papers_and_keeps_the_rest_as_built(room):
    before, stored = files(room.out), room.papers
    own = room.folder / "own.py"
    own.write_text(own.read_text().replace("What is", "Work out"))
    odd = '#panic() $x$ "Жанна" <b>*'
    roster = (room.folder / "roster.csv").read_text().replace("s1,", f"../a/b,{odd}\ns1,")
    (room.folder / "roster.csv").write_text(roster)
    (room.out / "student/pdf/s2.pdf").unlink()
    assert "1 new paper, and 8 kept" in room.build("--roster", "roster.csv").stdout
    after = files(room.out)
    changed = {path.name for path in before if before[path] != after[path]}
    assert changed == {"exam.json", ".lis640-release.json"}
    assert {id: room.papers[id] for id in stored} == stored
    assert room.papers["../a/b"].questions["product"].prompt.startswith("Work out")
    assert odd in pages(room.out / "student/pdf/_a_b.pdf")[0]
    assert openpyxl.load_workbook(room.out / "instructor/answers-2.xlsx")["Answers"].max_row == 2


def test_a_paper_does_not_depend_on_who_else_is_on_the_roster(built, room_in, tmp_path):
    room = room_in(tmp_path)
    (tmp_path / "roster.csv").write_text("id,name\nnew,Sample Newcomer\ns5,Sample Student 5\n")
    room.build("--roster", "roster.csv", "--seed", "123456789123")
    assert room.papers["s5"] == built.papers["s5"]


def test_a_changed_exam_file_replaces_only_a_draft_and_only_when_told(room):
    exam, before = room.folder / "exam.toml", files(room.out)
    exam.write_text(exam.read_text().replace('"slope", ', ""))
    assert "--replace" in room.build(status=2).stderr
    assert files(room.out) == before
    room.build("--replace")
    assert (room.folder / "exam.seed").exists()
    assert {p.name for p in files(room.out / "student/pdf")} == {f"version-{v}.pdf" for v in "ABC"}
    rows = {
        "0042": {"version": "b", **room.right("B"), "mark essay": "4"},
        "0043": {"version": "Z", **room.right("B")},
        "0044": room.right("B"),
    }
    room.notebook("version-C", room.right("C"), "0045.ipynb")
    found = room.json("grade", room.sheet(rows), "handed")
    assert [found[id]["score"] for id in ("0042", "0045")] == [12, 8]
    assert [found[id]["status"] for id in ("0043", "0044")] == ["ungraded"] * 2
    assert "holds grades" in room.build("--replace", status=2).stderr


def test_a_newer_stored_exam_is_refused(tmp_path):
    (tmp_path / "instructor").mkdir()
    (tmp_path / "instructor/exam.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="newer lis640"):
        load_exam(tmp_path)


def test_bad_latex_names_its_question_and_writes_nothing(room_in, tmp_path):
    written = "[[sections.written]]\nname = 'odd'\nprompt = '$\\nosuch{x}$'\nrubric = 'r'"
    room = room_in(tmp_path, f"title = 'T'\n[[sections]]\n{written}")
    assert r"In the task odd: The formula $\nosuch{x}$ cannot be" in room.build(status=2).stderr
    assert not room.out.exists()


def test_every_template_is_printed_with_the_version_on_every_page(everything):
    count = len(all_templates())
    for path in ("student/pdf/version-A.pdf", "instructor/keys/version-A.pdf"):
        printed = pages(everything.out / path)
        assert all("Version A" in page for page in printed)
        text = " ".join(printed)
        assert text.count("Question ") == count
        assert not {"\\", "$"} & set(text)
    asked = " ".join(pages(everything.out / "student/pdf/version-A.pdf"))
    assert "Give a vector, to 2 decimal places." in asked and "Fill in the blanks. Put x" in asked


def test_a_broken_formula_is_quoted_as_written():
    with pytest.raises(InputError) as raised:
        content(r"So $1{,}200 + \frac{35}{7$.")
    assert r"The formula $1{,}200 + \frac{35}{7$ cannot be typeset" in str(raised.value)


@pytest.mark.parametrize(
    ("markdown", "typst"),
    [
        (r"$\frac12 + y^{23} + e^{-2}$", "[$frac(1, 2) + y^23 + e^(-2)$]"),
        ("$-1{,}200 + 1$", '[$-"1,200" + 1$]'),
        (r"$\frac{1{,}200.5}{2}$", '[$frac("1,200.5", 2)$]'),
        (r"$\text{1{,}200 steps}$", '[$"1,200 steps"$]'),
        ('#x costs $5 or $10, "so" <b>', '[#"#x costs $5 or $10, \\"so\\" <b>"]'),
        ("3. a\n4. b", '[#enum(start: 3, [#"a"], [#"b"])]'),
    ],
)
def test_markup(markdown, typst):
    assert content(markdown) == typst


def outline_of(tmp_path, text, seed=1):
    (tmp_path / "exam.toml").write_text(f"title = 'T'\n[[sections]]\n{text}")
    return Source(tmp_path / "exam.toml", is_exam=True, seed=seed).outline


def test_the_smallest_exam_needs_no_section(tmp_path):
    text = 'title = "T"\ninstructions = "$a$\\nequals $b$"\nquestions = ["knn_vote"]'
    (tmp_path / "exam.toml").write_text(text)
    assert Source(tmp_path / "exam.toml", is_exam=True, seed=1).outline.questions == ["knn_vote"]


def test_a_draw_spreads_over_its_topics_and_repeats_no_named_question(tmp_path):
    text = "topics = ['knn', 'pooling']\ndraw = 4\n[[sections]]\nquestions = ['knn_vote']"
    templates, draws = all_templates(), [outline_of(tmp_path, text, seed) for seed in range(3)]
    for outline in draws:
        topics = sorted(templates[name].topic for name in outline.questions[:4])
        assert topics == ["knn", "knn", "pooling", "pooling"]
        assert outline.questions.count("knn_vote") == 1
    assert len({tuple(outline.questions) for outline in draws}) > 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("questions = ['knn_vot']", "section 1: .*Did you mean 'knn_vote'"),
        ("question = ['knn_vote']", "Did you mean 'questions'"),
        ("points = 2", "It is empty"),
        ("draw = 2", "needs topics"),
        ("topics = 'knn'\ndraw = 99", "draws 99"),
        ("questions = 'knn'\npoints = 0", "points"),
        ("questions = 'knn'\n[points]\nknn_vot = 2", "in `points`.*knn_vote"),
        ("questions = 'knn'\n[[sections]]\nquestions = 'knn_vote'", "knn_vote twice"),
        ("[[sections.written]]\nname = 'a b'\nprompt = 'p'\nrubric = 'r'", "cannot be a name"),
        ("questions = 'knn'\nversions = 2", "`versions` is in the wrong place"),
        ("[sections.written]\nprompt = 'p'", r"double brackets: \[\[sections.written]]"),
        (r'instructions = "$\sigma$"' "\nquestions = 'knn'", "'single' quotes"),
        (r'instructions = "$2 \times 3$"' "\nquestions = 'knn'", r"\\times .*'single' quotes"),
        (r'instructions = "$\nabla$"' "\nquestions = 'knn'", r"\\nabla .*'single' quotes"),
    ],
)
def test_a_fault_in_the_exam_file_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        outline_of(tmp_path, text)


def test_the_sample_exams_ask_every_starred_question(repo):
    exams = [Source(repo / f"examples/exams/{name}.toml", True, 1) for name in ("midterm", "final")]
    named = {name for e in exams for section in e.settings.sections for name in section.questions}
    assert {name for name, template in all_templates().items() if template.star} <= named
    assert all(exam.outline.points >= 50 for exam in exams)
