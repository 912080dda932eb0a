"""What an audit found."""

from dataclasses import dataclass

# Equivalent mutants cannot be avoided, but this many mean that the cases are too weak.
MAX_SURVIVORS, MAX_SURVIVING_SHARE = 2, 0.2


@dataclass(frozen=True)
class Audit:
    name: str
    cases: int = 0
    mistakes: int = 0
    seeds: int = 0
    mutants: int = 0
    survivors: tuple[tuple[str, str], ...] = ()  # a line of the reference, and its mutation
    problems: tuple[str, ...] = ()

    @property
    def is_weak(self) -> bool:
        return len(self.survivors) > max(MAX_SURVIVORS, MAX_SURVIVING_SHARE * self.mutants)

    @property
    def is_sound(self) -> bool:
        return not self.problems and not self.is_weak
