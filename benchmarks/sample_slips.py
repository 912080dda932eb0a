"""Reads sample answers with slips: right code, with a comment under each line that can go wrong.

    # slip: out = x @ w - b     replaces the line above
    # slip: (left out)          deletes it. (indented) and (dedented) move it
    # slip 2: ...               is one slip together with the others of that number

A slip belongs to the first exercise whose definition ends after it.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

SLIP = re.compile(r"\s*# slip ?(\d*): (.*)")


@dataclass(frozen=True)
class Slip:
    exercise: str
    source: str
    lines: frozenset[int]  # that a TA would point at
    wrong: str


def slips_in(path: Path, exercises: Collection[str]) -> Iterator[Slip]:
    right, marks = [], []
    for line in path.read_text().splitlines():
        if found := SLIP.fullmatch(line):
            marks.append((len(right), *found.groups()))
        else:
            right.append(line)
    ends = sorted(_ends(ast.parse("\n".join(right)), exercises))
    slips = defaultdict(dict)
    for count, (number, group, wrong) in enumerate(marks):
        exercise = next(name for end, name in ends if end >= number)
        slips[exercise, group or -count][number] = wrong
    for (exercise, _), changes in slips.items():
        yield _applied(exercise, right, changes)


def _ends(module: ast.Module, exercises: Collection[str]) -> Iterator[tuple[int, str]]:
    for node in module.body:
        name = getattr(node, "name", "")
        methods = [
            (part, f"{name}.{getattr(part, 'name', '')}") for part in getattr(node, "body", [])
        ]
        yield from (
            (n.end_lineno, full) for n, full in [(node, name), *methods] if full in exercises
        )


def _applied(exercise: str, right: list[str], changes: dict[int, str]) -> Slip:
    lines, faulty = [], set()
    for number, line in enumerate(right, start=1):
        wrong, indent = changes.get(number), line[: len(line) - len(line.lstrip())]
        if wrong == "(left out)":
            faulty |= {len(lines), len(lines) + 1}  # either neighbour
            continue
        moved = {None: line, "(indented)": f"    {line}", "(dedented)": line[4:]}
        lines.append(moved.get(wrong, f"{indent}{wrong}"))
        faulty |= {len(lines)} if wrong else set()
    return Slip(exercise, "\n".join(lines) + "\n", frozenset(faulty), " / ".join(changes.values()))
