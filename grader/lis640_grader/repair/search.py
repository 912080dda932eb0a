"""Mends one fault after another. An edit counts only if the cases prove it, judged as ever."""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from ..edits.rule import Kind
from ..sandbox import Stopped
from ..wire import Run
from .bench import BUDGET, Answer, Bench, State, Version
from .candidates import Candidates
from .findings import Change, Fault, Findings
from .inquiry import Inquiry
from .provable import idle_statements, provable_faults

MAX_FAULTS = 3
MAX_PLACES = 3
ROUND_SHARE = 0.65  # of the budget that is left, for finding one fault
MAX_BATCH_SHARE = 0.05
MAX_HALFWAY = 4
# An edit that mends it all ends the search, once those up to this much dearer have been tried.
MARGIN = 1.5
# One that mends a part may be making up for a fault further back, so the search goes on for longer.
PART_MARGIN = 2.5
# These can make up for one another, at any point of a calculation.
MOVABLE = Kind.SIGN, Kind.FACTOR, Kind.TERM, Kind.EXTRA, Kind.OPERATION, Kind.OPERATOR, Kind.NUMBER


def search(
    answer: Answer, run: Run, known: Sequence[Change] = (), trusted: Collection[str] = ()
) -> Findings:
    """`known` mend other exercises that this one calls, and the `trusted` ones pass."""
    standard, bench = answer.standard, Bench(answer)
    if standard.key.rubric:  # each try would train a network
        return Findings(idle_statements(answer.functions))
    state = State(standard, (), run, standard.checks(run))
    first, findings = None, Findings()
    pending: list[Fault] = []
    with suppress(Stopped):
        for _ in range(MAX_FAULTS):
            inquiry = Inquiry(bench, state)
            first = first or inquiry
            found = _Round(bench, state, inquiry.candidates(known, trusted)).best()
            if not found:
                break
            pending.append(_fault(found))
            if mended := found[0].state.mends(state):
                one_slip = mended if len(pending) == 1 else frozenset()
                is_complete = not found[0].state.wrong
                faults = *findings.faults, *pending
                findings = Findings(faults, findings.mended | one_slip, None, is_complete)
                pending = []
            state = found[0].state
            if not state.wrong or bench.spent > BUDGET:
                break
    if not first:
        return findings
    faults = findings.faults or provable_faults(first)
    return Findings(faults, findings.mended, first.ran, findings.is_complete)


@dataclass(frozen=True)
class _Progress:
    cost: float
    change: Change
    state: State


def _fault(found: Sequence[_Progress]) -> Fault:
    best = found[0].change
    changes = tuple(progress.change for progress in found)
    return Fault(best.function, tuple(best.lines), best.kind.value, best.kind, changes)


@dataclass
class _Round:
    """Each edit meets the smallest failing case first, and few get further."""

    bench: Bench
    state: State
    candidates: Candidates
    found: list[_Progress] = field(default_factory=list)  # equally good, at different places
    halfway: list[tuple[float, Change]] = field(default_factory=list)  # mend that case alone
    silenced: tuple[float, Change] | None = None  # only stops it from raising
    seen: set[str] = field(default_factory=set)

    def best(self) -> list[_Progress]:
        bench, size = self.bench, 2.0
        limit = bench.spent + ROUND_SHARE * (BUDGET - bench.spent)
        while bench.spent < limit and (batch := self._batch(int(size))):
            self._sift(batch)
            size = max(min(size * 1.5, MAX_BATCH_SHARE * BUDGET / bench.price), 1)
        if not self.found:
            for cost, change in self.halfway[:MAX_HALFWAY]:
                self._confirm(cost, change)
        if not self.found and self.silenced:
            state = bench.state(self._version(self.silenced[1]))
            return [_Progress(*self.silenced, state)] if state else []
        return self.found

    def _batch(self, size: int) -> list[tuple[float, Change, bytes]]:
        batch: list[tuple[float, Change, bytes]] = []
        while len(batch) < size and (candidate := self.candidates.next(*self._wanted())):
            cost, change = candidate
            if self._is_settled(change):
                continue
            version = self._version(change)
            if version[-1].source not in self.seen:
                self.seen.add(version[-1].source)
                if packed := self.bench.pack(version, len(change.function.parents)):
                    batch.append((cost, change, packed))
        return batch

    def _wanted(self) -> tuple[float, Sequence[Kind]]:
        if not self.found:
            return math.inf, ()
        best = self.found[0]
        if best.state.wrong:
            return best.cost + PART_MARGIN, ()
        if len(self.found) == MAX_PLACES:
            return -math.inf, ()
        return best.cost + MARGIN, MOVABLE if best.change.kind in MOVABLE else [best.change.kind]

    def _is_settled(self, change: Change) -> bool:
        """Whether its line is already known to be able to mend it all."""
        return any(not each.state.wrong and _overlap(each.change, change) for each in self.found)

    def _sift(self, batch: list[tuple[float, Change, bytes]]) -> None:
        bench, state = self.bench, self.state
        first, *others = state.failing
        runs = bench.runs([packed for *_, packed in batch], [first])
        before = state.wrong_in(first)
        for (cost, change, packed), run in zip(batch, runs, strict=True):
            if not self.silenced and run.layouts[first] and not state.run.layouts[first]:
                is_shaped = run.layouts[first] == bench.standard.key.accepted[0].layouts[first]
                self.silenced = (cost, change) if is_shaped and not run.forbidden else None
            mended = before - (wrong := bench.wrong_in(run, first))
            if not wrong < before or self._is_settled(change) or cost > self._wanted()[0]:
                continue
            if wrong and bench.standard.key.is_one_result:
                continue
            # The smallest case is often too plain to tell a right edit from a lucky one.
            for case in others[len(others) // 2 :][:1]:
                (run,) = bench.runs([packed], [case])
                if mended <= bench.wrong_in(run, case):
                    self.halfway.append((cost, change))
                    break
            else:
                self._confirm(cost, change)

    def _confirm(self, cost: float, change: Change) -> None:
        state = self.bench.state(self._version(change))
        if not state or not state.wrong < self.state.wrong:
            return
        progress = _Progress(cost, change, state)
        if not self.found or self._merit(state) > self._merit(self.found[0].state):
            if state.mends(self.state) or (cost, change) in self.halfway:
                self.found = [progress]
            else:
                self.halfway.append((cost, change))
        elif state.wrong == self.found[0].state.wrong and len(self.found) < MAX_PLACES:
            is_new = not any(_overlap(each.change, change) for each in self.found)
            self.found += [progress] if is_new else []

    def _merit(self, state: State) -> tuple[int, int]:
        return len(state.mends(self.state)), -len(state.wrong)

    def _version(self, change: Change) -> Version:
        same = change.function.file, change.function.first
        return *(f for f in self.state.version if (f.file, f.first) != same), change.edited


def _overlap(one: Change, other: Change) -> bool:
    return one.function.file == other.function.file and not {*one.lines}.isdisjoint(other.lines)
