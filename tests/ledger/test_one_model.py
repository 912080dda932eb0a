"""Whatever homework has, an exam has too, and the other way round."""

import base64
import io
import json
import sqlite3
import zipfile
from contextlib import closing

import pytest
from PIL import Image

from lis640.assessment.model import RubricItem

WRITTEN = """
[[written]]
name = "why"
points = 4
prompt = "Plot swish, and say why it is smooth."
rubric = ["3 points: the plot", { points = 1, text = "a reason" }, "Be kind."]
"""
SECTIONS = """
title = "In sections"
instructions = "Work alone."

[[sections]]
title = "Code"
instructions = "Use no loop."
points = 3
exercises = ["relu_forward"]

[[sections]]
title = "Sums"
topics = ["conv", "pooling"]
draw = 2

[[sections.written]]
prompt = "Why?"
"""


def png(colour):
    file = io.BytesIO()
    Image.new("RGB", (40, 30), colour).save(file, "png")
    return file.getvalue()


def plot(colour):
    data = {"image/png": base64.b64encode(png(colour)).decode(), "text/plain": "<Figure>"}
    return {"cell_type": "code", "source": "plt.plot(x)", "outputs": [{"data": data}]}


def text(markdown):
    return {"cell_type": "markdown", "source": markdown}


@pytest.fixture(scope="module")
def released(prepared, tmp_path_factory):
    course = prepared.copy(tmp_path_factory.mktemp("written") / "course")
    course.write("hw1.toml", course.read("hw1.toml") + WRITTEN)
    course.run("release", "hw1.toml", "-o", "out")
    solved = "out/instructor/hw1-solved.ipynb"
    below = {
        "why": [text("It has <script>no</script> kink."), plot("red")],
        "swish_value": [plot("blue")],
    }
    course.write("late/s01.ipynb", course.filled_in(solved, {"why": "Typed."}, below))
    course.write("late/s02.ipynb", course.read(solved))
    course.write("late/s04/hw1.ipynb", course.read(solved))
    course.write("late/s04/report.pdf", "%PDF a sample report")
    course.found = course.grade(path="late")
    return course


@pytest.fixture
def written(released, tmp_path):
    return released.copy(tmp_path / "course")


def test_a_written_task_is_handed_out_without_its_rubric(released):
    notebook = released.read("out/student/hw1.ipynb")
    assert "say why it is smooth" in notebook and "Question 2 (4 points)" in notebook
    (wheel,) = (released.folder / "out/student").glob("*.whl")
    kit = zipfile.Path(wheel, "lis640_kit_hw1/public.lis640").read_bytes()
    assert "Be kind" not in notebook and b"Be kind" not in kit
    assert "3 points: the plot" in released.read("out/instructor/hw1-solved.ipynb")


def test_it_is_read_back_with_its_own_plots_and_waits(released, open_page):
    why = released.found["s01"]["why"]
    assert why["status"] == "pending" and why["response"]["attachments"] == ["figure-1.png"]
    assert why["response"]["text"].startswith("Typed.\n\nIt has <script>")
    with open_page(released.folder / "graded/feedback/s01.html") as page:
        assert page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)") == [40]
        assert page.get_attribute("img", "src").endswith(base64.b64encode(png("red")).decode())
        assert "<script>no</script> kink" in page.inner_text("body") and not page.troubles


def test_only_an_answer_that_is_surely_blank_needs_no_marker(released):
    statuses = {id: released.found[id]["why"]["status"] for id in ("s02", "s03", "s04")}
    assert statuses == {"s02": "missing", "s03": "pending", "s04": "pending"}
    assert released.uploaded() == {"s02": 6}


def test_the_gradebook_keeps_text_cells_images_and_files(released):
    with closing(sqlite3.connect(released.folder / "graded/gradebook.sqlite")) as database:
        kept = {content for (content,) in database.execute("SELECT content FROM contents")}
    handed = [
        (released.folder / "late" / name).read_bytes() for name in ("s01.ipynb", "s04/report.pdf")
    ]
    assert {png("red"), *handed} <= kept


def test_an_answer_typed_into_the_prompt_is_found(written):
    notebook = json.loads(written.read("late/s02.ipynb"))
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"]).replace("is smooth.", "is smooth. Because.")
    written.write("late/s02.ipynb", json.dumps(notebook))
    assert "Because." in written.grade(path="late")["s02"]["why"]["response"]["text"]


@pytest.mark.parametrize("place", ["the end", "a comment", "essay.pages", "a later download"])
def test_an_answer_in_the_wrong_place_is_no_blank(written, place):
    notebook = json.loads(written.read("late/s02.ipynb"))
    notebook["cells"] += [text("Because.")] if place == "the end" else []
    for cell in notebook["cells"] if place == "a comment" else ():
        cell["source"] = "".join(cell["source"]).replace(
            'lis640.answer("why', '# So.\nlis640.answer("why'
        )
    written.write("more/s05/hw1.ipynb", json.dumps(notebook))
    if place == "a later download":
        written.grade(path="more")
        (written.folder / "more/s05/hw1.ipynb").rename(written.folder / "more/s05/essay.pdf")
    elif place == "essay.pages":
        written.write("more/s05/essay.pages", "Because.")
    written.write("more/s06.py", "")
    assert written.grade(path="more")["s05"]["why"]["status"] == "pending"


def test_a_resubmission_without_the_essay_does_not_blank_it(written):
    (written.folder / "late/s04/report.pdf").unlink()
    found = written.grade(path="late")["s04"]
    assert found["why"]["status"] == "pending" and "It lacks report.pdf" in found["review"][0]


def test_its_rubric_gives_the_mark_and_a_changed_answer_needs_another_look(written):
    why = written.adjust("s01 --task why --rubric 1 --by Ann")["s01"]["why"]
    assert (why["status"], why["score"], why["marked_by"]) == ("marked", 3, "Ann")
    assert written.uploaded()["s01"] == 9
    page = written.read("graded/feedback/s01.html")
    assert "3 points: the plot" in page and "a reason" not in page
    refused = written.run("adjust", "graded", "s01", "--task", 2, "--rubric", 3, status=2)
    assert "2. 1 point: a reason" in refused
    written.edit("late/s01.ipynb", "import math", "import math, os")
    assert not written.grade(path="late")["s01"]["review"]
    written.edit("late/s01.ipynb", "kink", "corner")
    assert "has been replaced" in written.grade(path="late")["s01"]["review"][0]
    assert "s01" not in written.uploaded()


def test_one_submission_by_itself_says_what_is_still_to_be_marked(released):
    said = released.run("grade", "late/s01.ipynb", "--assignment", "hw1.toml")
    assert "Score: 6 / 10" in said and "Still to be marked by hand: 4 points" in said


@pytest.mark.parametrize(
    ("line", "item"),
    [
        ("2 points: fewer parameters", ("fewer parameters", 2)),
        ("0,5 pts - units", ("units", 0.5)),
        ("(1 mark) a plot", ("a plot", 1)),
        ("−1 point: no axis labels", ("no axis labels", -1)),
        ("2 points lie on the line", ("2 points lie on the line", None)),
    ],
)
def test_a_rubrics_line_gives_its_points(line, item):
    assert RubricItem.from_line(line) == RubricItem(*item)


def test_homework_in_sections(course):
    course.write("hw2.toml", SECTIONS)
    course.run("release", "hw2.toml", "-o", "out")
    cells = json.loads(course.read("out/student/hw2.ipynb"))["cells"]
    shown = "".join("".join(cell["source"]) for cell in cells)
    places = [
        shown.index(part) for part in ("Work alone.", "## Code", "no loop", "## Sums", "Why?")
    ]
    assert places == sorted(places)
    found = course.json(
        "grade", "out/instructor/hw2-solved.ipynb", "--assignment", "hw2.toml", "-o", "two"
    )
    marks = [(e["status"], e["max_score"]) for e in found["hw2-solved"]["exercises"]]
    assert marks == [("passed", 3), ("passed", 1), ("passed", 1), ("missing", 1)]


def test_rulings_on_homework_last_through_regrading(course):
    course.write(
        "submissions/s01.py",
        course.read("submissions/s01.py") + 'lis640.answer("swish_value", "77")',
    )
    course.grade()
    course.run("regrade", "graded", "swish", "--drop", "--reason", "Not taught")
    course.run("exam", "regrade", "graded", "sigmoid_backward", "--full-marks")
    course.run("regrade", "graded", "1", "--accept", "77")
    course.run("regrade", "graded", "adam_step", "--points", "4")
    for found in (course.json("report", "graded"), course.grade("--regrade")):
        assert (found["s01"]["score"], found["s01"]["max_score"]) == (7, 7)
        assert found["s03"]["sigmoid_backward"]["score"] == 1
    report = course.read("graded/report.html")
    assert "Not taught" in report and "<td>adam_step</td><td>3</td><td>1</td>" in report
    assert course.json("regrade", "graded", "swish", "--undo")["s01"]["max_score"] == 8
    course.edit("hw1.toml", "adam_step = 2", "adam_step = 3")
    assert course.grade()["s01"]["adam_step"]["max_score"] == 3


def test_an_accepted_mistake_in_code_forgives_no_other_bug(course):
    course.write("submissions/s04.py", course.read("submissions/s02.py"))
    course.edit("submissions/s04.py", ", m, v\n", ", m, -v\n")
    course.grade()
    found = course.json("regrade", "graded", "adam_step", "--accept", "no-bias-correction")
    assert found["s01"]["adam_step"]["score"] == found["s02"]["adam_step"]["score"] == 2
    assert found["s04"]["adam_step"]["score"] < 2
    refused = course.run("regrade", "graded", "adam_step", "--accept", "typo", status=2)
    assert "no-bias-correction" in refused


def test_an_exam_has_a_late_policy_and_takes_a_later_extension(course):
    rules = "due = 2030-01-31T12:00:00\nlate.percent_per_day = 50\n"
    course.write("midterm.toml", rules + course.read("midterm.toml"))
    paper = course.read("exam/student/notebooks/s01.ipynb")
    paper = paper.replace("raise NotImplementedError", "return grad_out * (x > 0)")
    course.write("sat/Midterm_s01_attempt_2030-01-31-13-00-00_s01.ipynb", paper)
    found = course.json("exam", "grade", "exam", "sat")
    assert (found["s01"]["score"], found["s01"]["days_late"]) == (1, 1)
    assert not [r for r in course.sheet("a.csv", "s02,1")["s02"]["review"] if "late" in r]
    course.write("midterm.toml", "extensions.s01 = 1\n" + course.read("midterm.toml"))
    assert course.json("exam", "grade", "exam")["s01"]["score"] == 2


def test_an_exams_code_runs_on_a_cluster(course, tmp_path):
    distributed = pytest.importorskip("distributed")
    paper = course.read("exam/student/notebooks/s01.ipynb")
    course.write(
        "sat/s01.ipynb", paper.replace("raise NotImplementedError", "return grad_out * (x > 0)")
    )
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=1, local_directory=tmp_path, **options) as cluster:
        found = course.json("exam", "grade", "exam", "sat", "--cluster", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks == 1
    assert found["s01"]["relu_backward"]["score"] == 2
