"""Results as `--json` prints them."""

import json
from typing import Any

import msgspec

from lis640_grader.result import SubmissionResult


def submission_data(result: SubmissionResult) -> dict[str, Any]:
    totals = {"id": result.id, "score": result.score, "max_score": result.max_score}
    return totals | {"exercises": msgspec.to_builtins(result.exercises), "notes": result.notes}


def result_json(result: SubmissionResult) -> str:
    return json.dumps({"submissions": [submission_data(result)], "graded_on": result.basis})
