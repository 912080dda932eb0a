"""What the search found out about a wrong answer."""

from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from ..edits.function import Edit, Function, Splice
from ..edits.rule import EditKind

MAX_PLACES = 3
MAX_SHOWN = 200  # characters of a line


@dataclass(frozen=True)
class Change:
    """An edit of one of the student's functions."""

    function: Function
    edit: Edit
    kind: EditKind

    @cached_property
    def lines(self) -> list[int]:
        starts = (splice.start for splice in self.edit.splices)
        return list(dict.fromkeys(map(self.function.line_at, starts)))

    @property
    def edited(self) -> Function:
        return self.function.edited(self.edit.splices)

    def overlaps(self, other: "Change") -> bool:
        return self.function.file == other.function.file and not {*self.lines}.isdisjoint(
            other.lines
        )

    def then(self, later: "Change") -> "Change":
        """This change and a later one of the same function, as one."""
        old, new = (f.source.split("\n") for f in (self.function, later.edited))
        changed = [n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b]
        starts = {n: self.function.position(n + 1, 0) for n in changed}
        splices = (Splice(start, start + len(old[n]), new[n]) for n, start in starts.items())
        return Change(self.function, Edit(tuple(splices)), self.kind) if changed else self

    @property
    def difference(self) -> str:
        before, after = (version.source.split("\n") for version in (self.function, self.edited))
        pairs = [pair for pair in zip_longest(before, after, fillvalue="") if pair[0] != pair[1]]
        old, new = (
            [line.rstrip(" \\")[:MAX_SHOWN] for line in side] for side in zip(*pairs, strict=True)
        )
        rows = [f"-{line}" for line in old if line] + [f"+{line}" for line in new if line.strip()]
        return "\n".join([f"{self.function.place}, line {self.lines[0]}:", *rows])


@dataclass(frozen=True)
class FaultyLine:
    function: Function
    lines: tuple[int, ...]
    words: str  # what is wrong there, for the student
    kind: EditKind | None = None
    # The changes that mend it, the likeliest first. Each would do alone.
    changes: tuple[Change, ...] = ()
    # Lines that work out a value for the edited one alone, so that the edit could be made there.
    feeders: tuple[int, ...] = ()

    @property
    def elsewhere(self) -> list[tuple[str, int]]:
        """The other lines at which it could be mended, by place and number."""
        others = [(change.function.place, change.lines[0]) for change in self.changes[1:]]
        others += [(self.function.place, line) for line in self.feeders]
        return list(dict.fromkeys(others))[: MAX_PLACES - 1]


@dataclass(frozen=True)
class Findings:
    faults: tuple[FaultyLine, ...] = ()
    mended: frozenset[str] = frozenset()  # the outputs that are one edit from right
    ran: frozenset[str] | None = None  # the functions that the failing case ran, if that is known
    is_complete: bool = False  # whether the faults' changes make it pass
