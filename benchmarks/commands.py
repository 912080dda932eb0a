"""Times every command and public function, at the usual size and at ten times that.

    python benchmarks/commands.py        # about three minutes on two cores

A command's figure is the wall time of the whole process, the least of three runs, with keys cached
unless its row says otherwise. Classes, exams and training have benchmarks of their own.
"""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sample_class import sample, write_class

LIS640 = Path(sys.executable).with_name("lis640")
SOLUTIONS = Path(__file__).parents[1] / "solutions"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def least(action, before=lambda: None, runs=3):
    times = []
    for _ in range(runs):
        before()
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def command(line, typed="", fresh=None, runs=3):
    """`fresh` is a folder that is removed before each run."""
    return least(
        lambda: subprocess.run([LIS640, *line.split()], input=typed.encode(), check=True, **QUIET),
        lambda: fresh and shutil.rmtree(fresh, ignore_errors=True),
        runs,
    )


def write_inputs():
    notebook = sample(1001).notebook
    Path("usual.ipynb").write_text(json.dumps(notebook))
    copies = [
        cell | {"source": [*cell["source"], f"\n# copy {copy}"]}
        for copy in range(10)
        for cell in notebook["cells"]
    ]
    Path("large.ipynb").write_text(json.dumps(notebook | {"cells": copies}))
    shutil.copytree(SOLUTIONS, "solutions")
    listed = subprocess.run([LIS640, "list", "--json"], check=True, capture_output=True).stdout
    topics = [topic["name"] for topic in json.loads(listed)["topics"]]
    for name, exercises in (("usual", ["activations"]), ("large", topics)):
        Path(f"{name}.toml").write_text(f"title = 'Sample'\nexercises = {exercises}\n")
    for name, count in (("usual", 50), ("large", 500)):
        write_class(Path(name), count)
        command(f"grade {name}/submissions.zip --class --out {name}/out", runs=1)


def command_rows():
    def both(line, **options):
        return [command(line.replace("SIZE", size), **options) for size in ("usual", "large")]

    cold = {"fresh": "home/cache"}
    notebook, topic, group = "17 exercises; ten times the cells", "one topic; all", "50; 500"
    yield "`--help`", "", command("--help")
    yield "`doctor`", "", command("doctor")
    yield "`init`", "", command("init course", fresh="course")
    yield "`grade`, first run", notebook, *both("grade SIZE.ipynb", **cold)
    yield "`grade`", notebook, *both("grade SIZE.ipynb")
    yield "`grade`, first run", topic, *both("grade solutions --assignment SIZE.toml", **cold)
    yield "`grade`", topic, *both("grade solutions --assignment SIZE.toml")
    yield "`check`", notebook, *both("check SIZE.ipynb")
    yield "`list`", "", command("list")
    yield "`notebook`", topic, *both("notebook SIZE.toml -o SIZE-handout.ipynb")
    yield "`release`", topic, *both("release SIZE.toml -o release", fresh="release", runs=1)
    yield "`audit`", topic, *both("audit SIZE.toml", runs=1)
    skipped = (command(f"quiz activations -n {n}", typed="skip\n" * n) for n in (10, 100))
    yield "`quiz`, skipping each", "10 questions; 100", *skipped
    yield "`progress`", "", command("progress")
    yield (
        "`grade --class`, again",
        group,
        *both("grade SIZE/submissions.zip --class --out SIZE/out"),
    )
    yield "`report`", group, *both("report SIZE/out")
    yield "`adjust`", group, *both(f"adjust SIZE/out {sample(1).id} --add 1")


def function_rows():
    import lis640
    from lis640_grader import mark_formula
    from lis640_solutions.activations import sigmoid_forward
    from lis640_solutions.conv import conv2d_backward

    with contextlib.redirect_stdout(io.StringIO()):
        checks = [least(lambda f=f: lis640.check(f)) for f in (sigmoid_forward, conv2d_backward)]
    yield "`lis640.check`", "`sigmoid_forward`; `conv2d_backward`", *checks
    slope = "e^-x/(1+e^-x)^2"
    formulas = [slope, f"({'+'.join([slope] * 10)})/10"]
    marks = [least(lambda f=f: mark_formula(f, "σ(x)(1-σ(x))")) for f in formulas]
    yield "`mark_formula`", "one term; ten", *marks


def main():
    write_inputs()
    unit = least(lambda: subprocess.run([sys.executable, "-c", "import torch"], check=True), runs=5)
    print("| What | Usual; large | Usual | Large |\n|---|---|--:|--:|")
    print(f'| `python -c "import torch"` | | {unit:.2f} s | |')
    for rows in (command_rows, function_rows):
        for title, sizes, *times in rows():
            cells = [
                f"{t:.2f} s ({t / unit:.1f}×)" if t > 0.05 else f"{t * 1e3:.0f} ms" for t in times
            ]
            print(f"| {title} | {sizes} | {' | '.join([*cells, ''][:2])} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["LIS640_HOME"] = str(Path("home").resolve())
        main()
