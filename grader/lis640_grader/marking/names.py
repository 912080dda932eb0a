"""What the words of a formula mean: `alphax` is alpha times x, and `lr` is one name."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .arithmetic import FUNCTIONS
from .spelling import GREEK, respell

_SYNONYMS = {
    "sigmoid": "sigma sig sigm logistic expit",
    "log": "ln loge",
    "abs": "fabs absolute",
    "max": "maximum fmax",
    "min": "minimum fmin",
    "sign": "sgn signum",
    "step": "heaviside",
    "float": "indicator ind double",
    "clip": "clamp",
    "ceil": "ceiling",
    "int": "trunc",
    "pow": "power",
    "atan": "arctan",
    "atanh": "arctanh artanh",
    "where": "iif",
    "piecewise": "",
}
FUNCTION_NAMES = {name: name for name in [*FUNCTIONS, *_SYNONYMS]}
FUNCTION_NAMES |= {other: name for name, others in _SYNONYMS.items() for other in others.split()}
_ONLY_WHEN_CALLED = {"H": "step", "I": "float", "And": "and", "Or": "or", "Rational": "/"}
_KEYWORDS = {
    **dict.fromkeys(["if", "for", "when", "whenever", "elif", "elseif", "at", "where"], "if"),
    **dict.fromkeys(["else", "otherwise", "elsewhere", "ow"], "else"),
    **{"then": ":", "and": "and", "or": "or", "mod": "%"},
}
_CONSTANTS = {"e": "e", "pi": "pi", "true": "true"}
_CONSTANTS |= dict.fromkeys(["undefined", "nan", "inf", "infty", "infinity", "oo"], "undefined")
_GREEK_NAMES = [*GREEK.values(), "eps"]
_SYMBOL = re.compile(rf"({'|'.join(_GREEK_NAMES)}|[a-zA-Z])(_?\d+|_\{{[^{{}}]*\}}|_\w+)?")
_TWO_LETTER_NAMES = re.compile(r"lr|d[a-zA-Z]")
_LONGEST_NAME = 32


class Word(NamedTuple):
    """`kind` is "variable", "constant", "function", "unknown" or a keyword."""

    kind: str
    text: str
    start: int = 0


def key(name: str) -> str:
    """The same for every spelling of a name: x1, x_1, x_{1}."""
    return re.sub(r"[\s\\_{}]", "", name).replace("epsilon", "eps").replace("lambda", "lam")


class Vocabulary:
    """The variables in use. When `learning`, any new word is a variable too."""

    def __init__(self, variables: Iterable[str], learning: bool) -> None:
        self._variables = {key(respell(name).string): name for name in variables}
        self._learning = learning

    def knows(self, word: str) -> bool:
        return key(word) in self._variables

    def learn(self, word: str) -> str:
        return self._variables.setdefault(key(word), word)

    def meanings(self, word: str, is_called: bool) -> list[Word]:
        """A word, or the names that were run together in it. `is_called`: a bracket follows."""
        if not self.knows(word):
            if is_called and word in _ONLY_WHEN_CALLED:
                return [Word("function", _ONLY_WHEN_CALLED[word])]
            if word.lower() in _KEYWORDS and not (is_called and word.lower() in FUNCTION_NAMES):
                return [Word(_KEYWORDS[word.lower()], word)]
        words = [known] if (known := self._known(word)) else self._split(word)
        new = [part for part in words if part.kind == "unknown"]
        is_short = len(words) <= 2 and all(
            len(part.text.rstrip("0123456789")) == 1 for part in words
        )
        is_product = bool(words) and (
            all(part.text in "xyz" or _looks_like_a_symbol(part.text) for part in new)
            or (is_short and not _TWO_LETTER_NAMES.fullmatch(word))
        )
        if not is_product or (new and self._learning and _TWO_LETTER_NAMES.fullmatch(word)):
            if len(word) > 1 and (not self._learning or (is_called and len(word) > 2)):
                return [Word("unknown", word)]
            words = [Word("unknown", word)]
        return [
            Word("variable", self.learn(part.text), part.start) if part.kind == "unknown" else part
            for part in words
        ]

    def _known(self, word: str) -> Word | None:
        name = key(word)
        if name in self._variables:
            return Word("variable", self._variables[name])
        if name.lower() in FUNCTION_NAMES:
            return Word("function", FUNCTION_NAMES[name.lower()])
        if name.lower() in _CONSTANTS:
            return Word("constant", _CONSTANTS[name.lower()])
        # A phone capitalises the first letter.
        other_case = [known for known in self._variables if known.lower() == name.lower()]
        if len(other_case) == 1 and not self._learning:
            return Word("variable", self._variables[other_case[0]])
        return None

    def _split(self, word: str) -> list[Word]:
        """The split with the fewest new names, and then the fewest parts."""
        best: dict[int, list[Word]] = {len(word): []}
        for start in reversed(range(len(word))):
            splits = [[part, *best[end]] for part, end in self._parts(word, start) if end in best]
            if splits:
                best[start] = min(splits, key=_cost)
        return best.get(0, [])

    def _parts(self, word: str, start: int) -> Iterator[tuple[Word, int]]:
        if not word[start].isalpha():
            return
        for end in range(start + 1, min(len(word), start + _LONGEST_NAME) + 1):
            if word[end - 1] not in "_{" and (known := self._known(word[start:end])):
                yield known._replace(start=start), end
        if symbol := _SYMBOL.match(word, start):
            yield Word("unknown", symbol[0], start), symbol.end()


def _cost(words: list[Word]) -> tuple[int, int]:
    return sum(word.kind == "unknown" for word in words), len(words)


def _looks_like_a_symbol(name: str) -> bool:
    """A Greek letter or a subscripted one, unlike a letter left over from an ordinary word."""
    return len(name) > 1
