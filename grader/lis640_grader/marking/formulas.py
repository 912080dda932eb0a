"""Reading and marking formulas. No text is ever executed."""

import re
from collections.abc import Collection, Iterable, Sequence

from ..errors import AuthoringError
from ..questions.answers import Domains, as_domains
from .equivalence import equivalent
from .names import FUNCTION_NAMES, Vocabulary, key
from .outcome import Mark, Unreadable
from .parser import parse
from .shorthand import usual_domains, with_arguments
from .spelling import TracedText, respell
from .tokens import Token, tokenize
from .tree import Node, show

MAX_LENGTH = 500

# A sigma that is applied to nothing is a standard deviation, not the sigmoid.
_BARE_SIGMA = re.compile(r"sigma(?!\s*(\^\s*(\d|\{\d\})\s*)?[(\[{])")
_SIGMOID_RULE = re.compile(r"\(\s*1\s*-\s*\\?sigma\s*\)")  # Except in σ(1-σ).


def mark_formula(
    answer: str,
    expected: str,
    domains: Domains | None = None,
    forbidden: Iterable[str] = (),
) -> Mark:
    """Whether `answer` is the same function as `expected`.

    `domains` gives a variable its interval (low, high) or its `range`; any other takes every real
    value, but for a few usual names (`usual_domains`). `forbidden` names functions or variables
    that the answer may not use.
    """
    right = read_expected(expected, as_domains(domains or {}))
    variables = as_domains({**usual_domains(right), **(domains or {})})
    try:
        given = read_formula(respelt(answer), [*right.variables, *variables], forbidden)
        is_right = equivalent(given, right, variables)
    except Unreadable as error:
        return Mark.unreadable(error)
    return Mark("correct" if is_right else "incorrect", float(is_right), show(given))


def respelt(typed: str, limit: int = MAX_LENGTH) -> TracedText:
    if len(typed) > limit:
        raise Unreadable(f"An answer may be at most {limit} characters long.", limit)
    text = respell(typed)
    if len(text.string) > 3 * limit:
        raise Unreadable("This answer is too long.")
    if not text.string:
        raise Unreadable("There is no answer here.")
    return text


def read_expected(expected: str, variables: Collection[str]) -> Node:
    """An author's formula, in which any new word is a variable."""
    try:
        text = respelt(expected)
        vocabulary = Vocabulary(variables, learning=True)
        if _BARE_SIGMA.search(text.string.rpartition("=")[2]):
            vocabulary.learn("sigma")
        formula = parse(tokenize(text, vocabulary))
        if formula.variables == ["sigma"] and not variables and _SIGMOID_RULE.search(text.string):
            return read_formula(text, ["x"])
        return formula
    except Unreadable as error:
        raise AuthoringError(f"The formula {expected!r} cannot be read. {error.problem}") from error


def read_formula(
    text: TracedText,
    variables: Sequence[str],
    forbidden: Iterable[str] = (),
    only_these: bool = False,
) -> Node:
    """A student's formula. With `only_these`, any other variable makes it unreadable."""
    tokens = tokenize(text, Vocabulary(variables, learning=False))
    names = [key(respell(name).string) for name in _names(forbidden)]
    banned = {*names, *(FUNCTION_NAMES.get(name.lower(), name) for name in names)}
    banned |= {"e", "exp"} if "exp" in banned else set()
    for token, following in zip(tokens, tokens[1:], strict=False):
        if token.kind in ("function", "variable", "constant") and key(token.text) in banned:
            raise Unreadable(f"Write the answer without {token.text}.", token.position)
        if token.kind == "variable" and token.text not in variables:
            _refuse_stranger(token, following, variables, only_these)
    return parse(with_arguments(tokens, variables))


def _names(forbidden: Iterable[str]) -> Iterable[str]:
    return [forbidden] if isinstance(forbidden, str) else forbidden


def _refuse_stranger(token: Token, following: Token, known: Sequence[str], always: bool) -> None:
    if token.text in ("f", "g", "h") and following.kind == "(":
        raise Unreadable(f"Write {token.text} out in full.", token.position)
    is_spaced = token.after_space and following.after_space
    if token.text == "x" and is_spaced and following.kind in ("variable", "number", "("):
        raise Unreadable("There is no x in this question. For times, use *.", token.position)
    if always:
        advice = f"Use {', '.join(known)}." if known else "Give a number."
        raise Unreadable(f"There is no {token.text} in this question. {advice}", token.position)
