"""Counts, points and lists as words."""

from collections.abc import Sequence


def counted(count: float, noun: str) -> str:
    return f"{count:g} {noun}" if abs(count) == 1 else f"{count:g} {noun}s"


def points_text(points: float) -> str:
    return counted(points, "point")


def first_few(texts: Sequence[str], most: int) -> list[str]:
    return [*texts] if len(texts) <= most + 1 else [*texts[:most], f"and {len(texts) - most} more"]
