"""What Otter's test files call. Those that were handed out import it by this name."""

from collections.abc import Mapping
from typing import Any

from lis640.render.terminal import as_text
from lis640.student.notebook.checks import results_for


def require(name: str, scope: Mapping[str, Any]) -> None:
    """Raises AssertionError with the feedback, unless the exercise passes."""
    results = results_for(name, scope)
    if any(result.status != "passed" for result in results):
        raise AssertionError(f"\n{as_text(results)}")
