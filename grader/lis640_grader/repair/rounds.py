"""Looks for one edit. Each meets the smallest failing case first, and few get any further."""

import math
from dataclasses import dataclass

from ..edits.rule import EditKind
from ..wire import Run
from .findings import MAX_PLACES, Change
from .proposals import Proposal, Proposals
from .state import State, Version
from .trying import BUDGET, TrialRunner

MAX_BATCH_SHARE = 0.04  # of the budget
MAX_LEADS_TRIED = 14
# After an edit that works, others that are up to this much less likely get a few more tries.
MARGIN, MORE_TRIES = 1.5, 16
# An edit that mends only a part may be making up for a fault further back, which mends it all.
PART_MARGIN, PART_TRIES = 2.5, 150


@dataclass(frozen=True)
class Mend:
    """Edits that do equally well, at different places and the likeliest first."""

    options: tuple[Proposal, ...]
    before: State
    after: State

    @property
    def changes(self) -> tuple[Change, ...]:
        return tuple(option.change for option in self.options)

    def covers(self, change: Change) -> bool:
        return any(map(change.overlaps, self.changes))

    @property
    def mended(self) -> frozenset[str]:
        return self.after.mends(self.before)

    @property
    def merit(self) -> tuple[int, int]:
        return len(self.mended), -len(self.after.wrong)


class Round:
    def __init__(self, runner: TrialRunner, state: State, proposals: Proposals) -> None:
        self._runner, self._state, self._proposals = runner, state, proposals
        self._case, self._price = state.failing[0], runner.price
        self._size, self._tries, self._last_try = 3.0, 0, math.inf
        self._seen: set[str] = set()
        self._found: Mend | None = None
        # Edits that may be the first of two: they help on that case, or at least do no harm.
        self._helpful: list[Proposal] = []
        self._harmless: list[Proposal] = []

    def search(self, until: float) -> Mend | None:
        """The edit that mends most outputs. It can be asked again, with more of the budget."""
        self._runner.price = self._price
        while self._runner.spent < until and (batch := self._batch()):
            self._sift(batch)
            self._size = max(min(self._size * 1.5, MAX_BATCH_SHARE * BUDGET / self._price), 1)
        return self._found

    def leads(self, until: float) -> list[Mend]:
        """Edits that mend no output, but get some way: the furthest first."""
        steps = []
        hopeful = [*self._helpful[: MAX_LEADS_TRIED // 2], *self._harmless]
        for proposal in hopeful[:MAX_LEADS_TRIED]:
            if self._runner.spent < until and (step := self._step(proposal)):
                is_ahead = step.after.progress > self._state.progress
                steps += [step] if is_ahead or proposal.is_known else []
        return sorted(steps, key=lambda step: step.after.progress, reverse=True)

    def _batch(self) -> list[tuple[Proposal, bytes]]:
        batch: list[tuple[Proposal, bytes]] = []
        while len(batch) < int(self._size) and self._tries < self._last_try:
            if not (proposal := self._proposals.next(self._is_wanted)):
                break
            version = self._version(proposal.change)
            if version[-1].source not in self._seen:
                self._seen.add(version[-1].source)
                self._tries += 1
                if packed := self._runner.pack(version, len(proposal.change.function.parents)):
                    batch.append((proposal, packed))
        return batch

    def _is_wanted(self, kind: EditKind, cost: float, change: Change | None) -> bool:
        """Once an edit works, only those that might be a better account of the fault."""
        if not self._found:
            return True
        best = self._found.options[0]
        if self._found.after.wrong:
            return cost <= best.cost + PART_MARGIN
        if change and self._found.covers(change):
            return False
        if kind is best.change.kind:
            return cost < best.cost + (MARGIN if kind.is_movable else 0)
        return cost <= best.cost and best.change.kind.is_movable

    def _sift(self, batch: list[tuple[Proposal, bytes]]) -> None:
        runner, case = self._runner, self._case
        before = self._state.wrong_in(case)
        runs = runner.runs([packed for _, packed in batch], [case])
        for (proposal, packed), run in zip(batch, runs, strict=True):
            wrong = runner.wrong_in(run, case)
            has_effect = wrong <= before and self._state.differs_from(run, case)
            self._proposals.learn(proposal, has_effect)
            if not self._is_wanted(proposal.change.kind, proposal.cost, proposal.change):
                continue
            if wrong < before and self._holds_elsewhere(packed, before - wrong, bool(wrong)):
                self._confirm(proposal)
            elif wrong < before or self._gains_shape(run) or proposal.is_known:
                self._helpful.append(proposal)
            elif has_effect and run.layouts[case] and self._state.run.layouts[case]:
                self._harmless.append(proposal)

    def _holds_elsewhere(self, packed: bytes, mended: set[str], is_part: bool) -> bool:
        """The smallest case is often too plain to tell a right edit from a lucky one."""
        if is_part and self._runner.standard.key.is_one_result:
            return False
        others = [c for c in self._state.failing[1:] if mended <= self._state.wrong_in(c)]
        cases = self._runner.standard.key.cases
        others = [c for c in others if not cases[c].edge or cases[self._case].edge]
        for case in others[len(others) // 3 :][:1]:
            (run,) = self._runner.runs([packed], [case])
            return not mended <= self._runner.wrong_in(run, case)
        return True

    def _gains_shape(self, run: Run) -> bool:
        key, case = self._runner.standard.key, self._case
        shapes = key.accepted[0].layouts[case]
        layout = self._runner.standard.comparable(run).layouts[case]
        return layout == shapes != self._state.run.layouts[case] and not run.forbidden

    def _confirm(self, proposal: Proposal) -> None:
        step, found = self._step(proposal), self._found
        if not step or not step.after.wrong < self._state.wrong:
            return
        if not step.mended:
            self._helpful.insert(0, proposal)
        elif not found or step.merit > found.merit:
            self._found = step
            more = PART_TRIES if step.after.wrong else MORE_TRIES
            self._last_try = self._tries * (1.5 if proposal.change.kind.adds_work else 1) + more
        elif step.after.wrong == found.after.wrong and not found.covers(proposal.change):
            options = sorted([*found.options, proposal], key=lambda option: option.cost)
            after = (step if options[0] is proposal else found).after
            self._found = Mend(tuple(options[:MAX_PLACES]), self._state, after)

    def _step(self, proposal: Proposal) -> Mend | None:
        after = self._runner.state(self._version(proposal.change))
        return Mend((proposal,), self._state, after) if after else None

    def _version(self, change: Change) -> Version:
        same = change.function.file, change.function.first
        return *(f for f in self._state.version if (f.file, f.first) != same), change.edited
