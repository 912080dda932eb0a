"""Mends one fault after another. An edit counts only if the cases prove it, judged as ever."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from ..edits.rule import EditKind
from ..sandbox import Stopped
from .failing_case import FailingCase
from .findings import Change, FaultyLine, Findings
from .provable import provable_faults
from .rounds import Mend, Round
from .state import State
from .suspects import feeders
from .trying import BUDGET, Repairable, TrialRunner

MAX_FAULTS = 3
MAX_LEADS = 2
# Shares of what is left of the budget: for one edit that mends an output, then for each lead.
FIRST_SHARE, LEAD_SHARE = 0.4, 0.35


def search(
    answer: Repairable, state: State, known: Sequence[Change], trusted: Collection[str]
) -> Findings:
    """`known` mend other exercises that this one calls, and the `trusted` ones pass."""
    runner = TrialRunner(answer)
    try:
        failing = FailingCase(runner, state, known, trusted)
    except Stopped:
        return Findings()
    steps = _steps(runner, failing, BUDGET, MAX_FAULTS)
    is_complete = bool(steps) and not steps[-1].after.wrong
    # Many edits stop an exception, and so free the outputs that it had kept back.
    is_proof = is_complete or not failing.failure
    faults = _faults(steps) if is_proof else ()
    return Findings(
        faults or provable_faults(failing), _one_edit_from_right(steps), failing.ran, is_complete
    )


def _steps(runner: TrialRunner, failing: FailingCase, until: float, most: int) -> list[Mend]:
    """Up to `most` edits, one after the other, of which the last mends an output."""

    def part(share: float) -> float:
        return runner.spent + share * (until - runner.spent)

    def after(step: Mend, until: float) -> list[Mend]:
        with suppress(Stopped):
            if step.after.wrong and most > 1 and runner.spent < until:
                return _steps(runner, failing.of(step.after), until, most - 1)
        return []

    round = Round(runner, failing.state, failing.proposals())
    step = round.search(part(FIRST_SHARE))
    for lead in round.leads(part(LEAD_SHARE))[:MAX_LEADS] if not step and most > 1 else ():
        if lead.mended:
            return [lead, *after(lead, until)]
        if rest := after(lead, part(LEAD_SHARE)):
            return [lead, *rest]
    step = step or round.search(until)
    return [step, *after(step, until)] if step else []


def _faults(steps: Sequence[Mend]) -> tuple[FaultyLine, ...]:
    """Two edits of one line are one fault."""
    faults: list[FaultyLine] = []
    for step in steps:
        best = step.changes[0]
        if faults and best.overlaps(last := faults[-1].changes[0]):
            faults[-1] = replace(faults[-1], changes=(last.then(best),))
        else:
            before = feeders(best) if best.kind.is_movable or best.kind is EditKind.INDEX else ()
            lines, words = tuple(best.lines), best.kind.value
            faults.append(FaultyLine(best.function, lines, words, best.kind, step.changes, before))
    return tuple(faults)


def _one_edit_from_right(steps: Sequence[Mend]) -> frozenset[str]:
    """The outputs that take one edit of their own, with none before it that mended nothing."""
    found: dict[str, bool] = {}
    for last, step in zip([None, *steps], steps, strict=False):
        for name in step.mended:  # and perhaps again later, on its edges
            found.setdefault(name, not last or bool(last.mended))
    return frozenset(name for name, is_one_edit in found.items() if is_one_edit)
