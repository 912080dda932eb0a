"""Mends one fault after another. An edit counts only if the cases prove it, judged as ever."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from ..edits.rule import Kind
from ..sandbox import Stopped
from .bench import BRIEF_BUDGET, Answer, Bench
from .findings import Change, Fault, Findings
from .inquiry import Inquiry
from .provable import provable_faults, without_effect
from .rounds import Round, Step
from .state import State
from .suspects import feeders

MAX_FAULTS = 3
MAX_LEADS = 2
# Shares of what is left of the budget: for one edit that mends an output, then for each lead.
FIRST_SHARE, LEAD_SHARE = 0.4, 0.35


def search(
    answer: Answer, state: State, budget: int, known: Sequence[Change], trusted: Collection[str]
) -> Findings:
    """`known` mend other exercises that this one calls, and the `trusted` ones pass."""
    if answer.standard.key.rubric:  # each try would train a network
        return Findings(without_effect(answer.functions))
    bench = Bench(answer)
    try:
        inquiry = Inquiry(bench, state, known, trusted)
    except Stopped:
        return Findings()
    steps = _steps(bench, inquiry, budget, MAX_FAULTS)
    is_complete = bool(steps) and not steps[-1].after.wrong
    # Many edits stop an exception, and so free the outputs that it had kept back.
    is_proof = is_complete or not inquiry.failure
    faults = _faults(steps) if is_proof else ()
    return Findings(
        faults or provable_faults(inquiry), _one_edit_from_right(steps), inquiry.ran, is_complete
    )


def _steps(bench: Bench, inquiry: Inquiry, until: float, most: int) -> list[Step]:
    """Up to `most` edits, one after the other, of which the last mends an output."""

    def part(share: float) -> float:
        return bench.spent + share * (until - bench.spent)

    def after(step: Step, until: float) -> list[Step]:
        with suppress(Stopped):
            if step.after.wrong and most > 1 and bench.spent < until:
                return _steps(bench, inquiry.of(step.after), until, most - 1)
        return []

    round = Round(bench, inquiry.state, inquiry.candidates())
    step = round.search(until if until <= BRIEF_BUDGET else part(FIRST_SHARE))
    for lead in round.leads(part(LEAD_SHARE))[:MAX_LEADS] if not step and most > 1 else ():
        if lead.mended:
            return [lead, *after(lead, until)]
        if rest := after(lead, part(LEAD_SHARE)):
            return [lead, *rest]
    step = step or round.search(until)
    return [step, *after(step, until)] if step else []


def _faults(steps: Sequence[Step]) -> tuple[Fault, ...]:
    """Two edits of one line are one fault."""
    faults: list[Fault] = []
    for step in steps:
        best = step.changes[0]
        if faults and best.overlaps(last := faults[-1].changes[0]):
            faults[-1] = replace(faults[-1], changes=(last.then(best),))
        else:
            before = feeders(best) if best.kind.is_movable or best.kind is Kind.INDEX else ()
            lines, words = tuple(best.lines), best.kind.value
            faults.append(Fault(best.function, lines, words, best.kind, step.changes, before))
    return tuple(faults)


def _one_edit_from_right(steps: Sequence[Step]) -> frozenset[str]:
    """The outputs that take one edit of their own, with none before it that mended nothing."""
    found: dict[str, bool] = {}
    for last, step in zip([None, *steps], steps, strict=False):
        for name in step.mended:  # and perhaps again later, on its edges
            found.setdefault(name, not last or bool(last.mended))
    return frozenset(name for name, is_one_edit in found.items() if is_one_edit)
