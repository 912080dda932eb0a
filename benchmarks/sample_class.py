"""Writes a class of sample notebooks as a Canvas download, with its assignment file.

    python benchmarks/sample_class.py FOLDER [COUNT]

No two notebooks have the same code. Each function is loop-written or vectorised by the toss of a
coin, and every third student has one to three bugs. Outputs bring the median file to 376 KB, as in
public notebooks of similar courses. The training cell is switched off, so it costs no grader time.
"""

import base64
import json
import math
import sys
import textwrap
import zipfile
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import NormalDist

from sample_answers import ANSWERS, QUESTIONS, Answer

MEDIAN_BYTES, LARGEST_BYTES = 376_000, 3_300_000
IMPORTS = "import math\n\nimport numpy as np\nimport torch\nimport torch.nn.functional as F"
TRAINING = """\
if TRAIN:
    import matplotlib.pyplot as plt

    images, labels = torch.load("data/train.pt")
    w, b = 0.01 * torch.randn(784, 10), torch.zeros(10)
    m, v, losses = torch.zeros_like(w), torch.zeros_like(w), []
    for t in range(1, {steps}):
        batch = torch.randint(len(images), (64,))
        loss, dscores = cross_entropy_loss(linear_forward(images[batch], w, b), labels[batch])
        _, dw, db = linear_backward(dscores, images[batch], w)
        w, m, v = adam_step(w, dw, m, v, t, lr={rate:.5f})
        losses.append(float(loss))
        print(f"step {{t}}: loss {{loss:.4f}}")
    plt.plot(losses)"""
# The same exercises, as an instructor who writes no mistakes would have them.
NAMELESS = """\
import copy
from lis640.course.exercises import Course

for name in {names}:
    globals()[name] = copy.copy(Course().declarations[name])
    vars(globals()[name]).update(mistakes=[], symptoms=[], prices={{}})
"""
# The bugs that have a name even so.
ALWAYS_NAMED = {
    ("grad_out * s", "s"),
    ("g[i] * ", ""),
    ("g[i] if", "1.0 if"),
    ("sum(dim=0)", "mean(dim=0)"),
    ("dscores / N", "dscores"),
}


@dataclass(frozen=True)
class Sample:
    number: int
    notebook: dict
    wrong: frozenset[str]  # the functions that were given a bug

    @property
    def id(self) -> str:
        return str(1000 + self.number)


def sample(number: int, spared: Collection[tuple[str, str]] = ()) -> Sample:
    """`spared` are bugs that nobody is given."""
    rng = Random(number)
    bodies = {answer.name: rng.choice([answer.vectorised, answer.looped]) for answer in ANSWERS}
    bugs = [(a.name, bug) for a in ANSWERS for bug in a.bugs if bug[0] in bodies[a.name]]
    bugs = [(name, bug) for name, bug in bugs if bug not in spared]
    chosen = dict(rng.sample(bugs, rng.randint(1, 3))) if number % 3 == 0 else {}
    for name, (old, new) in chosen.items():
        bodies[name] = bodies[name].replace(old, new)
    cells = [
        _text(f"# Homework 1\nSample Student {number:04}"),
        _code(f"{IMPORTS}\n\nTRAIN = False"),
    ]
    for title, answers in QUESTIONS.items():
        cells.append(_text(f"## {title}\n" + "Fill in the functions below, then try them. " * 12))
        cells += [_code(_definition(answer, bodies[answer.name], rng)) for answer in answers]
    quantile = (0.5 + number * (math.sqrt(5) - 1) / 2) % 1  # evenly spread in a class of any size
    size = min(LARGEST_BYTES, MEDIAN_BYTES * math.exp(0.8 * NormalDist().inv_cdf(quantile)))
    training = TRAINING.format(steps=rng.randint(500, 5000), rate=rng.uniform(1e-4, 1e-2))
    cells.append(_code(training, _outputs(size - len(json.dumps(cells, indent=1)), rng)))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "cells": cells,
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    return Sample(number, notebook, frozenset(chosen))


def write_class(folder: Path, count: int, nameless: bool = False) -> dict[str, frozenset[str]]:
    """Writes submissions.zip and hw1.toml. Returns each student's wrong functions, by id."""
    folder.mkdir(parents=True, exist_ok=True)
    names = json.dumps([answer.name for answer in ANSWERS])
    include = 'include = "nameless.py"\n' if nameless else ""
    (folder / "hw1.toml").write_text(f'title = "Homework 1"\n{include}exercises = {names}\n')
    if nameless:
        (folder / "nameless.py").write_text(NAMELESS.format(names=names))
    wrong = {}
    with zipfile.ZipFile(folder / "submissions.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for student in (
            sample(number, ALWAYS_NAMED if nameless else ()) for number in range(count)
        ):
            name = f"student{student.number:04}sample_{student.id}_{50_000 + student.number}_hw1"
            archive.writestr(f"{name}.ipynb", json.dumps(student.notebook, indent=1))
            wrong[student.id] = student.wrong
    return wrong


def _definition(answer: Answer, body: str, rng: Random) -> str:
    """The docstring differs from student to student, so no cache of compiled code can help."""
    docstring = f'"""Attempt {rng.randrange(10**6)}. {"See the notes for the formula. " * 2}"""'
    return f"def {answer.signature}:\n" + textwrap.indent(f"{docstring}\n{body.strip()}", "    ")


def _outputs(size: float, rng: Random) -> list[dict]:
    """A training log, and pictures. Random bytes stand in for them: PNG data packs no better."""
    log = [f"step {t}: loss {rng.random():.4f}\n" for t in range(max(1, int(size * 0.05 / 33)))]
    pictures = [base64.b64encode(rng.randbytes(max(1, int(size * 0.95 / 8)))) for _ in range(6)]
    return [{"output_type": "stream", "name": "stdout", "text": log}] + [
        {"output_type": "display_data", "metadata": {}, "data": {"image/png": picture.decode()}}
        for picture in pictures
    ]


def _text(text: str) -> dict:
    return {"cell_type": "markdown", "metadata": {}, "source": text.splitlines(keepends=True)}


def _code(code: str, outputs: list[dict] | None = None) -> dict:
    return _text(code) | {"cell_type": "code", "execution_count": 1, "outputs": outputs or []}


if __name__ == "__main__":
    write_class(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 200)
