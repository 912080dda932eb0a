"""An exam's and a homework's text, from their files to papers, LMS quizzes and feedback pages."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import PIL.Image
import pypdf
import pytest

from lis640.assessment.source import Source
from lis640.storage.stored import decode_stored
from lis640.student.kits import KIT_FILE
from lis640.student.public import Kit

TEXT = "3*32*32, x**2 + y**2, a_i + b_i, $5 or $10, <b>"
LONG_ID = "ann-lee.2030@students.example.edu"
QUESTION = rf"""
from lis640_grader.questions import Question, Wrong, choice, template

@template
def pictured(rng):
    wrong = [Wrong("halves", "![small](net.png)", r"Not $\frac{{1}}{{2}}$ of 2*3*4.")]
    prompt = r"{TEXT} \(x^2\) ![net](net.png) Number " + str(rng.randint(1000, 9999))
    solution = "Worked secret. ![worked](net.png)"
    return Question(prompt=prompt, answer=choice("> 0", wrong=wrong), hint="H", solution=solution)
"""
EXAM = rf"""
title = "Text"
include = "asked/pictured_questions.py"
instructions = 'Look. ![logo](net.png)'
pool = 1
questions = ["pictured", "diagnose_curves"]
exercises = ["relu_forward", "linear_backward"]

[[written]]
name = "essay"
prompt = '{TEXT} \[y^2\] ![net](net.png)'
rubric = ['1 point: rubric secret $\alpha$']

[wording]
relu_forward = 'Our own words on $x$.'
"""
HOMEWORK = re.sub(r"exercises.*|(?s:\[wording.*)|, .diagnose_curves.", "", EXAM)
ESSAY = rf"So $\frac{{a}}{{b}}$ is **it** <script>a</script> {'long' * 60} ${'x+' * 80}1$"


def with_files(room):
    """Two images of one name: 60 pixels wide beside the question, and 700 beside the exam."""
    (room.folder / "asked").mkdir()
    (room.folder / "asked/pictured_questions.py").write_text(QUESTION)
    PIL.Image.new("RGB", (60, 30), "red").save(room.folder / "asked/net.png")
    PIL.Image.new("RGB", (700, 30), "blue").save(room.folder / "net.png")
    return room


def remove_images(room):
    for path in ("net.png", "asked/net.png"):
        (room.folder / path).unlink()


def widths(page):
    return page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)")


@pytest.fixture(scope="module")
def exam(room_in, tmp_path_factory):
    """Its second paper is built, and both are marked, when the images' files are gone."""
    room = with_files(room_in(tmp_path_factory.mktemp("text"), EXAM))
    for ids in ("s1", f"s1\n{LONG_ID}"):
        (room.folder / "roster.csv").write_text(f"id\n{ids}\n")
        room.build("--roster", "roster.csv", "--seed", "1")
        if ids == "s1":
            remove_images(room)
    code = f"def relu_forward(x):\n    return x * 1234.5678  # {'word ' * 40}"
    for id, paper in room.papers.items():
        answers = {"pictured": room.wrong(id, "pictured", "halves"), "essay": ESSAY}
        room.notebook(paper.owner.stem, answers, code=code)
    room.run("exam", "grade", "exam", "handed")
    room.grades = room.out / "instructor/grades"
    return room


def test_the_pdf_and_the_notebook(exam):
    stem = exam.papers[LONG_ID].owner.stem
    pages = pypdf.PdfReader(exam.out / f"student/pdf/{stem}.pdf").pages
    assert " ".join(page.extract_text() for page in pages).count(TEXT) == 2
    assert {i.image.width for page in pages for i in page.images} == {60, 700}
    notebook = (exam.out / f"student/notebooks/{stem}.ipynb").read_text()
    assert notebook.count("](data:image/png") == 5
    assert "$x^2$" in notebook and "$$y^2$$" in notebook


def test_the_lms_files_carry_their_images(exam):
    quiz = ElementTree.parse(exam.out / "instructor/lms/moodle.xml")
    paths = [text.text for text in quiz.iterfind(".//category/text")]
    assert paths[0] == "top/Text/Q01 pictured"  # with no context, Moodle keeps the opened one
    named = [
        (name, part)
        for part in quiz.iterfind(".//*[text]")
        for name in re.findall('src="([^"]*)', part.findtext("text"))
    ]
    assert len(named) == 5
    for name, part in named:
        assert name in [f"@@PLUGINFILE@@/{file.get('name')}" for file in part.findall("file")]
    with zipfile.ZipFile(exam.out / "instructor/lms/canvas-qti.zip") as package:
        texts = "".join(package.read(n).decode() for n in package.namelist() if n.endswith("xml"))
        sources = re.findall('src="([^"]*)', texts)
        assert len(sources) == 5 and 'alt="worked"' not in texts
        for source in sources:
            assert (path := source.removeprefix("%24IMS-CC-FILEBASE%24/")) in package.namelist()
            assert f'href="{path}"' in texts
    assert "3*32*32, x**2 + y**2, a_i + b_i, $5 or $10, &amp;lt;b&amp;gt; \\(x^2\\)" in texts


def test_no_paper_prints_a_lesson_and_a_wording_replaces_the_docstring(exam):
    listings = Source().course.listings
    with zipfile.ZipFile(next(exam.out.glob("student/*.whl"))) as wheel:
        (name,) = (name for name in wheel.namelist() if name.endswith(KIT_FILE))
        kit = decode_stored(wheel.read(name), Kit, "The kit")
    pages = pypdf.PdfReader(exam.out / "student/pdf/s1.pdf").pages
    quiz = ElementTree.parse(exam.out / "instructor/lms/moodle.xml")
    for printed in (
        repr(kit.listings),
        " ".join(page.extract_text() for page in pages),
        (exam.out / "student/notebooks/s1.ipynb").read_text(),
        " ".join(text.text for text in quiz.iterfind(".//questiontext/text")),
    ):
        assert "Our own words" in printed and "Return (dx, dw, db)" in printed
        assert "Return max(0, x)" not in printed
        for name in ("relu_forward", "linear_backward"):
            assert max(re.findall("[a-z ]+", listings[name].lesson), key=len)[:30] not in printed


def test_a_wording_for_a_method_and_for_no_exercise(room_in, tmp_path, copy_numpy_course):
    copy_numpy_course(tmp_path / "own")
    exam = "title = 'T'\ninclude = 'own/course.py'\n"
    exam += "exercises = ['Square.forward', 'Square.backward']\n[wording]\n"
    room = room_in(tmp_path, f"{exam}'Square.forward' = 'Ours'")
    forward, backward = Source(tmp_path / "exam.toml", is_exam=True).outline.exercises
    assert (forward.listing.lesson, backward.listing.lesson) == ("Ours", "")
    for task in (forward, backward):
        ours, _, theirs = task.listing.stub.partition("def backward")
        assert '"""' not in ours and '"""' in theirs
    (tmp_path / "exam.toml").write_text(f"{exam}relu = 'Ours'")
    assert "in `wording`" in room.build(status=2).stderr


def test_a_page_shows_the_students_own_question_and_solutions_once_allowed(exam, open_page):
    path = exam.grades / "feedback/s1.html"
    with open_page(path) as page:
        text = page.inner_text("body")
        assert text.count(TEXT) == 2 and "\\" not in text and "secret" not in text
        assert exam.papers["s1"].questions["pictured"].prompt[-11:] in text
        assert "> 0" in text and f"Your answer: {exam.wrong('s1', 'pictured', 'halves')}" in text
        assert widths(page)[:2] == [60, 60] and len(widths(page)) == 4
        assert page.locator(".lis640-exercise mfrac").count() == 1
        assert page.locator(".response mfrac").bounding_box()["height"] > 15
        assert "<script>a</script>" in text and not page.troubles
    exam.run("report", "exam", "--solutions")
    exam.run("adjust", "exam", "s1", "--task", "essay", "--comment", "Good")
    exam.run("report", "exam")
    for words in ("Answer:", "Worked secret", "rubric secret", "x.clamp", "Good"):
        assert words in path.read_text()
    exam.run("report", "exam", "--no-solutions")
    assert not re.search("secret|Answer:|clamp", path.read_text())


BROKEN_WORDS = """() => [...document.querySelectorAll('.id, .number, .lis640-exercise td')]
    .filter(element => {
        const range = document.createRange();
        range.selectNodeContents(element);
        return new Set([...range.getClientRects()].map(box => Math.round(box.top / 8))).size > 1;
    }).map(element => element.textContent)"""
SCROLLING = """() => [...document.querySelectorAll('pre, .lis640-exercise div, .response, .id')]
    .filter(e => e.scrollWidth > e.clientWidth + 1 && !e.querySelector('table'))
    .map(e => e.outerHTML)"""


def test_pages_fit_a_phone(exam, open_page):
    with open_page(exam.grades / "report.html", viewport={"width": 390, "height": 800}) as page:
        assert page.locator("ol math").count() == 1 and "\\" not in page.text_content("body")
        for path in (exam.grades / "report.html", *exam.grades.glob("feedback/*")):
            page.goto(path.as_uri())
            page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") == 390
            assert (page.evaluate(BROKEN_WORDS), page.evaluate(SCROLLING)) == ([], [])


@pytest.mark.parametrize("command", [("exam", "build"), ("release",)])
@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("exam.toml", r"\[y^2\]", r"$\frac{1}{2$", r"essay: The formula $\frac{1}{2$ cannot"),
        ("exam.toml", "[logo](net", "[logo](no", "instructions: The image no.png is missing"),
        ("asked/pictured_questions.py", '"H"', r'r"$\frac{1}{2$"', r"pictured: The formula $\frac"),
        ("asked/pictured_questions.py", "[net](net", "[net](no", "pictured: The image no.png is"),
    ],
)
def test_a_fault_names_its_task(room_in, tmp_path, command, file, old, new, words):
    room = with_files(room_in(tmp_path, HOMEWORK))
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    assert words in room.run(*command, "exam.toml", "-o", "exam", status=2).stderr
    assert not room.out.exists()


def test_a_release_keeps_its_images(room_in, tmp_path, open_page):
    room = with_files(room_in(tmp_path, HOMEWORK))
    room.run("release", "exam.toml", "-o", "out")
    for path in ("net.png", "asked/net.png"):
        PIL.Image.new("RGB", (90, 30)).save(tmp_path / path)
    room.run("release", "exam.toml", "-o", "out")
    remove_images(room)
    room.run("release", "exam.toml", "-o", "again")
    (tmp_path / "class").mkdir()
    shutil.copy(tmp_path / "again/student/exam.ipynb", tmp_path / "class/s1.ipynb")
    room.run("grade", "class", "--class", "--assignment", "exam.toml", "--out", "graded")
    with open_page(tmp_path / "graded/feedback/s1.html") as page:
        assert widths(page) == [60, 60, 90]


def test_a_missing_image_holds_up_no_mark(room_in, tmp_path):
    remove_images(room := with_files(room_in(tmp_path, HOMEWORK)))
    (tmp_path / "s1.py").write_text('lis640.answer("pictured", "A")')
    done = room.run("grade", "s1.py", "--assignment", "exam.toml", "--json")
    assert json.loads(done.stdout)["submissions"][0]["exercises"]


def test_the_quiz(room_in, tmp_path):
    import nbclient
    import nbformat

    room = with_files(room_in(tmp_path))
    said = room.run("quiz", "--file", "asked/pictured_questions.py", "--solutions").stdout
    assert f"{TEXT} x² [Image: net, in net.png]" in said
    code = "import lis640\nlis640.quiz(files=['asked/pictured_questions.py'], solutions=True)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    nbclient.execute(notebook, cwd=tmp_path)
    shown = "".join(out.data.get("text/markdown", "") for out in notebook.cells[0].outputs)
    assert r"3\*32\*32" in shown and "$x^2$ ![net](data:image/png" in shown


def test_pages_of_code_alone_load_no_typesetting(room_in, tmp_path):
    room = room_in(tmp_path, "title = 'T'\nexercises = ['relu_forward']")
    (tmp_path / "class").mkdir()
    (tmp_path / "class/s1.py").write_text("def relu_forward(x): return x")
    room.run("grade", "class", "--class", "--assignment", "exam.toml", "--out", "graded")
    code = """
import sys
sys.modules.update(dict.fromkeys(["markdown_it", "math_core", "pylatexenc", "typst"]))
from lis640.cli import main
main(["adjust", "graded", "s1", "--comment", "Seen"])"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, capture_output=True)
