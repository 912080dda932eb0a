"""Random sequences of real commands, some killed halfway, against a simple model of the rules.

Set LIS640_TEST_SEEDS for more of them.
"""

import itertools
import json
import os
import random
import signal
import sqlite3
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path

import pytest

from lis640.cli import main

STEPS, STUDENTS, PRINTED = 60, ("s01", "s02"), {"quarter": 2, "essay": 4}
EXAM = """
title = "Random"
include = "own.py"
questions = ["quarter"]
written = [{ name = "essay", prompt = "Why?" }]
points = { quarter = 2, essay = 4 }
"""
OWN = """
from lis640_grader.questions import Question, Wrong, number, template

@template
def quarter(rng):
    answer = number(25, wrong=[Wrong("halves", 50, "Halve again.")])
    return Question(prompt="100 / 4?", answer=answer, hint="Divide.", solution="25.")
"""


@dataclass(eq=False)
class Given:
    """A person's or a sheet's points, as shares of the task's."""

    who: str
    time: int
    answer: str
    score: float | None = None
    add: float = 0
    overrides: list = field(default_factory=list)


class Model:
    def __init__(self):
        self.answers = dict.fromkeys(STUDENTS, "25")
        self.given = {(id, task): [] for id in STUDENTS for task in PRINTED}
        self.points, self.free, self.dropped = dict(PRINTED), {}, set()
        self.ruled, self.accepts, self.clock = set(), False, itertools.count(1)

    def share(self, id, task):
        """None while it is pending, and "conflict" where people disagree."""
        given = self.given[id, task]
        is_right = self.answers[id] == "25" or (self.accepts and self.answers[id] == "50")
        judged = None if task == "essay" else float(is_right)
        if task not in self.free:
            return self.folded(given, judged)
        since = [g for g in given if g.time > self.free[task] and g.who in "AB"]
        before = self.folded([g for g in given if g not in since], judged or 0)
        return self.folded(since, max(1, 0 if before == "conflict" else before))

    def folded(self, given, share):
        counting = [g for g in given if not any(g in other.overrides for other in given)]
        for at, one in enumerate(sorted(counting, key=lambda g: g.who in "AB")):  # sheets first
            if one.score is not None and at and share is not None and abs(share - one.score) > 1e-6:
                return "conflict"
            share = share if one.score is None else one.score
            share = None if share is None else share + one.add
        return share

    def answer_to(self, id, task):
        return self.answers[id] if task == "quarter" else ""

    def score(self, who, id, task, share):
        given, answer = self.given[id, task], self.answer_to(id, task)
        saw_all = self.share(id, task) == "conflict"
        seen = [g for g in given if saw_all or g.who in (who, "y") or g.answer != answer]
        seen += [older for g in seen for older in g.overrides]
        given.append(Given(who, next(self.clock), answer, share, overrides=seen))


class Term:
    """Each step returns a command, and what it does to the model if it lands."""

    def __init__(self, course, rng):
        self.course, self.rng, self.model = course, rng, Model()
        self.sheets, self.comments = {"x": {}, "y": {}}, itertools.count()

    def pick(self):
        tasks = [task for task in PRINTED if task not in self.model.dropped]
        return self.rng.choice("AB"), self.rng.choice(STUDENTS), self.rng.choice(tasks)

    def hand_in(self, id, answer):
        paper = f"exam/student/notebooks/{id}.ipynb"
        filled = self.course.filled_in(paper, {"quarter": answer, "essay": "So."})
        self.course.write(f"sat/{id}.ipynb", filled)
        self.model.answers[id] = answer

    def grade(self):
        self.hand_in(self.rng.choice(STUDENTS), self.rng.choice(["25", "50", "7"]))
        return "exam grade exam sat", None

    def score(self):
        (who, id, task), share = self.pick(), self.rng.choice([0, 0.25, 0.5, 1])
        line = f"adjust exam {id} --task {task} --score {share * self.model.points[task]}"
        line += f" --by {who} --comment c{next(self.comments)}"
        return line, lambda: self.model.score(who, id, task, share)

    def add(self):
        model, (who, id, task) = self.model, self.pick()
        if model.share(id, task) in (None, "conflict"):
            return self.score()
        made = Given(who, next(model.clock), model.answer_to(id, task), add=1 / model.points[task])
        line = f"adjust exam {id} --task {task} --add 1 --by {who} --comment c{next(self.comments)}"
        return line, lambda: model.given[id, task].append(made)

    def undo(self):
        who, id, task = self.pick()
        given = self.model.given[id, task]
        gone = [g for g in given if g.who == who]
        if not gone:
            return self.score()
        return f"adjust exam {id} --task {task} --undo --by {who}", lambda: [
            *map(given.remove, gone)
        ]

    def sheet(self):
        """Sheet x is signed, and y is not."""
        model, name, (_, id, task) = self.model, self.rng.choice("xy"), self.pick()
        cells, given = self.sheets[name], model.given[id, task]
        share = self.rng.choice([0.25, 0.5, *[None] * ((id, task) in cells)])
        if cells.pop((id, task), None) != share:
            given[:] = [g for g in given if g.who != name]
            if share:
                given.append(Given(name, next(model.clock), model.answer_to(id, task), share))
        cells |= {(id, task): share} if share else {}
        rows = [
            ",".join([one, *(str(cells.get((one, t), 0) * p or "") for t, p in PRINTED.items())])
            for one in STUDENTS
        ]
        self.course.write(f"{name}.csv", "\n".join(["id,Q1 mark,Q2 mark", *rows]))
        return f"exam grade exam {name}.csv {'--by x' if name == 'x' else ''}", None

    def ruling(self):
        model, task, points = self.model, self.pick()[2], self.rng.choice([0.5, 2, 8])
        options = {
            f"--points {points}": lambda: model.points.update({task: points}),
            "--full-marks": lambda: model.free.update({task: next(model.clock)}),
        }
        if not model.dropped:
            options["--drop"] = lambda: model.dropped.add(task)
        if task == "quarter":
            options["--accept halves"] = lambda: setattr(model, "accepts", True)
        option = self.rng.choice(list(options))
        line = f"regrade exam {task} {option} --reason r{next(self.comments)}"
        return line, lambda: (options[option](), model.ruled.add(task))

    def unrule(self):
        model = self.model
        if not model.ruled:
            return self.ruling()
        task = self.rng.choice(sorted(model.ruled))

        def undone():
            model.ruled.remove(task), model.dropped.discard(task), model.free.pop(task, None)
            model.points[task] = PRINTED[task]
            model.accepts = model.accepts and task != "quarter"

        return f"regrade exam {task} --undo", undone


def run(line):
    with redirect_stdout(StringIO()) as printed:
        main([*line.split(), "--json"], standalone_mode=False)
    return json.loads(printed.getvalue())


def run_killed(line, after):
    """In a process that dies at its so-manyth statement or file operation."""
    if pid := os.fork():
        return os.waitpid(pid, 0)
    steps, connect = itertools.count(), sqlite3.connect

    def step(*_):
        if next(steps) >= after:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*args, **options):
        database = connect(*args, **options)
        database.set_trace_callback(step)
        return database

    sqlite3.connect = traced
    sys.addaudithook(lambda event, _: event == "os.rename" and [step() for _ in range(5)])
    try:
        run(line)
    finally:
        os._exit(0)


@pytest.fixture(scope="module")
def built(prepared, tmp_path_factory):
    course = prepared.copy(tmp_path_factory.mktemp("random") / "course")
    course.write("random.toml", EXAM)
    course.write("own.py", OWN)
    course.run("exam", "build", "random.toml", "--roster", "roster.csv", "-o", "exam", "--replace")
    return course


@pytest.mark.parametrize("seed", range(int(os.environ.get("LIS640_TEST_SEEDS", 6))))
def test_no_mark_is_lost(built, tmp_path, monkeypatch, seed):
    term = Term(built.copy(tmp_path / "course"), rng := random.Random(seed))
    monkeypatch.chdir(term.course.folder)
    for id in STUDENTS:
        term.hand_in(id, "25")
    run("exam grade exam sat")
    steps = [
        term.grade,
        term.add,
        term.undo,
        term.ruling,
        term.unrule,
        *[term.score, term.sheet] * 2,
    ]
    history = []
    for _ in range(STEPS):
        line, effect = rng.choice(steps)()
        if is_killed := rng.random() < 0.25:
            run_killed(line, rng.randrange(90))
        found = run("exam grade exam" if is_killed and effect else line)
        before, history = history, run("history exam")["entries"]
        assert [e | {"fate": ""} for e in history[: len(before)]] == [
            e | {"fate": ""} for e in before
        ]
        if effect and (len(history) > len(before) or not is_killed):
            effect()
        for one in found["submissions"]:
            got = {
                e["name"]: None if e["status"] == "pending" else e["score"]
                for e in one["exercises"]
            }
            assert got == pytest.approx(expected(term.model, one["id"]), abs=0.01), line
    assert not [
        path for path in Path("exam").rglob("*") if "draft" in path.name or path.name == "edited"
    ]


def expected(model, id):
    shares = {task: model.share(id, task) for task in PRINTED if task not in model.dropped}
    return {t: None if s in (None, "conflict") else s * model.points[t] for t, s in shares.items()}
