"""Tells where the faults are: in words for the student, as data, and as edits for a grader."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ..reading.sources import file_and_cell
from ..repair.findings import MAX_PLACES, MAX_SHOWN, FaultyLine
from ..result import ExerciseResult, Line
from .patterns import listed


def pointed(result: ExerciseResult, faults: Sequence[FaultyLine]) -> ExerciseResult:
    """Each fault's likeliest line comes before any other place at which one could be mended."""
    first = [(fault.function.place, fault.lines[0]) for fault in faults]
    rest = [(fault.function.place, line) for fault in faults for line in fault.lines]
    rest += [spot for fault in faults for spot in fault.elsewhere]
    spots = list(dict.fromkeys(first + rest))[:MAX_PLACES]
    edits = (fault.changes[0].difference for fault in faults if fault.changes)
    return replace(result, lines=tuple(line_at(*spot) for spot in spots), edit="\n".join(edits))


def line_at(place: str, number: int) -> Line:
    return Line(*file_and_cell(place), number)


def pointers(faults: Sequence[FaultyLine], line: Callable[[str, int], str | None]) -> Iterator[str]:
    for fault in faults:
        place, numbers = fault.function.place, sorted(fault.lines[:MAX_PLACES])
        yield f"Look at {place}, {_numbered(numbers)}: {fault.words}."
        for number in numbers:
            yield f"  {number} | {(line(place, number) or '').strip()[:MAX_SHOWN]}"
        others = [f"line {n}" if at == place else f"{at}, line {n}" for at, n in fault.elsewhere]
        if others:
            yield f"A change to {' or '.join(others)} would do as well."


def _numbered(numbers: Sequence[int]) -> str:
    return f"line{'s' if numbers[1:] else ''} {listed([*map(str, numbers)])}"
