"""Helpers for putting a question's numbers into its prose and figures."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from .answers import as_lists
from .model import Series


def num(value: Any, decimals: int = 4) -> str:
    """A number with at most so many decimals and no trailing zeros."""
    text = f"{round(float(value), decimals) + 0.0:.{decimals}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def factor(value: Any, decimals: int = 4) -> str:
    """Like `num`, in brackets when negative, to stand after an operator."""
    text = num(value, decimals)
    return f"({text})" if text.startswith("-") else text


def tex_array(values: Any, decimals: int = 4) -> str:
    """A vector or a matrix in LaTeX, without the dollar signs."""
    values = as_lists(values)
    if not isinstance(values[0], list):
        return f"[{', '.join(num(value, decimals) for value in values)}]"
    rows = r" \\ ".join(" & ".join(num(value, decimals) for value in row) for row in values)
    return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"


def pipe_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines: list[Sequence[object]] = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def series(label: str, x: Any, y: Any, style: Literal["line", "points"] = "line") -> Series:
    def rounded(values: Any) -> tuple[float, ...]:
        return tuple(float(f"{float(value):.5g}") for value in values)

    return Series(label, rounded(x), rounded(y), style)


def curve(label: str, function: Callable[[float], Any], low: float, high: float) -> Series:
    x = [low + (high - low) * step / 80 for step in range(81)]
    return series(label, x, map(function, x))
