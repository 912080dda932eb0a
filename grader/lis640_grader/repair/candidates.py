"""The changes that are worth trying, the likeliest first. None is worked out before its turn."""

import ast
import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from ..edits import arrays, calls, operators, statements, terms, variables
from ..edits.rule import Kind, Rule
from ..edits.scope import Scope
from ..edits.twins import Twins
from .findings import Change

RULES = [
    found
    for module in (operators, terms, variables, arrays, calls, statements)
    for found in vars(module).values()
    if isinstance(found, Rule)
]
REPEATED = 1  # the cost of making the same edit in several places

Make = Callable[[], Iterator[tuple[float, Change, ast.AST | None]]]


class Candidates:
    """`odds` adds to the cost of each kind of edit, as the symptoms suggest."""

    def __init__(self, odds: Mapping[Kind, float]) -> None:
        self._odds, self._order = odds, itertools.count()
        self._queue: list[tuple[float, int, Kind, Make | Change, ast.AST | None]] = []
        self._twins: dict[str, Twins] = {}

    def add(self, change: Change, cost: float) -> None:
        self._push(cost, change.kind, change, None)

    def add_edits_of(self, scope: Scope, suspects: Mapping[ast.AST, float]) -> None:
        self._twins[scope.function.source] = Twins(scope.function)
        levels: dict[float, dict[type, list[ast.AST]]] = defaultdict(lambda: defaultdict(list))
        for node, cost in suspects.items():
            levels[cost][type(node)].append(node)
        for (level, by_type), rule in itertools.product(levels.items(), RULES):
            if nodes := [node for kind in rule.nodes for node in by_type.get(kind, ())]:
                cost = level + rule.cost + self._odds.get(rule.kind, 0)
                self._push(cost, rule.kind, partial(_changes, rule, nodes, scope, cost), None)

    def next(self, most: float, kinds: Sequence[Kind] = ()) -> tuple[float, Change] | None:
        """The cheapest that costs no more than `most`. Any of other `kinds` are dropped."""
        while self._queue and self._queue[0][0] <= most:
            cost, _, kind, item, node = heapq.heappop(self._queue)
            if kinds and kind not in kinds:
                continue
            if isinstance(item, Change):
                if node:
                    self._push(
                        cost + REPEATED, kind, partial(self._repeats, item, node, cost), None
                    )
                return cost, item
            for its_cost, change, its_node in item():
                self._push(its_cost, kind, change, its_node)
        return None

    def _push(self, cost: float, kind: Kind, item: Make | Change, node: ast.AST | None) -> None:
        heapq.heappush(self._queue, (cost, next(self._order), kind, item, node))

    def _repeats(
        self, change: Change, node: ast.AST, cost: float
    ) -> Iterator[tuple[float, Change, None]]:
        for edit in self._twins[change.function.source].repeats(node, change.edit):
            yield cost + REPEATED, Change(change.function, edit, change.kind), None


def _changes(
    rule: Rule, nodes: list[ast.AST], scope: Scope, cost: float
) -> Iterator[tuple[float, Change, ast.AST]]:
    for node in nodes:
        for edit in rule.edits(node, scope.function, scope):
            yield cost + edit.cost, Change(scope.function, edit, rule.kind), node
