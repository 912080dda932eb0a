"""How long the quiz takes to ask its first question, in units of `python -c "import sympy"`.

python benchmarks/quiz.py        # about two minutes; CPU time, the least of three runs
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from lis640_exercises import TOPICS

SEEDS = range(3)


def cpu_seconds(*command: str | Path) -> float:
    def once() -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    return min(once() for _ in range(3))


def main() -> None:
    sympy, torch = (cpu_seconds(sys.executable, "-c", f"import {m}") for m in ("sympy", "torch"))
    print(f"import sympy: {sympy:.2f} s; import torch: {torch / sympy:.1f} times that")
    lis640 = Path(sys.executable).with_name("lis640")
    for topic in TOPICS:
        slowest = max(cpu_seconds(lis640, "quiz", topic, "--seed", str(seed)) for seed in SEEDS)
        print(f"{topic}: {slowest / sympy:.1f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["LIS640_HOME"] = home
        main()
