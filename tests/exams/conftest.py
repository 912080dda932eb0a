"""One small exam, built once, and the means to sit it."""

import json
import re
import shutil
from pathlib import Path

import openpyxl
import pytest

from lis640.assessment.model import load_exam
from lis640_grader.marking import typed

QUESTIONS = """
from lis640_grader.questions import Question, Wrong, choice, formula, number, table, template

def ask(prompt, answer):
    return Question(prompt=prompt, answer=answer, hint="Hint.", solution="Worked secret.")

@template
def product(rng):
    a, b = rng.sample(range(11, 99), 2)
    answer = number(a * b, wrong=[Wrong("adds", a + b, "Multiply.")])
    return ask(f"What is ${a} \\\\cdot {b}$?", answer)

@template
def quarters(rng):
    return ask("Three quarters?", number(0.75, decimals=2, wrong=[Wrong("flips", 4 / 3, "Flip.")]))

@template
def slope(rng):
    n = rng.randint(2, 500)
    wrong = [Wrong("keeps-power", f"{2 * n}*x^2", "Lower the power.")]
    return ask(f"Differentiate ${n}x^2$.", formula(f"{2 * n}*x", ["x"], wrong=wrong))

@template
def animal(rng):
    wrong = [Wrong(f"picks-{w}", w, "No animal.") for w in ("oak", "fern", "moss")]
    return ask("Which is an animal?", choice("newt", wrong=wrong))

@template
def doubles(rng):
    rows = [[str(n), number(2 * n, wrong=[Wrong("squares", n * n, "Double.")])]
            for n in rng.sample(range(3, 99), 2)]
    return ask("Double these.", table(["n", "2n"], rows))
"""
EXAM = """
title = "Sample exam"
instructions = "Answer **all**."
include = "own.py"
pool = 2

[[sections]]
title = "Sums"
points = 2
questions = ["product", "quarters", "slope", "animal", "doubles"]

[[sections.written]]
name = "essay"
points = 4
prompt = "Why?"
rubric = ["2 points: rubric secret"]
"""


class Room:
    """A built exam in a folder, where students hand things in."""

    def __init__(self, folder, lis640):
        self.folder, self.out, self._lis640 = folder, folder / "exam", lis640

    def run(self, *args, status=0):
        done = self._lis640(*args, cwd=self.folder)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done

    def build(self, *args, **options):
        return self.run("exam", "build", "exam.toml", "-o", "exam", *args, **options)

    def json(self, command, *args):
        """The command's JSON, with its submissions and their questions by name."""
        found = json.loads(self.run("exam", command, "exam", *args, "--json").stdout)
        for one in found["submissions"]:
            found[one["id"]] = one | {result["name"]: result for result in one["exercises"]}
        return found

    @property
    def papers(self):
        return {p.owner.id or p.owner.letter: p for p in load_exam(self.out).papers}

    def right(self, id):
        questions = self.papers[id].questions.items()
        return {name: typed(q.answer.form, q.answer.text) for name, q in questions}

    def wrong(self, id, name, mistake):
        answer = self.papers[id].questions[name].answer
        return typed(answer.form, next(m.text for m in answer.misconceptions if m.id == mistake))

    def notebook(self, stem, answers, name=None, code=""):
        notebook = json.loads((self.out / f"student/notebooks/{stem}.ipynb").read_text())
        for cell in notebook["cells"]:
            text = "".join(cell["source"])
            if (asked := re.match(r'lis640\.answer\("(\w+)"', text)) and asked[1] in answers:
                cell["source"] = text.replace('r"""\n', f'r"""\n{answers[asked[1]]}')
        notebook["cells"].append({**notebook["cells"][1], "id": "own", "source": code})
        path = self.folder / "handed" / (name or f"{stem}.ipynb")
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(notebook))
        return path

    def sheet(self, rows, name="filled.xlsx"):
        """`rows` has each id's cells, by question, "mark QUESTION" or "version"."""
        book = openpyxl.load_workbook(self.out / "instructor/answers.xlsx")
        sheet, places = book["Answers"], {}
        for cell in sheet[1]:
            title = re.sub(r"Q\d+ (answer: )?|:| \(.*", "", cell.value)
            places[title] = cell.column
        for id, cells in rows.items():
            row = next((c.row for c in sheet["A"] if c.value == id), sheet.max_row + 1)
            for title, value in {"id": id, **cells}.items():
                sheet.cell(row, places[title], value)
        book.save(self.folder / name)
        return name


@pytest.fixture(scope="session")
def room_in(lis640):
    def make(folder, exam=EXAM):
        Path(folder, "own.py").write_text(QUESTIONS)
        Path(folder, "exam.toml").write_text(exam)
        rows = "".join(f"s{n},Sample Student {n}\n" for n in range(1, 9))
        Path(folder, "roster.csv").write_text(f"id,name\n{rows}")
        return Room(folder, lis640)

    return make


@pytest.fixture(scope="session")
def built(room_in, tmp_path_factory):
    """Not to be changed: take `copy_of_built` for that."""
    room = room_in(tmp_path_factory.mktemp("built"))
    room.said = room.build("--roster", "roster.csv", "--seed", "123456789123").stdout
    return room


@pytest.fixture(scope="session")
def copy_of_built(built, lis640, tmp_path_factory):
    def copy():
        folder = tmp_path_factory.mktemp("room") / "copy"
        return Room(shutil.copytree(built.folder, folder), lis640)

    return copy


@pytest.fixture
def room(copy_of_built):
    return copy_of_built()


@pytest.fixture(scope="session")
def everything(room_in, tmp_path_factory):
    """One version of an exam that asks every template of the course."""
    from lis640_exercises import TOPICS

    exam = f"title = 'All'\nversions = 1\npool = 1\n[[sections]]\ntopics = {list(TOPICS)}"
    room = room_in(tmp_path_factory.mktemp("everything"), exam)
    room.build("--seed", "1")
    return room
