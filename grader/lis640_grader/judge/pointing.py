"""Tells where the faults are: in words for the student, as data, and as edits for a grader."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ..reading.sources import file_and_cell
from ..repair.findings import MAX_SHOWN, Fault
from ..result import ExerciseResult, Line
from .patterns import listed

MAX_LINES = 3


def pointed(result: ExerciseResult, faults: Sequence[Fault]) -> ExerciseResult:
    """Each fault's likeliest line comes before any other place at which one could be mended."""
    first = [(fault.function.place, fault.lines[0]) for fault in faults]
    rest = [(fault.function.place, line) for fault in faults for line in fault.lines]
    rest += [(c.function.place, c.lines[0]) for fault in faults for c in fault.changes]
    spots = list(dict.fromkeys(first + rest))[:MAX_LINES]
    edits = (fault.changes[0].difference for fault in faults if fault.changes)
    return replace(result, lines=tuple(line_at(*spot) for spot in spots), edit="\n".join(edits))


def line_at(place: str, number: int) -> Line:
    return Line(*file_and_cell(place), number)


def pointers(faults: Sequence[Fault], line: Callable[[str, int], str | None]) -> Iterator[str]:
    for fault in faults:
        place, numbers = fault.function.place, sorted(fault.lines[:MAX_LINES])
        yield f"Look at {place}, {_numbered(numbers)}: {fault.words}."
        for number in numbers:
            yield f"  {number} | {(line(place, number) or '').strip()[:MAX_SHOWN]}"
        others = [
            f"{'' if c.function.place == place else f'{c.function.place}, '}line {c.lines[0]}"
            for c in fault.changes[1:]
        ]
        if others:
            yield f"A change to {' or '.join(others)} would do as well."


def _numbered(numbers: Sequence[int]) -> str:
    return f"line{'s' if numbers[1:] else ''} {listed([*map(str, numbers)])}"
