"""Finds the lines behind the first row in which a network differs from the reference."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..judge.tables import first_differing_row
from ..wire import LayerUse, Spot, Table


@dataclass(frozen=True)
class WrongLayer:
    near: frozenset[Spot] = frozenset()  # from the last right layer to the next with weights
    made: Spot | None = None  # where the layer is made, if it is itself unlike the expected one
    numbers: tuple[float, ...] = ()  # that the expected row holds


def wrong_layer(yours: Table, expected: Table, uses: Sequence[LayerUse]) -> WrongLayer:
    row = first_differing_row(yours, expected)
    if row is None or any(len(cells) < 3 for cells in yours):
        return WrongLayer()
    places = _uses_of_rows(yours, uses)
    if len(places) < len({use for use in uses if use.parameters}):  # it raised where branches meet
        return WrongLayer()
    before = max((at for number, at in places.items() if number < row), default=0)
    after = next((at for number, at in places.items() if number >= row), len(uses) - 1)
    between = uses[min(before, after) : max(before, after) + 1]
    wanted = expected[row][0] if row < len(expected) else ""
    is_layer = row in places and row < len(expected) and bool(expected[row][2])
    near = {use.made for use in (between[-1:] if is_layer else between) if use.made}
    calls = [use.called for use in between if use.called]
    if calls:
        last = calls[-1][1] + (row not in places) * 3  # the steps after it may be functions
        near |= {(calls[0][0], line) for line in range(calls[0][1], last + 1)}
    is_unlike = is_layer and yours[row][0] != wanted and yours[row][0][:4] == wanted[:4]
    numbers = (float(n) if "." in n else int(n) for n in re.findall(r"[\d.]+", wanted))
    made = uses[places[row]].made if is_unlike else None
    if sum(use.made == made for use in uses) > 1:  # a helper or a loop, which is right elsewhere
        made = None
    return WrongLayer(frozenset(near), made, tuple(dict.fromkeys(numbers)))


def _uses_of_rows(table: Table, uses: Sequence[LayerUse]) -> dict[int, int]:
    """Branches may run in another order than the table's, so layers are known by their size."""
    free = {at: f"{use.parameters:,}" for at, use in enumerate(uses) if use.parameters}
    places = {}
    for number, cells in enumerate(table):
        if (at := next((at for at in free if free[at] == cells[2]), None)) is not None:
            places[number] = at
            del free[at]
    return places
