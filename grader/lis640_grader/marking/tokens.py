"""Cuts a respelt formula into tokens, leaving out a leading `f'(x) =`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .names import FUNCTION_NAMES, Vocabulary
from .outcome import Unreadable
from .spelling import TracedText

MAX_TOKENS = 250
MAX_DIGITS = 45
MAX_WORD = 40

# Where a comma may part arguments or cases, it is not taken for a decimal comma.
SEPARATES_BY_COMMA = re.compile(
    r"(?i)[<>=]|max|min|pow|log|root|clip|clamp|mod|step|heaviside|rational"
)

_NAME = r"\\?[a-zA-Z]\w*(?:\{[\w+\-, ]*\})?\s*(?:'+|\^\{?'+\}?)?"
_CALL = rf"{_NAME}(?:\s*\([^()<>=]*\))?"
_D = r"(?:\\?d|∂)"
_DERIVATIVE = (
    rf"\\frac\s*\{{\s*{_D}[^=]*?\}}\s*\{{\s*{_D}[^=]*?\}}"
    rf"|(?<![a-zA-Z]){_D}\s*(?:{_CALL}\s*)?/\s*\(?{_D}\s*\\?[a-zA-Z]"
)
_LABEL = rf"^\s*(?:\(?(?:{_DERIVATIVE}|∇)[^=<>]*|(?:[a-zA-Z]+ )?{_CALL}|\([^=<>]*\)')\s*=(?!=)"
_CONDITION = r"\(([^()<>]*[<>][^()<>]*)\)"
_REWRITES = [
    (r"^(?:return\b|lambda [\w, ]+:|(?i:answer)\s*:|=)", ""),
    (r"[\s.;,]+$", ""),
    (r"(?<=\w)\s*([-+])=(.+)", r"\1(\2)"),
    (r"\bzero\b", "0"),
    (r"(?:\bis )?\b(?:greater than or equal to|at least)\b", ">="),
    (r"(?:\bis )?\b(?:less than or equal to|at most)\b", "<="),
    (r"(?:\bis )?\b(?:greater|larger|bigger|more) than\b|(?:\bis|(?<=if x)) above\b", ">"),
    (r"(?:\bis )?\b(?:less|smaller) than\b|(?:\bis|(?<=if x)) below\b", "<"),
    (r"\babove(?: 0(?![.\d]))?", "if x>0"),
    (r"\bbelow(?: 0(?![.\d]))?", "if x<0"),
    (r"\bif not$", "otherwise"),
    (rf"^([\w.]+) {_CONDITION}[,;] ([\w.]+) {_CONDITION}$", r"\1 if \2, \3 if \4"),
    (rf"{_CONDITION} \| (?={_CONDITION})", r"(\1) or "),
    (r"\b(max|min)\(\[([^\[\]]*)\]\)", r"\1(\2)"),
    (r",\s*([-\w.]+),\s*None\)", r", min=\1)"),
    (r"(?:\bis )?\b(?:positive)\b(?! [a-z]\b)", ">0"),
    (r"(?:\bis )?\b(?:negative)\b(?! [a-z]\b)", "<0"),
    (r"\bpositive ([a-z])\b", r"\1>0"),
    (r"\bnegative ([a-z])\b", r"\1<0"),
    (r"(?<=\S)\s*\(((?:if|for|when|otherwise|else)\b[^(),]*)\)", r" \1 "),
    (r"\bo\.w\b\.?", "otherwise"),
    (r"\.(?:astype|to|type)\([\w.]+\)", ""),
    (r"(?<![\w.])[1I]\s*_(?=[{(\[])", " float"),
    (r"(?<![\w.])0,(?=0\d)", "0."),
    (r"\bexp\s*\^", "e^"),
    (r"\b(tanh?)\s*\^\s*(?:-1|[{(]-1[})])", r"a\1 "),
    # In LaTeX, \frac12 is a half.
    (r"\\frac\s*(\d)\s*(\d)", r"\\frac{\1}{\2}"),
]
_TOKEN = re.compile(
    r"""(?P<space>[^\S\n]+)
    |(?P<number>(?:[0-9]+(?:\.(?![a-zA-Z]{3})[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<symbol>\\frac|//|<=|>=|=<|=>|==|!=|<>|->|&&|[-+*/^%()\[\]{}|⌊⌋⌈⌉√<>=,;:?&.\n])
    |(?P<log>\\?log_(?![eE]\b))
    |\\?(?P<word>[a-zA-Z](?:[a-zA-Z0-9]|_\{[^{}]*\}|_[a-zA-Z0-9])*)""",
    re.VERBOSE,
)
_SAME_SYMBOLS = {"=<": "<=", "=>": ">=", "<>": "!=", "&&": "and", "&": "and", "->": ":", "\n": ";"}
_MIXED_NUMBER = r"(?<![\w.^/])\d+\s*(\b\d+/\d|\\frac\s*\{\d+\}\s*\{\d+\})"
_SPACED_EXPONENT = r"(?<![\w^])[\d.]+(?![eE][-+]?\d)\s*(?P<e>[eE])\s*[-+]\d"
MIXED_NUMBER_ADVICE = "Write a mixed number as 1.5 or 3/2, or put an operator between its parts."
EXPONENT_ADVICE = "Write a power of ten as in 1.5e-3, with no spaces, and a product with *."
_TOO_LONG = "This formula is too long. Simplify it."
_RESTATED = "Work the derivative out: the answer may not hold one."


class Token(NamedTuple):
    """`kind` is "number", "variable", "constant", "function", "end", a keyword or a symbol."""

    kind: str
    text: str
    position: int
    after_space: bool = False


def tokenize(text: TracedText, vocabulary: Vocabulary) -> list[Token]:
    for pattern, replacement in _REWRITES:
        text = text.sub(pattern, replacement)
    while (label := re.match(_LABEL, text.string)) and not _is_condition(label[0]):
        text = text.part(label.end(), len(text.string))
    text = _with_subscripts(_written_out(text, vocabulary), vocabulary)
    if (restated := re.search(_DERIVATIVE, text.string)) and not _is_quotient(restated, vocabulary):
        raise Unreadable(_RESTATED, text.origins[restated.start()])
    if mixed := re.search(_MIXED_NUMBER, text.string):
        raise Unreadable(MIXED_NUMBER_ADVICE, text.origins[mixed.start(1)])
    if (spaced := re.search(_SPACED_EXPONENT, text.string)) and not vocabulary.knows(spaced["e"]):
        raise Unreadable(EXPONENT_ADVICE, text.origins[spaced.start()])
    if not SEPARATES_BY_COMMA.search(text.string):
        text = text.sub(r"(?<=\d),(?=\d)(?!\d{3}(?!\d))", ".")
    tokens = list(_tokens(text, vocabulary))
    if len(tokens) > MAX_TOKENS:
        raise Unreadable(_TOO_LONG, tokens[MAX_TOKENS].position)
    return [*tokens, Token("end", "", text.origins[-1])]


def _written_out(text: TracedText, vocabulary: Vocabulary) -> TracedText:
    """Puts the definition into `s(1-s), where s = sigmoid(x)`."""
    clause = re.search(r"[,;]?\s(?:where|with)\s+([a-zA-Z]+)\s*=(?!=)", text.string)
    if not clause or vocabulary.knows(clause[1]) or clause[1].lower() in FUNCTION_NAMES:
        return text
    body, meaning = text.part(0, clause.start()), text.string[clause.end() :]
    name = rf"(?<![a-zA-Z_\\]){clause[1]}(?!\w)"
    if len(re.findall(name, body.string)) * len(meaning) > MAX_TOKENS:
        raise Unreadable(_TOO_LONG, text.origins[clause.start()])
    return body.sub(name, f"({meaning})".replace("\\", r"\\"))


def _with_subscripts(text: TracedText, vocabulary: Vocabulary) -> TracedText:
    """Reads z[1] as z_1, and beta^t_2 as beta_2^t, where that makes a known variable."""
    for name, index in set(re.findall(r"([a-zA-Z]+)\[(\w+)\]", text.string)):
        if vocabulary.knows(name + index) and not vocabulary.knows(name):
            text = text.sub(rf"(?<![a-zA-Z]){name}\[{index}\]", f"{name}_{{{index}}}")
    script = r"(\w|\{\w+\})"
    for name, power, index in set(re.findall(rf"([a-zA-Z]+)\^{script}_{script}", text.string)):
        if vocabulary.knows(name + index) and not vocabulary.knows(power + index):
            text = text.sub(re.escape(f"{name}^{power}_{index}"), f"{name}_{index}^{power}")
    return text


def _is_condition(label: str) -> bool:
    return bool(re.match(r"\s*(?i:if|for|when)\b", label))


def _is_quotient(match: re.Match[str], vocabulary: Vocabulary) -> bool:
    """dy/dx is a plain quotient where dx, d or delta is a variable."""
    return any(map(vocabulary.knows, re.findall(r"d\w*", match[0]))) or "delta" in match[0]


def _tokens(text: TracedText, vocabulary: Vocabulary) -> Iterator[Token]:
    string, at = text.string, 0
    while at < len(string):
        match, position = _TOKEN.match(string, at), text.origins[at]
        if match is None:
            raise Unreadable(_why_not(string[at]), position)
        after_space, at = string[at - 1 : at].isspace(), match.end()
        if match["number"]:
            yield Token("number", _checked_number(match[0], position), position, after_space)
        elif match["symbol"]:
            yield Token(_SAME_SYMBOLS.get(match[0], match[0]), match[0], position, after_space)
        elif match["log"]:
            yield from [Token("function", "log", position, after_space), Token("_", "_", position)]
        elif match["word"]:
            start, word = match.start("word"), _without_argument(match["word"], vocabulary)
            at = start + len(word)
            is_called = string[at:].lstrip().startswith(("(", "[", "{"))
            if len(word) > MAX_WORD:
                raise Unreadable("This name is too long.", position)
            for kind, name, offset in vocabulary.meanings(word, is_called):
                if kind == "unknown":
                    raise Unreadable(_unknown(word), position)
                yield Token(kind, name, text.origins[start + offset], after_space and not offset)


def _without_argument(word: str, vocabulary: Vocabulary) -> str:
    """`tanh` of `tanh2x`, and `else` of `else0`."""
    head = re.match(r"([a-zA-Z]{2,})\d", word)
    if head is None or vocabulary.knows(word) or re.match(r"log(2|10|1p)|expm1|sigma", word):
        return word
    return head[1] if head[1].lower() in (*FUNCTION_NAMES, "else") else word


def _checked_number(text: str, position: int) -> str:
    digits, _, exponent = text.lower().partition("e")
    if len(digits) > MAX_DIGITS or abs(int(exponent or 0)) > 999:
        raise Unreadable("This number has too many digits.", position)
    return text


def _why_not(char: str) -> str:
    if char in "'∂∇":
        return _RESTATED
    return f"{char!r} has no meaning here."


def _unknown(word: str) -> str:
    if word.lower() in ("diff", "derivative", "grad", "deriv"):
        return _RESTATED
    return f"'{word}' is not a known function or variable."
