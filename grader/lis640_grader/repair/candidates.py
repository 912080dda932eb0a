"""The changes that are worth trying, the likeliest first. None is worked out before its turn."""

import ast
import heapq
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from ..edits import arrays, calls, habits, operators, statements, terms, variables
from ..edits.rule import Kind, Rule
from ..edits.scope import Scope
from ..edits.twins import Twins
from .findings import Change

RULES = [
    found
    for module in (operators, terms, variables, arrays, calls, statements, habits)
    for found in vars(module).values()
    if isinstance(found, Rule)
]
REPEATED = 0.5  # the least cost of making the same edit in several places
MAX_DOUBT = 5


@dataclass(frozen=True)
class Candidate:
    change: Change
    cost: float  # of the edit itself, wherever it lies and whatever the symptoms
    line: tuple[str, int]
    node: ast.AST | None = None  # if the same edit may be made again at its twins

    @property
    def is_known(self) -> bool:
        """Whether it mends another exercise, which this one calls."""
        return self.cost == 0


Make = Callable[[], Iterator[Candidate]]
Wanted = Callable[[Kind, float, Change | None], bool]


class Candidates:
    """`odds` adds to the cost of each kind of edit, as the symptoms suggest."""

    def __init__(self, odds: Mapping[Kind, float]) -> None:
        self._odds, self._order = odds, itertools.count()
        # By rank, then: the edit's own cost, what its place adds, its kind, and it or its maker.
        self._queue: list[tuple[float, int, float, float, Kind, Make | Candidate]] = []
        self._twins: dict[str, Twins] = {}
        self._tries, self._effects = Counter[tuple[str, int]](), Counter[tuple[str, int]]()

    def add(self, change: Change) -> None:
        line = change.function.file, change.lines[0]
        self._push(0, 0, change.kind, Candidate(change, 0, line))

    def add_edits_of(self, scope: Scope, suspects: Mapping[ast.AST, float]) -> None:
        self._twins[scope.function.source] = Twins(scope.function)
        levels: dict[float, dict[type, list[ast.AST]]] = defaultdict(lambda: defaultdict(list))
        for node, cost in suspects.items():
            levels[cost][type(node)].append(node)
        for (level, by_type), rule in itertools.product(levels.items(), RULES):
            if nodes := [node for kind in rule.nodes for node in by_type.get(kind, ())]:
                extra = level + self._odds.get(rule.kind, 0)
                self._push(rule.cost, extra, rule.kind, partial(_made, rule, nodes, scope))

    def next(self, is_wanted: Wanted) -> Candidate | None:
        while self._queue:
            rank, _, cost, extra, kind, item = heapq.heappop(self._queue)
            if not is_wanted(kind, cost, item.change if isinstance(item, Candidate) else None):
                continue
            if not isinstance(item, Candidate):
                for candidate in item():
                    self._push(candidate.cost, extra, kind, candidate)
            elif cost + extra + self._doubt(item) > rank + 0.5:
                self._push(cost, extra, kind, item)
            else:
                if item.node:
                    self._push(cost + REPEATED, extra, kind, partial(self._repeats, item))
                return item
        return None

    def learn(self, candidate: Candidate, has_effect: bool) -> None:
        """Whether the edit changed a wrong value, and spoilt no right one."""
        self._tries[candidate.line] += 1
        self._effects[candidate.line] += has_effect

    def _doubt(self, candidate: Candidate) -> float:
        """A line whose edits seldom have such an effect is unlikely to be the one."""
        tries, effects = self._tries[candidate.line], self._effects[candidate.line]
        return min(1.5 * math.log2(max((tries + 2) / (3 * effects + 4), 1)), MAX_DOUBT)

    def _push(self, cost: float, extra: float, kind: Kind, item: Make | Candidate) -> None:
        rank = cost + extra + (self._doubt(item) if isinstance(item, Candidate) else 0)
        heapq.heappush(self._queue, (rank, next(self._order), cost, extra, kind, item))

    def _repeats(self, candidate: Candidate) -> Iterator[Candidate]:
        assert candidate.node
        change = candidate.change
        for edit in self._twins[change.function.source].repeats(candidate.node, change.edit):
            again = Change(change.function, edit, change.kind)
            yield Candidate(again, candidate.cost + REPEATED + edit.cost, candidate.line)


def _made(rule: Rule, nodes: list[ast.AST], scope: Scope) -> Iterator[Candidate]:
    function = scope.function
    for node in nodes:
        line = function.file, node.lineno  # type: ignore[attr-defined]
        for edit in rule.edits(node, function, scope):
            yield Candidate(Change(function, edit, rule.kind), rule.cost + edit.cost, line, node)
