"""Counts, points, lists and control characters as words."""

import re
from collections.abc import Sequence

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def counted(count: float, noun: str) -> str:
    return f"{count:g} {noun}" if abs(count) == 1 else f"{count:g} {noun}s"


def points_text(points: float) -> str:
    return counted(points, "point")


def first_few(texts: Sequence[str], most: int) -> list[str]:
    return [*texts] if len(texts) <= most + 1 else [*texts[:most], f"and {len(texts) - most} more"]


def with_controls_shown(text: str) -> str:
    """Escape codes and changes of direction are spelt out, so that they cannot act."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)
