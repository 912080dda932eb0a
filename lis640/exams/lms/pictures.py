"""Figures as named image files."""

import functools
import hashlib

from lis640.practice.figures import figure_bytes
from lis640_grader.questions import Plot


@functools.lru_cache(maxsize=1000)
def picture(plots: tuple[Plot, ...]) -> tuple[str, bytes]:
    """A name that tells nothing of the answer, and the PNG."""
    png = figure_bytes(plots, "png")
    return f"{hashlib.sha256(png).hexdigest()[:16]}.png", png
