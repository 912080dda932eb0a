"""How often a slip gets the right line, and how long a check with the search takes.

    python benchmarks/lines.py        # about three minutes

The slips are those of slips/, which a model wrote without a look at the search or the course's
mistakes. Each is graded in a confined worker. Those of the built-in course are then timed through
`lis640.check`, as in a notebook, but for `train_cnn`, which is never searched.
"""

import contextlib
import io
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from commands import least
from sample_slips import Slip, slips_in

import lis640
from lis640.assessment.source import Source
from lis640.student.sandbox import start_sandbox
from lis640_grader.grading import Grader
from lis640_grader.listing import PUBLIC_SEED
from lis640_grader.reading import submission_from_files

HERE = Path(__file__).resolve().parent
NUMPY_COURSE = HERE.parent / "examples/numpy_course/homework.toml"
OUTCOMES = "the right line first", "the right line, not first", "no line", "only wrong lines"


def outcomes(source: Source, slips: list[Slip]) -> Counter[str]:
    keys = source.course.keys(source.course.listings, seed=1, points={})
    grader, found = Grader(keys), Counter()
    with start_sandbox(trust=False) as sandbox:
        sandbox.prepare(grader.plans())
        for slip in slips:
            submission = submission_from_files("sample", {"answers.py": slip.source.encode()})
            (result,) = grader.grade(submission, [slip.exercise], sandbox.lane()).exercises
            right = [line.line in slip.lines for line in result.lines]
            found[OUTCOMES[2 if not right else 0 if right[0] else 1 if any(right) else 3]] += 1
    return found


def seconds_to_check(slip: Slip, number: int) -> float:
    path = Path(f"answers{number}.py")
    path.write_text(slip.source)
    answer = runpy.run_path(str(path))[slip.exercise]
    with contextlib.redirect_stdout(io.StringIO()):
        start = time.perf_counter()
        checked = lis640.check(answer)
    seconds = time.perf_counter() - start
    assert not checked
    return seconds


def main() -> None:
    built_in, numpy = Source(), Source(NUMPY_COURSE)
    sets = {built_in: [], numpy: []}
    for path in sorted((HERE / "slips").glob("*.py")):
        source = numpy if path.stem == "numpy_course" else built_in
        sets[source] += slips_in(path, source.course.listings)
    total = sum(map(len, sets.values()))
    print(f"| {total} slips | {' | '.join(OUTCOMES)} |\n|---|--:|--:|--:|--:|")
    found = sum((outcomes(source, slips) for source, slips in sets.items()), Counter())
    print(f"| Share | {' | '.join(f'{found[each] / total:.1%}' for each in OUTCOMES)} |")

    unit = least(lambda: subprocess.run([sys.executable, "-c", "import torch"], check=True), runs=5)
    timed = [slip for slip in sets[built_in] if slip.exercise != "train_cnn"]
    built_in.course.keys(built_in.course.listings, seed=PUBLIC_SEED, points={})
    times = [seconds_to_check(slip, number) for number, slip in enumerate(timed)]
    print(
        f"\n| `lis640.check`, {len(times)} slips | Seconds | Times `import torch` |\n|---|--:|--:|"
    )
    for title, seconds in ("Median", statistics.median(times)), ("Longest", max(times)):
        print(f"| {title} | {seconds:.2f} | {seconds / unit:.2f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["LIS640_HOME"] = str(Path("home").resolve())
        main()
