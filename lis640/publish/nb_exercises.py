"""The cells of exercises: each one's lesson, its stub, and its check."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

from lis640.render.cells import Cell, Python, Text
from lis640_grader.listing import Listing

_IMPORTS = {
    "numpy": ["import math", "import numpy as np"],
    "torch": [
        "import math",
        "from collections.abc import Callable, Sequence",
        "from typing import Any",
        "import torch",
        "import torch.nn.functional as F",
        "from torch import Tensor, nn",
    ],
}


def imports_cell(listings: Iterable[Listing], more: Iterable[str] = ()) -> Python:
    """The usual imports, and `more` statements unless those cover them."""
    lines = [line for listing in listings for line in _IMPORTS[listing.arrays]]
    covered = {
        f"{start} import {name}"
        for start, _, names in (line.partition(" import ") for line in lines)
        for name in names.split(", ")
    }
    return Python("\n".join(dict.fromkeys([*lines, *(m for m in more if m not in covered)])))


def exercise_cells(
    listings: Sequence[Listing],
    points: Mapping[str, float],
    solutions: Mapping[str, str] | None = None,
) -> list[Cell]:
    """One without points is needed by another. The methods of a class share its one stub."""
    cells: list[Cell] = []
    owners = list(dict.fromkeys(map(owner_of, listings)))
    together = sorted(listings, key=lambda listing: owners.index(owner_of(listing)))
    for owner, group in itertools.groupby(together, owner_of):
        parts = list(group)
        lessons = (f"### `{p.name}` ({worth(points.get(p.name))})\n\n{p.lesson}" for p in parts)
        cells += [
            Text("\n\n".join(lessons)),
            Python(solutions[owner] if solutions else parts[0].stub),
            Python(f"lis640.check({owner})"),
        ]
    return cells


def owner_of(listing: Listing) -> str:
    return listing.name.partition(".")[0]


def worth(points: float | None) -> str:
    if points is None:
        return "no points, but another exercise builds on it"
    return f"{points:g} point{'s' * (points != 1)}"
