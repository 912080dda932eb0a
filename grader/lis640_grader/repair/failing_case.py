"""Runs the smallest failing case under watch, to learn where edits are worth trying."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from ..edits.function import Function
from ..edits.scope import Scope
from ..wire import SKIP, Library, leaves
from .findings import Change
from .layers import WrongLayer, wrong_layer
from .proposals import Proposals
from .state import State
from .suspects import Evidence, suspects
from .symptoms import odds_of
from .trying import TrialRunner

MAX_CHARACTERS = 30_000  # of a function that is searched
MAX_NODES = 4000
PASSES_ITS_OWN_CASES = 6  # the cost of an edit in another exercise, which is right


class FailingCase:
    def __init__(
        self, runner: TrialRunner, state: State, known: Sequence[Change], trusted: Collection[str]
    ) -> None:
        self._runner, self._known, self._trusted = runner, known, trusted
        self.answer, self.state, self.case = runner.answer, state, state.failing[0]
        self.failure = state.run.failures.get(self.case)
        key, plan = self.answer.standard.key, self.answer.plan
        has_branches = any("if " in function.source for function in self.answer.functions)
        contrast = state.passing[:1] if has_branches and not key.is_one_result else []
        failing, *passing = runner.observe(state.version, [self.case, *contrast])
        self.layer = WrongLayer()
        if self.case in state.run.tables.keys() & key.accepted[0].tables.keys():
            tables = state.run.tables[self.case], key.accepted[0].tables[self.case]
            self.layer = wrong_layer(*tables, failing.layers)
        right, wrong = self._positions()
        raised = self.failure.frames if self.failure else ()
        self.evidence = Evidence(
            failing, next(iter(passing), None), raised, self.layer.near, plan.needs[0], right, wrong
        )

    def of(self, state: State) -> "FailingCase":
        return FailingCase(self._runner, state, self._known, self._trusted)

    @property
    def ran(self) -> frozenset[str]:
        held = self.evidence.failing.held
        return frozenset(f.name for f in self.answer.functions if (f.file, f.first) in held)

    @cached_property
    def functions(self) -> list[Function]:
        """Those that the case ran, as they stand after the edits so far."""
        edited = {(f.file, f.first): f for f in (*self.answer.functions, *self.state.version)}
        return [
            f for spot, f in edited.items() if spot in self.evidence.failing.held and is_searched(f)
        ]

    def proposals(self) -> Proposals:
        proposals = Proposals(odds_of(self.state, self.case))
        for change in (change for change in self._known if change.function in self.functions):
            proposals.add(change)
        for function in self.functions:
            held = self.evidence.failing.held[function.file, function.first]
            costs = suspects(function, self.evidence)
            if {function.name, function.name.partition(".")[0]} & {*self._trusted}:
                costs = {node: cost + PASSES_ITS_OWN_CASES for node, cost in costs.items()}
            proposals.add_edits_of(
                Scope(function, held, self._arrays, self.layer.numbers, costs), costs
            )
        return proposals

    @property
    def _arrays(self) -> Library:
        is_swapped = self.answer.setting.arrays != "as in the stub"
        return "torch" if (self.answer.plan.arrays == "torch") != is_swapped else "numpy"

    def _positions(self) -> tuple[set[int], set[int]]:
        """Of the right and of the wrong values in the returned tuple, unless a driver made that."""
        key, plan = self.answer.standard.key, self.answer.plan
        form = plan.calls[self.case].form
        if key.measure or (plan.driver and plan.driver.text) or not isinstance(form, list):
            return set(), set()
        owners = dict(zip(key.cases[self.case].outputs, _owners(form), strict=True))
        spoilt = {name for _, name in self.state.wrong}
        wrong = {at for name, at in owners.items() if name in spoilt}
        return {*owners.values()} - wrong, wrong


def _owners(form: list[object]) -> Iterator[int]:
    return (at for at, part in enumerate(form) for leaf in leaves(part) if leaf != SKIP)


def is_searched(function: Function) -> bool:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return (
            len(function.source.lstrip()) <= MAX_CHARACTERS and len(function.parents) <= MAX_NODES
        )
    return False
