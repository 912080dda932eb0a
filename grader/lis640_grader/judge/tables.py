"""Sets a driver's table, such as a network's layers, beside the reference's."""

import itertools

from ..wire import Table


def first_difference(yours: Table, expected: Table) -> tuple[str, Table]:
    """A sentence, and the rows up to the first that differs. Both are empty if none does."""
    header, *rows = expected
    for number, (mine, right) in enumerate(itertools.zip_longest(yours[1:], rows), start=1):
        if mine != right:
            blank = ("nothing more", *[""] * (len(header) - 1))
            table = (
                ("", *header),
                *((str(n), *row) for n, row in enumerate(rows[: number - 1], start=1)),
                (f"{number} yours", *(mine or blank)[: len(header)]),
                (f"{number} expected", *(right or blank)),
            )
            return f"The first difference is in row {number} of the table.", table
    return "", ()
