"""Times one adjustment in a large class, against importing torch, and prints a Markdown table.

    python benchmarks/adjusting.py [STUDENTS]        # about two minutes for 2,000 on two cores

The class is that of sample_class.py, graded once, with a mark by hand for every student already in
its ledger. Each figure is the median of nine runs of `lis640 adjust`, each for another student, and
counts from the start of the process. The entry is in the ledger before the page shows its comment.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sample_class import write_class

LIS640, RUNS = Path(sys.executable).with_name("lis640"), 9


def seconds(*command: object, cwd: Path | None = None) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), cwd=cwd, check=True, capture_output=True)
    return time.perf_counter() - start


def adjustment(folder: Path, id: str) -> tuple[float, float]:
    """The seconds until the student's page shows it, and until the command ends."""
    page, comment = folder / f"graded/feedback/{id}.html", "Timed."
    command = [LIS640, "adjust", "graded", id, "--task", "adam_step", "--score", "0.5"]
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, "--comment", comment], cwd=folder, stdout=subprocess.PIPE
    ) as process:
        while comment not in page.read_text(encoding="utf-8"):
            if process.poll():
                sys.exit("The adjustment failed.")
            time.sleep(0.002)
        shown = time.perf_counter() - start
        process.communicate()
    return shown, time.perf_counter() - start


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["LIS640_HOME"] = f"{scratch}/home"
        write_class(folder := Path(scratch, "class"), count)
        ids = [str(1000 + number) for number in range(count)]
        options = ["--class", "--assignment", "hw1.toml", "--out", "graded"]
        seconds(LIS640, "grade", "submissions.zip", *options, cwd=folder)
        seconds(
            LIS640, "adjust", "graded", *ids, "--task", "relu_forward", "--score", 1, cwd=folder
        )
        runs = [
            (seconds(sys.executable, "-c", "import torch"), *adjustment(folder, id))
            for id in ids[:: count // RUNS][:RUNS]
        ]
    torch, page, whole = map(statistics.median, zip(*runs, strict=True))
    print(f"| In a class of {count:,} | Seconds | Times `import torch` |\n|---|--:|--:|")
    print(f"| The ledger and the student's page | {page:.2f} | {page / torch:.2f} |")
    print(f"| The report and every table too | {whole:.2f} | {whole / torch:.2f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
