"""Values that expose a finite number where a search for an extreme needs infinity."""

# Beyond 100 and 9999, which real values pass. 1e9 serves as infinity, and costs no marks.
FAR_ABOVE_ZERO, FAR_BELOW_ZERO = {"low": 2e4, "high": 9e4}, {"low": -9e4, "high": -2e4}

FINITE_START = (
    "finite-start",
    "The search starts from a fixed number, and here no value beats that number. Start from the "
    "first value, or from infinity with the sign that always loses.",
)


def from_finite_start(search: str, beaten: str) -> list[dict[str, str]]:
    """Edits after which `search` gives the first or the last position unless `beaten` holds."""
    return [{search: f"{search}.where({beaten}, {position})"} for position in (0, -1)]
