"""Packs a course folder with every stored format, as one version of lis640 writes them.

    python tests/stored/make_samples.py PATH/TO/lis640 tests/stored/v1.tar.xz

v1.tar.xz was made by commit 0230b78. `expected/` in it holds what that version then printed.
PDFs, and the copies of lis640's own code in kits and bundles, are left out to keep it small.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

HOMEWORK = """
[late]
percent_per_day = 10

[extensions]
s02 = 1
"""
ROSTER = """\
id,name,submitted
s01,Sample Student 01,2030-02-01 09:00
s02,Sample Student 02,2030-02-01 09:00
s03,Sample Student 03,2030-01-30 09:00
s04,Sample Student 04,
s05,Sample Student 05,2030-01-30 09:00
"""
HOMEWORK_CHANGES = [
    ["s01", "--add", "0.5", "--comment", "Early draft."],
    ["s03", "--exercise", "sigmoid_forward", "--score", "0.5", "--comment", "Write it yourself."],
    ["s03", "--exercise", "swish", "--comment", "See the notes."],
    ["s04", "--score", "3", "--comment", "Shown in person."],
    ["model", "--drop"],
]
EXAM_CHANGES = [
    "adjust out/midterm s04 --question why_share --score 1.5 --comment Brief.",
    "exam regrade out/midterm why_share --points 4",
    "exam regrade out/midterm swish_value --drop --reason Untaught",
    "exam regrade out/midterm sigmoid_derivative --full-marks",
    "exam regrade out/midterm relu_backward --drop",
    "exam regrade out/midterm relu_backward --undo",
    "adjust out/midterm s02 --question 1 --score 0.5",
    "adjust out/midterm s01 --add 1",
    "exam assign out/midterm s05 s04",
]


def run(*args, typed=""):
    done = subprocess.run([COMMAND, *args], input=typed, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def homework():
    toml = Path("hw1.toml")
    due = "due = 2030-01-31T23:59:00"
    toml.write_text(re.sub("# due = .*", due, toml.read_text()) + HOMEWORK)
    run("release", "hw1.toml", "-o", "out/hw1")
    shutil.copy("out/hw1/instructor/hw1-solved.ipynb", "submissions/model.ipynb")
    shutil.copy("submissions/s02.py", "submissions/s05.py")
    options = ["--class", "--assignment", "hw1.toml", "--roster", "roster.csv", "-o", "graded"]
    graded = json.loads(run("grade", "submissions", *options, "--json"))
    results = next(one for one in graded["submissions"] if one["id"] == "s02")["exercises"]
    group = next(result["group"] for result in results if result["group"])
    for change in [["--group", group, "--score", "0.9", "--comment", "Close."], *HOMEWORK_CHANGES]:
        run("adjust", "graded", *change)
    Path("expected/homework.json").write_text(run("report", "graded", "--json"))


def exam():
    run("exam", "build", "midterm.toml", "--roster", "roster.csv", "-o", "out/midterm")
    stored = json.loads(Path("out/midterm/instructor/exam.json").read_text())
    counted = {p["owner"]["id"]: p["questions"]["conv_parameter_count"] for p in stored["papers"]}
    mistake = counted["s04"]["answer"]["misconceptions"][0]
    text = Path("out/midterm/student/notebooks/s04.ipynb").read_text()
    notebook = json.loads(text)
    for cell in notebook["cells"]:
        code = "".join(cell["source"])
        for name, answer in {"conv_parameter_count": mistake["text"], "why_share": "Less."}.items():
            code = code.replace(f'"{name}", r"""\n', f'"{name}", r"""\n{answer}')
        cell["source"] = code.replace("raise NotImplementedError", "return grad_out * (x > 0)")
    Path("sat").mkdir()
    for id in ("s04", "s05"):
        Path(f"sat/{id}.ipynb").write_text(json.dumps(notebook))
    Path("typed.csv").write_text(f"id,Q4 answer\ns03,{counted['s03']['answer']['text']}\n")
    marks = Path("midterm-marks.csv")
    marks.write_text(marks.read_text().replace("0,2,-,2,", "0,2,-,,"))
    run("exam", "grade", "out/midterm", "sat", "midterm-marks.csv", "typed.csv")
    run("exam", "regrade", "out/midterm", "4", "--accept", mistake["id"])
    for change in EXAM_CHANGES:
        run(*change.split())
    Path("expected/exam.json").write_text(run("report", "out/midterm", "--json"))


def quiz_and_weights():
    run("quiz", "conv_parameter_count", "-n", "2", "--seed", "1", typed="1\n" * 4)
    Path("expected/progress.json").write_text(run("progress", "--json"))
    run("train", "lenet5", "--epochs", "1", "--out", "run")


def slim(folder):
    for path in [*folder.rglob("*.whl"), *folder.rglob("autograder.zip")]:
        with zipfile.ZipFile(path) as archive:
            names = [n for n in archive.namelist() if not re.search(r"/lis640(_grader)?/", n)]
            files = {name: archive.read(name) for name in names}
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    for path in [*folder.rglob("*.pdf"), *folder.rglob("*.png")]:
        path.unlink()
    shutil.rmtree(folder / "home/cache")


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if "__pycache__" in member.name else member


if __name__ == "__main__":
    COMMAND, packed = (Path(argument).absolute() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        course = Path(scratch, "course")
        os.environ["LIS640_HOME"] = str(course / "home")
        run("init", course)
        os.chdir(course)
        Path("expected").mkdir()
        Path("roster.csv").write_text(ROSTER)
        homework()
        exam()
        quiz_and_weights()
        slim(course)
        with tarfile.open(packed, "w:xz") as archive:
            archive.add(course, "course", filter=anonymous)
