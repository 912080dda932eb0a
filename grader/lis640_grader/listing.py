"""An exercise as students are told of it. It holds no solution."""

from dataclasses import dataclass
from typing import Literal

PUBLIC_SEED = 0  # of the cases that students see


@dataclass(frozen=True)
class Listing:
    name: str
    topic: str
    points: float
    lesson: str
    stub: str  # for a method such as `Linear.forward`, that of its whole class
    arrays: Literal["torch", "numpy"]
