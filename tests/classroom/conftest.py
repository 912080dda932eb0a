import csv
import hashlib
import zipfile

import pytest

from lis640.gradebook.book import open_gradebook
from lis640.gradebook.records import Handin, Item, Mark, Receipt, Setup
from lis640.intake.rosters import read_roster
from lis640_grader.result import ExerciseResult

RELU = "def relu_forward(x):\n    return x * (x > 0)\n"
SGD = "def sgd_step(w, grad, lr):\n    return w - lr * grad\n"


@pytest.fixture(scope="session")
def right():
    return RELU + SGD


@pytest.fixture(scope="session")
def pack():
    """Writes files into a folder, or into a zip if the path ends in .zip."""

    def write(path, files):
        if path.suffix == ".zip":
            with zipfile.ZipFile(path, "w") as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
            return path
        for name, content in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def rows():
    return lambda path, **options: list(
        csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines(), **options)
    )


@pytest.fixture
def roster(tmp_path):
    def read(content):
        path = tmp_path / "roster.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_roster(path)

    return read


@pytest.fixture
def book(tmp_path):
    """A gradebook for two questions of five points, which no code grader has to do with."""
    with open_gradebook(tmp_path / "out") as opened:
        opened.begin(Setup("Quiz 1", "7", (Item("a", 5, "1"), Item("b", 5, "1"))))
        yield opened


@pytest.fixture
def hand_in(book):
    """Files a submission whose work is its two scores, and marks whatever needs it."""

    def file(id, a=5, b=5, download="first.zip", problem="", **facts):
        work = f"{a} {b}".encode()
        digest = hashlib.sha256(work + problem.encode()).hexdigest()
        book.receive([(Receipt(Handin(id, {}, **facts), download, digest, problem), work)])
        for receipt, names in list(book.unmarked()):
            scores = dict(zip("ab", map(float, book.work(receipt).split()), strict=True))
            book.record(receipt, [_mark(name, scores[name]) for name in names])

    return file


def _mark(name, score):
    status = "passed" if score == 5 else "failed"
    return Mark(ExerciseResult(name, status, score, 5, behaviour=str(score)))
