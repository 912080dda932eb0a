"""The value of a formula at a point."""

import functools
import itertools
import operator
from collections.abc import Callable, Mapping

from . import arithmetic
from .arithmetic import FUNCTIONS, Real, Undefined, difference, mp
from .outcome import Unreadable
from .tree import E, Node

Point = Mapping[str, Real]

# Counted in additions, not in seconds, so that a busy machine never changes a mark.
WORK_LIMIT = 50_000

_OPERATORS: dict[str, Callable[..., Real]] = {
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "*": operator.mul,
    "/": arithmetic.divide,
    "negative": operator.neg,
    "and": lambda a, b: mp.mpf(bool(a and b)),
    "or": lambda a, b: mp.mpf(bool(a or b)),
}
_SIGNS_THAT_HOLD = {"<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1], "==": [0], "!=": [-1, 1]}
_CONSTANTS = {"e": +mp.e, "pi": +mp.pi, "true": mp.one}
# mpmath fails on .0, though not on .5 or 0.0.
_literal = functools.lru_cache(maxsize=512)(mp.mpf)


class Calculator:
    """Evaluates formulas until its allowance of work is spent. May raise `ArithmeticError`."""

    def __init__(self) -> None:
        self._work = 0.0

    def value(self, node: Node, point: Point) -> Real:
        self._spend(0.25)
        match node.op:
            case "number":
                return _literal(f"0{node.text}" if node.text[0] == "." else node.text)
            case "variable":
                return point[node.text]
            case "constant":
                if node.text not in _CONSTANTS:
                    raise Undefined
                return _CONSTANTS[node.text]
            case "cases":
                return self.value(self._case_at(node.args, point), point)
        return self._apply(node, list(map(self.value, node.args, itertools.repeat(point))))

    def _case_at(self, args: tuple[Node, ...], point: Point) -> Node:
        for at in range(0, len(args), 2):
            if at + 1 == len(args) or self.value(args[at + 1], point):
                return args[at]
        raise Undefined

    def _apply(self, node: Node, values: list[Real]) -> Real:
        if node.op in _OPERATORS:
            self._spend(0.75)
            return _OPERATORS[node.op](*values)
        if node.op in ("compare", "steps"):
            self._spend(len(values))
            signs = [mp.sign(difference(a, b)) for a, b in itertools.pairwise(values)]
            if node.op == "compare":
                links = zip(node.text.replace("=", "==").split(), signs, strict=True)
                return mp.mpf(all(sign in _SIGNS_THAT_HOLD[link[:2]] for link, sign in links))
            if any(signs):
                raise Undefined
            return values[0]
        if node.op == "^" and node.args[0] == E:
            return self._apply(Node("exp"), values[1:])
        function, _, _, cost = FUNCTIONS["pow" if node.op == "^" else node.op]
        self._spend(4 if node.op == "^" and values[1] in (2, 3) else cost)
        return function(*values)

    def _spend(self, work: float) -> None:
        self._work += work
        if self._work > WORK_LIMIT:
            raise Unreadable("This formula is too involved to check. Simplify it.")
