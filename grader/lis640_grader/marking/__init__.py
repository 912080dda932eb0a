"""Reads and marks typed answers. Imports neither torch nor sympy."""

from .formulas import mark_formula
from .marks import mark
from .outcome import Mark, Unreadable
from .reading import Reading, how_to_answer, read, typed, value_at

__all__ = [
    "Mark",
    "Reading",
    "Unreadable",
    "how_to_answer",
    "mark",
    "mark_formula",
    "read",
    "typed",
    "value_at",
]
