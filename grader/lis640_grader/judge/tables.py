"""Sets a driver's table, such as a network's layers, beside the reference's.

A row may have one cell more than the header, never shown: numbers that sum up its values. Such
rows are compared by those numbers instead of by the words in their first cell.
"""

import itertools
import math

from ..wire import Table

Row = tuple[str, ...]


def first_differing_row(yours: Table, expected: Table) -> int | None:
    width, pairs = len(expected[0]), itertools.zip_longest(yours[1:], expected[1:], fillvalue=())
    rows = (n for n, (mine, right) in enumerate(pairs, start=1) if not _agree(mine, right, width))
    return next(rows, None)


def first_difference(yours: Table, expected: Table) -> tuple[str, Table]:
    """A sentence, and the rows up to the first that differs. Both are empty if none does."""
    if (number := first_differing_row(yours, expected)) is None:
        return "", ()
    header, width = expected[0], len(expected[0])
    mine, right = (
        (*(rows[number] if number < len(rows) else ["nothing more"]), *[""] * width)[:width]
        for rows in (yours, expected)
    )
    table = (
        ("", *header),
        *((str(n), *row[:width]) for n, row in enumerate(expected[1:number], start=1)),
        (f"{number} yours", *mine),
        (f"{number} expected", *right),
    )
    alike = ": it looks the same, but its values differ" if mine == right else ""
    return f"The first difference is in row {number} of the table{alike}.", table


def _agree(mine: Row, right: Row, width: int) -> bool:
    if len(right) <= width or len(mine) != len(right):
        return mine == right
    try:
        numbers = zip(mine[width].split(), right[width].split(), strict=True)
        close = all(
            math.isclose(float(a), float(b), rel_tol=1e-3, abs_tol=1e-3) for a, b in numbers
        )
    except ValueError:
        return False
    return close and mine[1:width] == right[1:width]
