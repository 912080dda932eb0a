import json

import pytest
from msgspec.structs import replace

from lis640.assessment.model import load_exam
from lis640.publish.analysis import Sample, harder_variants


def moved(found):
    return {move["id"]: (move["before"], move["after"]) for move in found["moved"]}


@pytest.fixture
def graded(room):
    """s1 is all right. s2 and s3 share two mistakes, and pick the same option by other letters."""
    rows = {id: room.right(id) | {"mark essay": "2"} for id in ("s1", "s2", "s3")}
    for id in ("s2", "s3"):
        rows[id]["product"] = room.wrong(id, "product", "adds")
        rows[id]["animal"] = room.wrong(id, "animal", "picks-oak")
    assert rows["s2"]["animal"] != rows["s3"]["animal"]
    room.json("grade", room.sheet(rows))
    return room


def test_accepted_answers_follow_each_paper_and_survive_a_rerun(graded):
    letter, total = graded.wrong("s2", "animal", "picks-oak"), graded.wrong("s2", "product", "adds")
    refused = graded.run("exam", "regrade", "exam", "animal", "--accept", letter, status=2)
    assert "--version" in refused.stderr and "picks-oak" in refused.stderr
    found = graded.json("regrade", "animal", "--accept", letter, "--version", "s2")
    assert moved(found) == {"s2": (8, 10), "s3": (8, 10)}
    found = graded.json("regrade", "Q1", "--accept", total, "--version", "s2")
    assert moved(found) == {"s2": (10, 12)}
    found = graded.json("regrade", "1", "--accept", "adds", "--reason", "Misprinted sign")
    assert moved(found) == {"s3": (10, 12)}
    again = graded.json("grade", "filled.xlsx")
    assert not again["moved"] and again["s3"]["score"] == 12
    assert "Misprinted sign" in (graded.out / "instructor/grades/report.html").read_text()


def test_dropping_and_undoing(graded):
    found = graded.json("regrade", "product", "--drop")
    assert moved(found) == {"s1": (12, 10)} and found["s2"]["max_score"] == 12
    graded.json("regrade", "product", "--undo")
    found = graded.json("regrade", "product", "--full-marks")
    assert moved(found) == {"s2": (8, 10), "s3": (8, 10)} and found["s2"]["max_score"] == 14


def test_new_points_scale_the_marks_that_were_given_by_hand(graded):
    graded.run("adjust", "exam/instructor/grades", "s1", "--question", "essay", "--score", "3")
    found = graded.json("regrade", "essay", "--points", "8")
    assert [found[id]["essay"]["score"] for id in ("s1", "s2")] == [6, 4]
    assert found["s1"]["max_score"] == 18 and not found["review"]
    assert not graded.json("regrade", "essay", "--points", "8")["moved"]


@pytest.mark.parametrize(("right_on_hard", "flagged"), [(2, True), (14, False)])
def test_a_variant_is_flagged_only_when_it_was_markedly_harder(built, right_on_hard, flagged):
    exam, papers, samples = load_exam(built.out), [], []
    for at in range(60):
        hard = at < 20
        question = replace(exam.papers[0].questions["product"], prompt=f"{hard} variant {at}")
        papers.append(replace(exam.papers[0], stamp=str(at), questions={"product": question}))
        samples.append(Sample(at < right_on_hard if hard else at % 5 > 0, 0, False, None, str(at)))
    harder = [row[2:5] for row in harder_variants(replace(exam, papers=papers), "product", samples)]
    assert harder == [("20", "0.10", "0.80")] * flagged


def test_an_answer_outside_its_quotes_waits_for_a_mark_which_the_analysis_then_counts(room):
    path, right = room.notebook("s1", {"quarters": "0.75"}), room.right("s1")
    notebook = json.loads(path.read_text())
    for cell in notebook["cells"]:
        text = "".join(cell["source"])
        if text.startswith('lis640.answer("product"'):
            cell["source"] = f"{text}\n{right['product']}"
        if text.startswith('lis640.answer("slope"'):
            cell["source"] = right["slope"]
        if text.startswith('lis640.answer("essay"'):
            cell["cell_type"] = "markdown"
    path.write_text(json.dumps(notebook))
    assert room.json("grade", "handed")["s1"]["pending"] == ["product", "slope", "essay"]
    grades = room.out / "instructor/grades"
    for folder, number, score, row in (
        (room.out, "1", "1", "product"),
        (grades, "q3", "2", "slope"),
    ):
        room.run("adjust", folder, "s1", "--question", number, "--score", score)
        analysis = f"{row}</td><td>1</td><td>0</td><td>{int(score) / 2:.2f}<"
        assert analysis in (grades / "report.html").read_text()
    page = (grades / "feedback/s1.html").read_text()
    assert "Question 3" in page and ">marked<" in page and "changed this" not in page
