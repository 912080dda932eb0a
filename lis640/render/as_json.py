"""Results as `--json` prints them."""

import json
from collections.abc import Iterable
from typing import Any

import msgspec

from lis640_grader.result import SubmissionResult


def submission_data(result: SubmissionResult) -> dict[str, Any]:
    totals = {"id": result.id, "score": result.score, "max_score": result.max_score}
    return totals | dict(msgspec.to_builtins(result))


def results_json(results: Iterable[SubmissionResult], **more: Any) -> str:
    return json.dumps({"submissions": [submission_data(result) for result in results], **more})
