"""What the course leaves unsaid: that σ alone is σ(x), and that a stride is a whole number."""

from collections.abc import Iterable

from ..questions.answers import Domains
from .names import key
from .tokens import Token
from .tree import Node

_WRITTEN_BARE = ("sigmoid", "tanh", "sech", "sinh", "cosh")
_ENDS_A_FACTOR = ("end", ")", "]", "}", "+", "-", "*", "/", "=", "if")

_USUAL = {"alpha": (0.0, 1.0), "sigma": (0.0, 1e300), "eps": (0.0, 1e300)}
_STRIDES = ("s", "stride")
_SIZES = {
    **dict.fromkeys(["w", "h", "n", "i", "l", "win", "hin", "nin", "size"], range(16, 300)),
    **dict.fromkeys(["k", "f", "kernel", "kernelsize"], range(1, 12)),
    **dict.fromkeys(["p", "pad", "padding"], range(6)),
    **dict.fromkeys(_STRIDES, range(1, 6)),
}


def usual_domains(expected: Node) -> Domains:
    """The values that these names take in deep learning, for an author who states none."""
    plain = {name: key(name).lower() for name in expected.variables}
    rounds = any(node.op in ("floor", "ceil", "int") for node in expected.walk())
    if rounds and set(plain.values()) <= set(_SIZES) and set(plain.values()) & set(_STRIDES):
        return {name: _SIZES[plain[name]] for name in plain}
    return {name: _USUAL[plain[name]] for name in plain if plain[name] in _USUAL}


def with_arguments(tokens: list[Token], variables: Iterable[str]) -> list[Token]:
    """Writes σ(1-σ) as σ(x)(1-σ(x)), where there is just one input that σ could be applied to."""
    inputs = set(variables) - {"alpha"}
    if inputs not in ({"x"}, {"z"}) or len(tokens) == 2:
        return tokens
    ends = {
        at: _after_power(tokens, at + 1)
        for at, token in enumerate(tokens)
        if token.kind == "function" and token.text in _WRITTEN_BARE
    }
    bare = {at for at, end in ends.items() if _ends_a_factor(tokens[end : end + 2])}
    # A bracket that holds a bare σ is a factor of the σ before it, not its argument.
    bare |= {
        at
        for at, end in ends.items()
        if any(i in bare and tokens[i].text == tokens[at].text for i in _bracket(tokens, end))
    }
    argument, written = [("(", "("), ("variable", inputs.pop()), (")", ")")], list(tokens)
    for at in sorted(bare, reverse=True):
        written[at + 1 : at + 1] = [Token(*part, tokens[at].position) for part in argument]
    return written


def _ends_a_factor(following: list[Token]) -> bool:
    kinds = [token.kind for token in following]
    return kinds[0] in _ENDS_A_FACTOR and kinds != ["-", "variable"]  # tanh -x may be tanh(-x).


def _after_power(tokens: list[Token], at: int) -> int:
    for power in (["^", "number"], ["^", "{", "number", "}"]):
        if [token.kind for token in tokens[at : at + len(power)]] == power:
            return at + len(power)
    return at


def _bracket(tokens: list[Token], start: int) -> range:
    """The indices within the bracket that opens at `start`, if one does."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at].kind in ("(", "[", "{")) - (tokens[at].kind in (")", "]", "}"))
        if depth <= 0:
            return range(start, at)
    return range(0)
