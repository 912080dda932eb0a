"""The course of `lis640 init`, driven through the installed command."""

import csv
import json
import shutil

import pytest

HOMEWORK = ["--class", "--assignment", "hw1.toml", "--roster", "canvas-list.csv", "-o", "graded"]
CANVAS_LIST = "Student,ID,SIS User ID,Section\n" + "".join(
    f'"Student 0{n}, Sample",10{n},s0{n},A\n' for n in (1, 2, 3, 4)
)


class Course:
    def __init__(self, folder, lis640):
        self.folder, self._lis640 = folder, lis640

    def run(self, *args, status=0):
        done = self._lis640(*args, cwd=self.folder)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done.stderr if status else done.stdout

    def json(self, *args):
        """What the command prints, with its submissions and their tasks by name."""
        found = json.loads(self.run(*args, "--json"))
        for one in found.get("submissions", ()):
            reasons = [doubt["reason"] for doubt in found["review"] if doubt["id"] == one["id"]]
            found[one["id"]] = one | {e["name"]: e for e in one["exercises"]} | {"review": reasons}
        return found

    def grade(self, *more, path="submissions"):
        return self.json("grade", path, *HOMEWORK, *more)

    def adjust(self, line, folder="graded"):
        return self.json("adjust", folder, *line.split())

    def sheet(self, name, *rows, header="id,Q5 mark"):
        self.write(name, "\n".join([header, *rows]))
        return self.json("exam", "grade", "exam", name)

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8-sig")

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def uploaded(self, folder="graded"):
        rows = list(csv.reader(self.read(f"{folder}/canvas.csv").splitlines()))[2:]
        return {row[2]: float(row[-1]) for row in rows}

    def filled_in(self, notebook, answers=(), below=()):
        """`below` gives the cells to add under each task's answer cell."""
        filled, cells = json.loads(self.read(notebook)), []
        for cell in filled["cells"]:
            cells.append(cell | {"source": (text := "".join(cell["source"]))})
            name = text.split('"')[1] if text.startswith("lis640.answer(") else ""
            if name in answers:
                cells[-1]["source"] = text.replace('r"""\n', f'r"""\n{answers[name]}')
            cells += dict(below).get(name, [])
        return json.dumps(filled | {"cells": cells})

    def copy(self, folder):
        return Course(shutil.copytree(self.folder, folder), self._lis640)


@pytest.fixture(scope="session")
def prepared(lis640, tmp_path_factory):
    """Its homework is graded, and its exam is built."""
    course = Course(tmp_path_factory.mktemp("course"), lis640)
    course.run("init")
    course.write("canvas-list.csv", CANVAS_LIST)
    course.grade()
    course.run("exam", "build", "midterm.toml", "--roster", "roster.csv", "-o", "exam")
    return course


@pytest.fixture
def course(prepared, tmp_path):
    return prepared.copy(tmp_path / "course")
