"""Builds and marks an exam, and prints each time as a multiple of `python -c "import torch"`.

    python benchmarks/exams.py        # about a minute on two cores

The exam has 30 questions: the course's starred ones and `diagnose_curves`, which has a figure.
Building is the whole command: every student's PDF, key and notebook, the answer sheet and both
LMS exports. Marking is the whole command too, with feedback pages and the report, once from
notebooks and once from the answer sheet. A quarter of the answers hold a known misconception.
Every student's marks are checked.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import openpyxl

from lis640.assessment.model import GRADES, load_exam
from lis640.course.questions import all_templates
from lis640_grader.marking import typed

QUESTIONS, WRONG_SHARE = 30, 0.25
LIS640 = Path(sys.executable).with_name("lis640")


def timed(*command):
    """Seconds of wall time, seconds of CPU time, and what it printed."""
    start, before = time.perf_counter(), os.times()
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE)
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4]), done.stdout


def write_exam(folder, students):
    starred = [name for name, template in all_templates().items() if template.star]
    names = ["diagnose_curves", *starred][:QUESTIONS]
    (folder / "exam.toml").write_text(f"title = 'Sample'\n[[sections]]\nquestions = {names}\n")
    rows = (f"s{n:04},Sample Student {n:04}\n" for n in range(students))
    (folder / "roster.csv").write_text("id,name\n" + "".join(rows))


def sit(exam, notebooks, sheet):
    """Fills in the notebooks and the sheet alike. Returns the questions that each got right."""
    rng, right = random.Random(0), {}
    book = openpyxl.load_workbook(exam / "instructor/answers.xlsx")
    notebooks.mkdir()
    for row, paper in enumerate(load_exam(exam).papers, 2):
        name = f"{paper.owner.stem}.ipynb"
        notebook, answers = json.loads((exam / "student/notebooks" / name).read_text()), {}
        right[paper.owner.id] = set()
        for column, (asked, question) in enumerate(paper.questions.items(), 4):
            given = answer = question.answer
            if answer.misconceptions and rng.random() < WRONG_SHARE:
                given = rng.choice(answer.misconceptions)
            else:
                right[paper.owner.id].add(asked)
            answers[asked] = typed(answer.form, given.text)
            book["Answers"].cell(row, column, answers[asked])
        for cell in notebook["cells"]:
            if found := re.match(r'lis640\.answer\("(\w+)"', text := "".join(cell["source"])):
                cell["source"] = text.replace('r"""\n', f'r"""\n{answers[found[1]]}')
        (notebooks / name).write_text(json.dumps(notebook))
    book.save(sheet)
    return right


def passed(output):
    return {
        one["id"]: {result["name"] for result in one["exercises"] if result["status"] == "passed"}
        for one in json.loads(output)["submissions"]
    }


def main(folder, students):
    os.environ["LIS640_HOME"] = str(folder / "home")
    exam, notebooks, sheet = folder / "exam", folder / "notebooks", folder / "filled.xlsx"
    write_exam(folder, students)
    imports = [timed(sys.executable, "-c", "import torch") for _ in range(5)]
    unit = statistics.median(wall for wall, _, _ in imports)
    build = ["exam", "build", folder / "exam.toml", "--roster", folder / "roster.csv", "-o", exam]
    rows = [("`import torch`", unit, statistics.median(cpu for _, cpu, _ in imports), "")]
    rows.append((f"Build {students} papers", *timed(LIS640, *build)[:2], 30))
    right = sit(exam, notebooks, sheet)
    for title, answers in (("Mark their notebooks", notebooks), ("Mark their sheet", sheet)):
        wall, cpu, output = timed(LIS640, "exam", "grade", exam, answers, "--json")
        if passed(output) != right:
            sys.exit(f"{title}: the marks are not the expected ones.")
        rows.append((title, wall, cpu, 10))
        shutil.rmtree(exam / GRADES)
    print("| Step | Seconds | CPU seconds | Times `import torch` | Target |\n|---|---|---|---|---|")
    for title, wall, cpu, target in rows:
        print(f"| {title} | {wall:.1f} | {cpu:.1f} | {wall / unit:.1f} | {target} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--students", type=int, default=300)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().students)
