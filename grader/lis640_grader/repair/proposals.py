"""The changes that are worth trying, the likeliest first. None is worked out before its turn."""

import ast
import heapq
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ..edits import arrays, calls, habits, operators, statements, terms, variables
from ..edits.rule import EditKind, EditRule
from ..edits.scope import Scope
from ..edits.twins import Twins
from ..wire import Spot
from .findings import Change

RULES = [
    found
    for module in (operators, terms, variables, arrays, calls, statements, habits)
    for found in vars(module).values()
    if isinstance(found, EditRule)
]
REPEATED = 0.5  # the least cost of making the same edit in several places
MAX_DOUBT = 5


class Proposal(NamedTuple):
    change: Change
    cost: float  # of the edit itself, wherever it lies and whatever the symptoms
    line: Spot
    node: ast.AST | None = None  # if the same edit may be made again at its twins

    @property
    def is_known(self) -> bool:
        """Whether it mends another exercise, which this one calls."""
        return self.cost == 0


Make = Callable[[], Iterator[Proposal]]
Wanted = Callable[[EditKind, float, Change | None], bool]


class Proposals:
    """`odds` adds to the cost of each kind of edit, as the symptoms suggest."""

    def __init__(self, odds: Mapping[EditKind, float]) -> None:
        self._odds, self._order = odds, itertools.count()
        # By rank, then: the edit's own cost, what its place adds, its kind, and it or its maker.
        self._queue: list[tuple[float, int, float, float, EditKind, Make | Proposal]] = []
        self._twins: dict[str, Twins] = {}
        self._tries, self._effects = Counter[Spot](), Counter[Spot]()
        self._doubts = defaultdict[Spot, float](float)

    def add(self, change: Change) -> None:
        line = change.function.file, change.lines[0]
        self._push(0, 0, change.kind, Proposal(change, 0, line))

    def add_edits_of(self, scope: Scope, suspects: Mapping[ast.AST, float]) -> None:
        self._twins[scope.function.source] = Twins(scope.function)
        levels: dict[float, dict[type, list[ast.AST]]] = defaultdict(lambda: defaultdict(list))
        for node, cost in suspects.items():
            levels[cost][type(node)].append(node)
        for (level, by_type), rule in itertools.product(levels.items(), RULES):
            if not by_type.keys().isdisjoint(rule.nodes):
                extra = level + self._odds.get(rule.kind, 0)
                self._push(rule.cost, extra, rule.kind, partial(_made, rule, by_type, scope))

    def next(self, is_wanted: Wanted) -> Proposal | None:
        while self._queue:
            rank, _, cost, extra, kind, item = heapq.heappop(self._queue)
            if not is_wanted(kind, cost, item.change if isinstance(item, Proposal) else None):
                continue
            if not isinstance(item, Proposal):
                for proposal in item():
                    self._push(proposal.cost, extra, kind, proposal)
            elif cost + extra + self._doubts[item.line] > rank + 0.5:
                self._push(cost, extra, kind, item)
            else:
                if item.node:
                    self._push(cost + REPEATED, extra, kind, partial(self._repeats, item))
                return item
        return None

    def learn(self, proposal: Proposal, has_effect: bool) -> None:
        """A line is doubted if its edits seldom change a wrong value and spare the right ones."""
        line = proposal.line
        self._tries[line] += 1
        self._effects[line] += has_effect
        excess = (self._tries[line] + 2) / (3 * self._effects[line] + 4)
        self._doubts[line] = min(1.5 * math.log2(max(excess, 1)), MAX_DOUBT)

    def _push(self, cost: float, extra: float, kind: EditKind, item: Make | Proposal) -> None:
        rank = cost + extra + (self._doubts[item.line] if isinstance(item, Proposal) else 0)
        heapq.heappush(self._queue, (rank, next(self._order), cost, extra, kind, item))

    def _repeats(self, proposal: Proposal) -> Iterator[Proposal]:
        assert proposal.node
        change = proposal.change
        with suppress(Exception):
            for edit in self._twins[change.function.source].repeats(proposal.node, change.edit):
                again = Change(change.function, edit, change.kind)
                yield Proposal(again, proposal.cost + REPEATED + edit.cost, proposal.line)


def _made(rule: EditRule, nodes: Mapping[type, list[ast.AST]], scope: Scope) -> Iterator[Proposal]:
    function = scope.function
    for node in (node for kind in rule.nodes for node in nodes.get(kind, ())):
        line = function.file, node.lineno  # type: ignore[attr-defined]
        with suppress(Exception):  # Code that one rule cannot make sense of must still be graded.
            for edit in rule.edits(node, function, scope):
                yield Proposal(Change(function, edit, rule.kind), rule.cost + edit.cost, line, node)
