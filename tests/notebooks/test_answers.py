"""Questions in an assignment, from the answer cell to the mark."""

import json
import tarfile

import nbformat
import pytest

from lis640.assessment.source import Source
from lis640.course.questions import all_templates
from lis640.publish.notebooks import question_cells
from lis640.publish.self_study import write_notebook
from lis640.student.answers import Typed, typed_answers
from lis640_grader.reading import submission_from_files

QUESTIONS = """
from lis640_grader.questions import Question, Wrong, number, template

def _sum(rng):
    wrong = [Wrong("multiplied", 5151, "That is a product.")]
    return Question(prompt="51 + 101?", answer=number(152, wrong=wrong), hint="Add.", solution="!")

def right(rng): return _sum(rng)
def misconceived(rng): return _sum(rng)
def garbled(rng): return _sum(rng)
def unquoted(rng): return _sum(rng)
def blank(rng): return _sum(rng)
right, misconceived, garbled, unquoted, blank = map(
    template, [right, misconceived, garbled, unquoted, blank]
)
"""


def read(**files):
    contents = {f"{name}.py": text.encode() for name, text in files.items()}
    return typed_answers(submission_from_files("sample", contents))


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ('lis640.answer("q", r"""\n\\frac{1}{2}\n""")', r"\frac{1}{2}"),
        ("lis640.answer( 'q' , \"f'(x) = 2x\" )  # sure", "f'(x) = 2x"),
        ('lis640.answer(\r\n    "q",\r\n    r"""1; 2\r\n3""",\r\n)', "1; 2\n3"),
        ('lis640.answer("q", 42)', "42"),
        ('lis640.answer("q", "1")\nlis640.answer("q", "2")\nlis640.answer("q", r"""\n""")', "2"),
        ('lis640.answer("q", "1")\n# lis640.answer("q", "2")', "1"),
        ('def broken(:\nlis640.answer("p", r"""\nlis640.answer("q", r"""3""")', "3"),
    ],
)
def test_answers_are_read_as_typed(code, text):
    assert read(hw=code)["q"] == Typed(text)


@pytest.mark.parametrize("argument", ["x", "3/4", 'f"{x}"', 'r"""3""', 'open("x").read()'])
def test_anything_that_would_need_running_is_a_problem(argument):
    assert "between the quotes" in read(hw=f'lis640.answer("q", {argument})')["q"].problem


def test_a_backup_yields_to_the_file_beside_it():
    found = read(hw='lis640.answer("q", "new")', hw_old='lis640.answer("q", "old")')
    assert found["q"].text == "new"


def test_every_templates_solved_cell_earns_its_marks():
    from lis640.student.answers import marked

    for name, template in all_templates().items():
        question = template.generate(5)
        typed = read(hw=question_cells(name, question, "", solved=True)[1].code)
        assert marked(name, question, 1, typed[name]).status == "passed", name


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    (folder / "sums.py").write_text(QUESTIONS)
    (folder / "hw.toml").write_text(
        'title = "Sums"\ninclude = "sums.py"\nexercises = ["relu_forward"]\n'
        'questions = ["sums"]\n[points]\nright = 3\nsums = 2'
    )
    write_notebook([str(folder / "hw.toml")], folder / "hw.ipynb", solved=False, force=False)
    assert "152" not in (folder / "hw.ipynb").read_text(encoding="utf-8")
    notebook = nbformat.read(folder / "hw.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.source.startswith("lis640.answer")]
    for cell, text in zip(cells, ["150 + 2", "5151", "1 +* 2"], strict=False):
        cell.source = cell.source.replace("\n\n", f"\n{text}\n")
    cells[3].source = 'total = "152"\nlis640.answer("unquoted", total)'
    nbformat.write(notebook, folder / "hw.ipynb")
    return folder


def test_grade_marks_questions_beside_exercises_at_any_seed(homework, lis640):
    options = ["--assignment", homework / "hw.toml", "--seed", 0, "--json"]
    (result,) = json.loads(lis640("grade", homework / "hw.ipynb", *options).stdout)["submissions"]
    assert [
        (r["status"], r["score"], r["max_score"], r["mistake"]) for r in result["exercises"]
    ] == [
        ("missing", 0, 1, None),
        ("passed", 3, 3, None),
        ("failed", 0, 2, "multiplied"),
        ("error", 0, 2, "unreadable-answer"),
        ("error", 0, 2, "unreadable-answer"),
        ("missing", 0, 2, None),
    ]


def test_cells_and_check_say_how_an_answer_is_read_and_no_more(
    homework, execute, shown, check_saved
):
    live = shown(execute(homework / "hw.ipynb"), "lis640.answer(")
    assert live[:2] == ["Will be read as: 152", "Will be read as: 5151"]
    assert all("cannot be read" in text for text in live[2:4])
    assert live[4] == "No answer yet. Give a whole number."
    saved = check_saved(homework / "hw.ipynb", Source(homework / "hw.toml").public)
    assert [note.partition(": ")[2] for note in saved.notes] == live
    assert [result.name for result in saved.exercises] == ["relu_forward"]


def test_questions_come_from_the_private_seed_without_showing_it(tmp_path):
    def questions(name):
        (tmp_path / name).write_text('title = "T"\nquestions = ["conv"]')
        return Source(tmp_path / name).paper.questions

    assert questions("a.toml") == questions("a.toml") != questions("b.toml")
    assert Source(tmp_path / "a.toml").seed not in {q.seed for q in questions("a.toml").values()}


def test_answers_are_not_marked_against_another_seeds_questions(homework, lis640, tmp_path):
    for name in ("hw.toml", "sums.py"):
        (tmp_path / name).write_bytes((homework / name).read_bytes())
    options = ["--assignment", tmp_path / "hw.toml", "--only", "right", "-o", tmp_path / "graded"]

    def graded(*more):
        done = lis640("grade", homework / "hw.ipynb", *options, *more, "--json")
        (result,) = json.loads(done.stdout)["submissions"]
        return result["pending"], result["exercises"][0]["mistake"], result["score"]

    assert graded() == (["right"], "other-question-set", 0)
    (tmp_path / "hw.seed").write_bytes((homework / "hw.seed").read_bytes())
    assert graded("--regrade") == ([], None, 3)


def run_cells(execute, source, *more):
    """What each of `more` cells says after the notebook's own, with errors as they are shown."""
    notebook = nbformat.read(source, as_version=4)
    notebook.cells += [nbformat.v4.new_code_cell(code) for code in more]
    nbformat.write(notebook, path := source.with_name("more.ipynb"))
    return [
        "\n".join(
            "".join(output.get("traceback", "")) or output.data["text/plain"]
            for output in cell.outputs
        )
        for cell in execute(path, allow_errors=True).cells[-len(more) :]
    ]


def test_slips_in_a_notebook_are_named_without_a_traceback(tmp_path, execute):
    (tmp_path / "hw.toml").write_text(
        'title = "T"\nexercises = ["relu_forward", "relu_backward", "tanh_forward"]\n'
        'questions = ["conv_parameter_count"]\n[[written]]\nname = "why"\nprompt = "Why?"'
    )
    write_notebook([str(tmp_path / "hw.toml")], tmp_path / "hw.ipynb", solved=True, force=False)
    essay, _, done, _, blank, typo, topic, count = run_cells(
        execute,
        tmp_path / "hw.ipynb",
        'lis640.answer("why", "")',
        'lis640.answer("why", "Because.")',
        "lis640.check()",
        'lis640.answer("conv_parameter_count", "")',
        "lis640.check()",
        'lis640.answer("conv_parameter_cont", "1")',
        'lis640.quiz("nothing_here")',
        'lis640.quiz("activations", 5)',
    )
    assert "Text cells below" in essay and "Well done!" in done
    assert "Well done!" not in blank and "conv_parameter_count" in blank
    assert typo.endswith("Did you mean 'conv_parameter_count'?")
    assert topic.startswith("There is no topic") and count.startswith("Give each topic in quotes")


def test_an_exams_notebook_has_no_quiz(tmp_path, lis640, execute):
    (tmp_path / "e.toml").write_text('title = "T"\nversions = 1\nquestions = ["lenet_order"]')
    assert lis640("exam", "build", "e.toml", "-o", "e", cwd=tmp_path).returncode == 0
    paper = (tmp_path / "e/student/notebooks/version-A.ipynb").rename(
        tmp_path / "e/student/A.ipynb"
    )
    (said,) = run_cells(execute, paper, 'lis640.quiz("lenet_order", solutions=True)')
    assert said == "There are no practice questions in an exam's notebook."


def test_an_exams_notebook_of_version_0_1_still_takes_its_written_answers(repo, tmp_path, execute):
    with tarfile.open(repo / "tests/stored/v1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    folder = tmp_path / "course/out/midterm/student"
    paper = next(folder.glob("notebooks/*.ipynb")).rename(folder / "paper.ipynb")
    assert run_cells(execute, paper, 'lis640.answer("why_share", "So.")') == [
        "Will be read as: So."
    ]
