"""Grades one class with lis640, otter-grader and nbgrader, and prints a Markdown table.

    python benchmarks/classroom.py        # about five minutes on two cores; Linux

The class is that of sample_class.py: distinct notebooks with ten pairs or steps each, from sigmoid
to Adam, loop-written and vectorised, a third of them with bugs.

- lis640 is timed as the whole command, from the Canvas zip into an empty output folder, with pages,
  report and exports. The figure is the median of three runs. Its keys have been built beforehand,
  as the peers' autograders have; a further row shows a first run, which builds them too.
- Where no bug has a name, the exercises declare no mistakes, and the bugs that a general pattern
  would name are not handed out. Every mark then hangs on the search for an edit.
- Each peer grades the first 20 notebooks, without Docker, in as many processes as there are cores.
  Its tests have one small case per function, and its start-up is paid once per process.
- Memory is the peak of the proportional set sizes (PSS) of all of a tool's processes, summed. It is
  sampled in a run of its own, because sampling takes time.
- Every run's grades are checked. lis640 must find exactly the students who have bugs, and a peer
  must give full marks to those who have none.

nbgrader is installed on first use, into an environment of its own under the user's cache folder.
"""

import argparse
import csv
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import peers
import platformdirs
import psutil
from peers import Run
from sample_answers import ANSWERS, QUESTIONS
from sample_class import sample, write_class

CORES = len(os.sched_getaffinity(0))
SAMPLING_SECONDS = 0.05


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder, self._numbers = folder, itertools.count()
        os.environ.update(LIS640_HOME=str(folder / "home"), OMP_NUM_THREADS="1")

    def fresh(self) -> Path:
        return self.folder / f"run{next(self._numbers)}"

    def lis640(self, count: int, nameless: bool = False) -> Run:
        download, out = self.folder / f"class{count}-{nameless}", self.fresh()
        if not download.exists():
            write_class(download, count, nameless)
        command = [Path(sys.executable).with_name("lis640"), "grade", "submissions.zip", "--class"]
        command += ["--assignment", "hw1.toml", "--seed", "2718281828", "--out", out]

        def scores() -> dict[str, float]:
            rows = csv.DictReader((out / "grades.csv").read_text("utf-8-sig").splitlines())
            return {row["id"]: float(row["score"]) for row in rows}

        return Run([(command, download)], scores)

    def seconds(self, run: Run) -> float:
        start = time.perf_counter()
        self._finish(self._start(run))
        return time.perf_counter() - start

    def peak_megabytes(self, run: Run) -> float:
        processes, peak = self._start(run), 0
        while any(process.poll() is None for process in processes):
            peak = max(peak, sum(map(_pss, psutil.Process().children(recursive=True))))
            time.sleep(SAMPLING_SECONDS)
        self._finish(processes)
        return peak / 2**20

    def _start(self, run: Run) -> list[subprocess.Popen]:
        with (self.folder / "log").open("w") as log:
            return [
                subprocess.Popen(command, cwd=cwd, stdout=log, stderr=log)
                for command, cwd in run.commands
            ]

    def _finish(self, processes: list[subprocess.Popen]) -> None:
        if any([process.wait() for process in processes]):  # noqa: C419 (waits for all)
            sys.exit((self.folder / "log").read_text())


def _pss(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_full_info().pss
    return 0


def time_lis640(bench: Bench, count: int, nameless: bool = False) -> float:
    run = bench.lis640(count, nameless)
    seconds = bench.seconds(run)
    if _full_marks(run, count, len(ANSWERS)) != _without_bugs(count):
        sys.exit("lis640 did not find exactly the students who have bugs.")
    return seconds


def time_peer(bench: Bench, prepare: Callable[[Path, int], Run], count: int) -> tuple[float, float]:
    """Its seconds, and its peak memory while each process grades two notebooks."""
    memory = bench.peak_megabytes(prepare(bench.fresh(), min(count, 2 * CORES)))
    run = prepare(bench.fresh(), count)
    seconds = bench.seconds(run)
    if not _without_bugs(count) <= _full_marks(run, count, len(QUESTIONS)):
        sys.exit(f"A peer failed right answers, so its time means nothing: {run.scores()}")
    return seconds, memory


def _full_marks(run: Run, count: int, points: int) -> set[str]:
    scores = run.scores()
    if len(scores) != count:
        sys.exit(f"Only {len(scores)} of {count} notebooks were graded.")
    return {id for id, score in scores.items() if score == points}


def _without_bugs(count: int) -> set[str]:
    return {student.id for student in map(sample, range(count)) if not student.wrong}


def measure(bench: Bench, count: int, large: int, few: int, repeats: int) -> list[tuple]:
    """Rows of a title, a number of notebooks, seconds and megabytes."""
    command = peers.install_nbgrader(platformdirs.user_cache_path("lis640-benchmark") / "nbgrader")
    first = time_lis640(bench, count)
    usual = statistics.median(time_lis640(bench, count) for _ in range(repeats))
    time_lis640(bench, count, nameless=True)  # builds its keys
    nameless = statistics.median(time_lis640(bench, count, True) for _ in range(repeats))
    rows = [
        ("lis640", count, usual, bench.peak_megabytes(bench.lis640(count))),
        ("lis640, building its keys too", count, first, None),
        ("lis640, when no bug has a name", count, nameless, None),
        ("lis640", large, time_lis640(bench, large), bench.peak_megabytes(bench.lis640(large))),
    ]
    for title, prepare in {
        "nbgrader": lambda folder, n: peers.nbgrader(folder, n, CORES, command),
        "otter-grader": lambda folder, n: peers.otter(folder, n, CORES),
    }.items():
        rows.append((title, few, *time_peer(bench, prepare, few)))
    return rows


def print_table(rows: list[tuple]) -> None:
    (_, count, usual, _), _, _, (_, large, longer, _), _, (_, few, otter, _) = rows
    print("| Grader | Notebooks | Seconds | Notebooks a second | Against otter | Peak memory |")
    print("|---|--:|--:|--:|--:|--:|")
    for title, graded, seconds, megabytes in rows:
        rate, memory = graded / seconds, f"{megabytes:,.0f} MB" if megabytes else ""
        ratio = rate / (few / otter)
        print(f"| {title} | {graded:,} | {seconds:.1f} | {rate:.2f} | {ratio:.1f}× | {memory} |")
    print(f"\n{large:,} take {longer / usual:.1f} times as long as {count}, on {CORES} cores.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--students", type=int, default=200, help="the size of the class")
    parser.add_argument("--large", type=int, default=2000, help="the size of the large class")
    parser.add_argument("--sample", type=int, default=20, help="how many each peer grades")
    parser.add_argument("--repeats", type=int, default=3, help="how often lis640 is timed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        print_table(
            measure(bench, options.students, options.large, options.sample, options.repeats)
        )


if __name__ == "__main__":
    main()
