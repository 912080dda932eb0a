"""Reads and marks typed answers. Imports neither torch nor sympy."""

from .formulas import mark_formula
from .marks import mark, marking_faults
from .outcome import NEAR_MISS, Mark, Unreadable
from .reading import Reading, how_to_answer, read, typed, value_at

__all__ = [
    "NEAR_MISS",
    "Mark",
    "Reading",
    "Unreadable",
    "how_to_answer",
    "mark",
    "mark_formula",
    "marking_faults",
    "read",
    "typed",
    "value_at",
]
