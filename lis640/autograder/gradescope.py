"""What Gradescope's run_autograder runs, with the /autograder folder as its argument."""

import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lis640.marking.bundle import KEYS, grade_folder
from lis640.render.terminal import as_text
from lis640.storage.files import write_atomically
from lis640_grader.result import ExerciseResult, SubmissionResult


def main(root: Path) -> None:
    """If this fails, the results.json that run_autograder wrote at its start stands."""
    started, results = time.monotonic(), root / "results"
    private = [results, root / "submission_metadata.json"]
    graded = grade_folder(root / "submission", root / "source" / KEYS, private)
    content = _results(*graded) | {"execution_time": round(time.monotonic() - started)}
    write_atomically(results / "results.json", json.dumps(content, allow_nan=False).encode())


def _results(report: SubmissionResult, questions: Sequence[ExerciseResult]) -> dict[str, Any]:
    tests = [_test(result, "visible") for result in report.exercises]
    tests += [_test(result, "after_published") for result in questions]
    later = ["The marks for questions are shown once grades are published."] if questions else []
    return {
        "score": round(sum(test["score"] for test in tests), 4),
        "output": "\n".join([*report.notes, *later]),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": [test | {"number": str(number)} for number, test in enumerate(tests, 1)],
    }


def _test(result: ExerciseResult, visibility: str) -> dict[str, Any]:
    return {
        "name": result.name,
        "score": result.score,
        "max_score": result.max_score,
        "status": "passed" if result.status == "passed" else "failed",
        "output": as_text([result]),
        "output_format": "text",
        "visibility": visibility,
    }


if __name__ == "__main__":
    main(Path(sys.argv[1]))
