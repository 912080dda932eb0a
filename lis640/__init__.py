"""Auto-graded exercises, quizzes and exams for an introductory deep-learning course.

The names here load on first use, so that the command starts at once.
"""

import importlib
from typing import Any

_HOMES = {
    "answer": "student.notebook.answering",
    "check": "student.notebook.checks",
    "quiz": "student.notebook.quizzing",
    "show": "student.notebook.showing",
    "start": "live.start",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
