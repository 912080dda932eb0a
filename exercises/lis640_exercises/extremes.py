"""Values that expose a finite number where a search for an extreme needs infinity."""

# Beyond 100, 1e9, sys.maxsize and 1e30, and well within float32.
HUGE, HUGELY_NEGATIVE = {"low": 1e31, "high": 9e31}, {"low": -9e31, "high": -1e31}

FINITE_START = (
    "finite-start",
    "The search starts from a fixed number, and here no value beats that number. Start from the "
    "first value, or from infinity with the sign that always loses.",
)


def from_finite_start(search: str, beaten: str) -> list[dict[str, str]]:
    """Edits after which `search` gives the first or the last position unless `beaten` holds."""
    return [{search: f"{search}.where({beaten}, {position})"} for position in (0, -1)]
