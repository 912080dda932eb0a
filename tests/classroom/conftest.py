import csv
import re
import zipfile

import msgspec
import pytest

from lis640.assessment.model import Assessment, ExerciseTask, Outline, Section
from lis640.gradebook.book import Setup
from lis640.gradebook.opening import open_gradebook
from lis640.gradebook.receipts import Receipt
from lis640.gradebook.responses import code_response
from lis640.gradebook.standings import Standings
from lis640.intake.filing import Filing
from lis640.intake.rosters import read_roster
from lis640.storage.stored import digest
from lis640_grader.listing import Listing
from lis640_grader.reading import submission_from_files
from lis640_grader.result import ExerciseResult
from lis640_grader.sandbox import Limits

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
    """A gradebook for two exercises of five points, which no code grader has to do with."""
    tasks = tuple(ExerciseTask(name, 5, Listing(name, "", 5, "", "", "torch")) for name in "ab")
    outline = Outline("Quiz 1", sections=(Section("", "", tasks),))
    with open_gradebook(tmp_path / "out") as opened:
        opened.set_fact("setup", Setup(outline, "7", {"a": "1", "b": "1"}))
        yield opened


@pytest.fixture
def hand_in(book, tmp_path):
    """Files a submission whose code returns its two scores, and marks whatever needs it."""

    def file(id, a=5, b=5, download="first.zip", problem="", **facts):
        text = f"def a(): return {a}\ndef b(): return {b}".encode()
        code = msgspec.msgpack.encode(submission_from_files("", {"hw.py": text}))
        book.keep({digest(code): code})
        read = {"digest": problem} if problem else {"digest": digest(code), "code": digest(code)}
        receipt = Receipt(id, {"hw.py": "hw.py"}, problem=problem, **read, **facts)
        assessment = Assessment(book.setup.outline, "7", "", (), Limits(), ())
        Filing(book, assessment).receive([receipt], tmp_path / download)
        for student in Standings(book).students:
            if student.status == "ungraded":
                scores = re.findall(r"def (.)\(\): return (.*)", student.submission.texts[0])
                response = code_response(student)
                results = [(student.basis(n), response, _result(n, float(s))) for n, s in scores]
                book.record(student.receipt, results)

    return file


def _result(name, score):
    status = "passed" if score == 5 else "failed"
    return ExerciseResult(name, status, score, 5, behaviour=str(score))
