"""Whether two formulas are the same function, judged at seeded points and beside every kink."""

import contextlib
import functools
import itertools
import math
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from random import Random

from ..questions.model import Domain
from .arithmetic import OutOfReach, Real, Undefined, difference, mp
from .evaluation import Calculator, Point
from .tree import Node

Domains = Mapping[str, Domain | None]

POINTS = 40
PIECEWISE_POINTS = 200  # Formulas in pieces can agree at most points and still differ.
MOST_DRAWS = 400
FEWEST_AGREEMENTS = 4
SECANT_STEPS = 8
LARGEST_EXPONENT = 20


class Verdict(Enum):
    AGREE = auto()
    DIFFER = auto()
    NOTHING_EXPECTED = auto()
    ANSWER_OUT_OF_REACH = auto()


def equivalent(answer: Node, expected: Node, domains: Domains) -> bool:
    """True if the answer has the expected value wherever there is one."""
    names = sorted({*answer.variables, *expected.variables})
    return _holds(answer, expected, tuple((name, domains.get(name)) for name in names))


@functools.lru_cache(maxsize=4096)
def _holds(answer: Node, expected: Node, domains: tuple[tuple[str, Domain | None], ...]) -> bool:
    """Cached, since a class's papers and answers repeat the same few formulas."""
    comparison = _Comparison(answer, expected, dict(domains))
    if comparison.holds():
        return True
    if comparison.has_expected_value:
        return False
    return _Comparison(answer, expected, _with_whole_exponents(expected, dict(domains))).holds()


def _with_whole_exponents(formula: Node, domains: Domains) -> Domains:
    """For a formula such as (-1)^n, which has a value at whole numbers only."""
    exponents = [node.args[1] for node in formula.walk() if node.op in ("^", "pow")]
    whole = {}
    for name in (name for exponent in exponents for name in exponent.variables):
        domain = domains[name] or Domain(0, LARGEST_EXPONENT)
        low = math.ceil(max(domain.low, -LARGEST_EXPONENT))
        if low <= (high := math.floor(min(domain.high, low + 2 * LARGEST_EXPONENT))):
            whole[name] = Domain(low, high, whole=True)
    return {**domains, **whole}


class _Comparison:
    def __init__(self, answer: Node, expected: Node, domains: Domains) -> None:
        self.answer, self.expected, self.domains = answer, expected, domains
        self.kinks = list(dict.fromkeys([*_kinks(answer), *_kinks(expected)]))
        self.calculator = Calculator()
        self.has_expected_value = False

    def holds(self) -> bool:
        if not self.domains:
            return self._verdict({}) is Verdict.AGREE
        agreed = self._agreed_at_random()
        if len(agreed) < FEWEST_AGREEMENTS:
            return False
        telling = itertools.chain(self._extremes(agreed[0]), self._beside_kinks(agreed[:5]))
        return all(self._verdict(point) is not Verdict.DIFFER for point in telling)

    def _verdict(self, point: Point) -> Verdict:
        try:
            expected = self.calculator.value(self.expected, point)
        except ArithmeticError:
            return Verdict.NOTHING_EXPECTED
        self.has_expected_value = True
        try:
            answer = self.calculator.value(self.answer, point)
        except OutOfReach:
            return Verdict.ANSWER_OUT_OF_REACH
        except Undefined:
            return Verdict.DIFFER
        return Verdict.DIFFER if difference(answer, expected) else Verdict.AGREE

    def _agreed_at_random(self) -> list[Point]:
        """The points of agreement; none if any point differs, or too many cannot be checked."""
        wanted = PIECEWISE_POINTS if self.kinks else POINTS
        agreed: list[Point] = []
        unchecked = 0
        for point in itertools.islice(_random_points(self.domains), MOST_DRAWS):
            verdict = self._verdict(point)
            if verdict is Verdict.DIFFER:
                return []
            if verdict is Verdict.AGREE:
                agreed.append(point)
            elif verdict is Verdict.ANSWER_OUT_OF_REACH:
                unchecked += 1
            if len(agreed) + unchecked == wanted:
                break
        return agreed if 3 * unchecked <= len(agreed) else []

    def _extremes(self, base: Point) -> Iterator[Point]:
        for name, domain in self.domains.items():
            sizes = [sign * mp.mpf(size) for size in (1.1e-9, 1100.1, 1.1e24) for sign in (1, -1)]
            if domain and domain.whole:
                sizes = [mp.mpf(domain.low), mp.mpf(domain.high)]
            yield from self._moved(base, name, sizes)

    def _beside_kinks(self, bases: list[Point]) -> Iterator[Point]:
        for kink in self.kinks:
            for name, base in itertools.product(kink.variables, bases):
                root = self._root(kink, base, name)
                if (domain := self.domains[name]) and domain.whole:
                    sides = [mp.nint(root) + step for step in (-1, 0, 1)]
                else:
                    step = abs(root) * 1e-15 or mp.mpf(1e-20)
                    sides = [root - step, root + step]
                yield from self._moved(base, name, sides)

    def _root(self, kink: Node, base: Point, name: str) -> Real:
        """Where the kink's formula is zero as one variable moves, by the secant method."""

        def height(x: Real) -> Real:
            return self.calculator.value(kink, {**base, name: x})

        previous, x = base[name] + 1e-6, base[name]
        with contextlib.suppress(ArithmeticError):  # A point short of the root is a fair test too.
            previous_height = height(previous)
            for _ in range(SECANT_STEPS):
                now = height(x)
                if not now or not difference(now, previous_height):
                    break
                step = now * (x - previous) / (now - previous_height)
                previous, previous_height, x = x, now, difference(x, step)
        return x if abs(x) > 1e-40 else mp.zero

    def _moved(self, base: Point, name: str, values: list[Real]) -> list[Point]:
        return [{**base, name: value} for value in values if _inside(value, self.domains[name])]


def _kinks(formula: Node) -> Iterator[Node]:
    """Formulas that are zero where this one has a corner or a jump."""
    for node in formula.walk():
        if node.op in ("abs", "sign", "step", "relu"):
            yield node.args[0]
        elif node.op in ("max", "min", "clip", "compare"):
            yield from (Node("-", pair) for pair in itertools.combinations(node.args, 2))
        elif node.op in ("floor", "ceil", "int"):
            yield Node("-", (node.args[0], node))
        elif node.op == "round":
            yield Node("-", (Node("-", (node, node.args[0])), Node("number", text="0.5")))
        elif node.op == "mod":
            yield node


def _random_points(domains: Domains) -> Iterator[Point]:
    """Mostly everyday values; some all within (0, 1), where logarithms live; some far apart."""
    rng = Random(0)
    for turn in itertools.count():
        low, high = [(-1, 0.7), (-3, 2.5), (-0.3, 1), (-1.5, 0), (0, 1.5)][turn % 5]
        signs = (1,) if turn % 10 == 3 else (1, -1)
        yield {
            name: mp.mpf(_within(domain, rng.choice(signs) * 10 ** rng.uniform(low, high), rng))
            for name, domain in domains.items()
        }


def _within(domain: Domain | None, value: float, rng: Random) -> float:
    if domain is None:
        return value
    if domain.whole:
        return rng.randint(int(domain.low), int(domain.high))
    near = [value, domain.low + abs(value), domain.high - abs(value)]
    anywhere = rng.uniform(domain.low, domain.high)
    usable = [x for x in [*near, anywhere] if _inside(x, domain) and abs(x) < 1e12]
    return rng.choice(usable or [anywhere])


def _inside(value: Real, domain: Domain | None) -> bool:
    if domain is None:
        return True
    return bool(
        domain.low < value < domain.high or domain.whole and value in (domain.low, domain.high)
    )
