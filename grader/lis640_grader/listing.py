"""An exercise as students are told of it. It holds no solution."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Listing:
    name: str
    topic: str
    points: float
    lesson: str
    stub: str  # for a method such as `Linear.forward`, that of its whole class
    arrays: Literal["torch", "numpy"]
