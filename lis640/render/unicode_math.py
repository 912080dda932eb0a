"""LaTeX as text that reads well in a terminal."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from markdown_it.token import Token
from pylatexenc import latex2text, latexwalker
from pylatexenc.latex2text import EnvironmentTextSpec, LatexNodes2Text, MacroTextSpec
from pylatexenc.macrospec import MacroSpec

from lis640.render.images import in_words
from lis640.render.markdown import DISPLAYED, parse
from lis640_grader.marking.spelling import GREEK

_RAISED = dict(zip("0123456789+-−=()intkxTNl⊤", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁱⁿᵗᵏˣᵀᴺˡᵀ", strict=True))
_RAISED |= {"′": "′", "∘": "°", "*": "*"}
_LOWERED = dict(zip("0123456789+-=()ijkntx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢⱼₖₙₜₓ", strict=True))
_ASCII = {**GREEK, "ϵ": "epsilon", "ϕ": "phi", "ℓ": "l", "\u0302": "_hat", "\u0304": "_bar"}
_ASCII |= dict(zip("−–—·⋅×⊙÷′’‘“”∣‖★•⊤", "---**x*/'''\"\"||**T", strict=True))
_ASCII |= {"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "→": "->", "←": "<-", "⇒": "=>", "±": "+/-"}
_ASCII |= {"∞": "inf", "∂": "d", "∇": "grad ", "√": "sqrt", "∑": "sum", "∏": "prod", "∈": " in "}
_ASCII |= {"⌊": "floor(", "⌋": ")", "⌈": "ceil(", "⌉": ")", "…": "...", "⋯": "...", "°": " deg"}
_ASCII |= {"Δ": "Delta", "Σ": "Sigma", "½": "1/2", "≪": "<<", "≫": ">>", "\u0303": "_tilde"}
_ASCII |= {"\u0305": "_bar", "\u20d7": "_vec", "⇔": "<=>", "¬": "not ", "∧": " and ", "∨": " or "}
_SPACE = "\u00a0"  # Wrapping would drop ordinary spaces that line a matrix up.
_OPERATORS = "leq?|geq?|neq?|approx|cdot|times|odot|to|in|pm|gets|leftarrow|[rR]ightarrow|ln|log"
_MALFORMED = (latexwalker.LatexWalkerError, AttributeError, IndexError, ValueError)
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_CALL = re.compile(rf"\\([a-zA-Z]+)((?:{_GROUP})+)")
_GRID = re.compile("\x02(.*?)\x03")


def plain(markdown: str, respelt: Callable[[str], str] = str) -> str:
    """Markdown as bare text, with a line for each paragraph or cell."""

    def text_of(token: Token) -> str:
        text = token_text(token, respelt)
        return f"\n{text}\n" if token.type == DISPLAYED else text

    blocks = (block for block in parse(markdown, inline=True) if block.content)
    return "\n".join("".join(map(text_of, block.children or [block])) for block in blocks)


def token_text(token: Token, respelt: Callable[[str], str] = str) -> str:
    """`respelt` is applied to a displayed formula before its matrices are lined up."""
    match token.type:
        case "formula":
            return _GRID.sub(r"[\1]", _formula_text(token))
        case "displayed_formula":
            return "\n".join(_SPACE * 4 + line for line in _stacked(respelt(_formula_text(token))))
        case "image":
            return in_words(token.content, str(token.attrs["src"]))
        case "code_inline" | "fence":
            return f"{token.markup}{token.content}{token.markup}"
        case "softbreak" | "hardbreak":
            return " "
    return token.content


def ascii_only(text: str) -> str:
    """For consoles that are not UTF-8."""
    for table, sign in ((_RAISED, "^"), (_LOWERED, "_")):
        back = {small: char for char, small in reversed(table.items()) if small not in "′°*"}
        pattern = f"[{''.join(back)}]+"
        for run in sorted(set(re.findall(pattern, text)), key=len, reverse=True):
            script = _scripted("".join(map(back.__getitem__, run)), {}, sign)
            text = re.sub(rf"{run}(?=(\w)?)", lambda m, s=script: f"{s} " if m[1] else s, text)  # type: ignore[misc]
    text = re.sub(r"√([\w.]+)", r"√(\1)", text).replace("∉", " not in ").replace("≠", "!=")
    text = re.sub(r"(?<=[α-ωϵ∑])(?=[^\W_])|(?<=[a-zA-Z])(?=[α-ωϵ])", " ", text)
    text = "".join(_ASCII.get(char, char) for char in unicodedata.normalize("NFD", text))
    text = unicodedata.normalize("NFKD", text.replace(_SPACE, "\0"))
    return text.encode("ascii", "ignore").decode().replace("\0", _SPACE)


def _formula_text(token: Token) -> str:
    try:
        return _to_text(token.content)
    except _MALFORMED:
        return token.info


def is_well_formed(latex: str) -> bool:
    """Whether its groups are closed and its commands have their arguments."""
    try:
        _to_text(latex, tolerant=False)
    except _MALFORMED:
        return False
    opened, closed = (len(re.findall(rf"\\{side}(?![a-z])", latex)) for side in ("left", "right"))
    marks = re.findall(r"\\.|[{}]", latex)
    return opened == closed and marks.count("{") == marks.count("}")


def _to_text(latex: str, tolerant: bool = True) -> str:
    latex = re.sub(r"\\(?:begin|end)\{(?:equation|align|gather)(?:ed|\*)?\}", "", latex)
    latex = re.sub(r"(?<!\\)\^", r"\\raised ", re.sub(r"(?<!\\)_", r"\\lowered ", latex))
    latex = re.sub(r"\\(?:left|right|middle)(?![a-z])\.?|\\[bB]igg?[lr]?(?![a-z])", "", latex)
    latex = re.sub(r"\\operatorname\*", r"\\operatorname", latex)
    latex = _CALL.sub(_with_braces_if_unknown, latex)
    latex = re.sub(r"(\\(?:raised|lowered) )(\\(?:text|math)\w*\{[^{}]*\})", r"\1{\2}", latex)
    # The space between two macros is lost, unless an empty group stands before it.
    latex = re.sub(rf"(\\(?:{_OPERATORS}))\s+(?=\\)", r"\1{} ", latex)
    latex = re.sub(rf"(\\[a-zA-Z]+)\s+(?=\\(?:{_OPERATORS})\b)", r"\1{} ", latex)
    nodes, _, _ = latexwalker.LatexWalker(
        latex, latex_context=_GRAMMAR, tolerant_parsing=tolerant
    ).get_latex_nodes()
    text = re.sub(r"[ \t\n\r]+", " ", _WRITER.nodelist_to_text(nodes)).strip()
    text = _settled(text).replace("\x06", "; ").replace("\x07", "")
    return re.sub(r"(?<=[⌊⌈(∂∇‖]) (?![=<>+-])| (?=[⌋⌉)])", "", text).replace(" / ∂", "/∂")


def _with_braces_if_unknown(call: re.Match[str]) -> str:
    """Its arguments would otherwise run together with its name."""
    if _SPELLINGS.get_macro_spec(call[1]) is not _UNKNOWN or call[1] in ("begin", "end"):
        return f"\\{call[1]}{_CALL.sub(_with_braces_if_unknown, call[2])}"
    return rf"\textbackslash{{}}{call[1]}" + re.sub(_GROUP, lambda g: rf"\{{{g[0]}\}}", call[2])


def _stacked(text: str) -> list[str]:
    """Lays a line's matrices out over several lines, with the rest beside their middle row."""
    pieces = _GRID.split(text)
    blocks = [_grid(piece) if at % 2 else [piece] for at, piece in enumerate(pieces)]
    height = max(map(len, blocks))
    lines = [""] * height
    for block in blocks:
        top = (height - len(block)) // 2
        for at in range(height):
            lines[at] += block[at - top] if 0 <= at - top < len(block) else " " * len(block[0])
    return [line.rstrip().replace(" ", _SPACE) for line in lines] if height > 1 else lines


def _grid(matrix: str) -> list[str]:
    rows = [row.split(", ") for row in matrix.split("; ")]
    width = max(len(entry) for row in rows for entry in row)
    return [f"[ {'  '.join(entry.rjust(width) for entry in row)} ]" for row in rows]


def _arguments(node: Any) -> list[str]:
    return [
        _settled(_WRITER.nodelist_to_text([arg])).strip() for arg in node.nodeargd.argnlist if arg
    ]


def _bracketed(text: str, unit: str) -> str:
    """Brackets around text, unless it is a `unit` once all that is in brackets is set aside."""
    outline, count = text, 1
    while count:
        outline, count = re.subn(r"\([^()]*\)|\[[^\[\]]*\]", "\0", outline)
    return text if re.fullmatch(unit, outline) else f"({text})"


_SCRIPTS = rf"[{''.join([*_RAISED.values(), *_LOWERED.values()])}\u0302\u0304]*"
_ONE_FACTOR = rf"(∂ ?|d|√)?([0-9.,]+|[^\W\d_](_\w+)?|\w*\0){_SCRIPTS}"


def _fraction(node: Any) -> str:
    top, bottom = _arguments(node)
    text = f"{_bracketed(top, r'-?[^-+−/]+')}/{_bracketed(bottom, _ONE_FACTOR)}"
    return f"\x04{text}\x05"


def _root(node: Any) -> str:
    *degree, radicand = _arguments(node)
    if degree:
        return f"\x04({radicand})^(1/{_bracketed(degree[0].strip('[]'), _ONE_FACTOR)})\x05"
    return "√" + _bracketed(radicand, r"[\d.]+|\w|\0")


def _accented(node: Any) -> str:
    """A mark over one letter, or its name around more: the bar of x² is not the square of x̅."""
    name, mark = _ACCENTS[node.macroname]
    [text] = _arguments(node)
    letter = re.fullmatch(rf"(\w)([{''.join(_LOWERED.values())}]*|_\w+)", text)
    return f"{letter[1]}{mark}{letter[2]}" if letter else f"{name}({text})"


def _settled(text: str) -> str:
    """Brackets each fraction that a factor follows: (1/2) x, which 1/2 x would leave in doubt."""

    def settle(match: re.Match[str]) -> str:
        is_divisor = match.string[: match.start()].rstrip().endswith("/")
        return f"({match[1]})" if is_divisor or match[2] else match[1]

    while "\x04" in text:
        text = re.sub(r"\x04([^\x04\x05]*)\x05(?=(\s*[\w(\[∑√‖^\x02\x04])?)", settle, text)
    return text


def _scripted(text: str, table: dict[str, str], sign: str) -> str:
    tight = text.replace(" ", "")
    if all(char in table for char in tight):
        return "".join(table[char] for char in tight)
    return sign + _bracketed(text, r"\w+" if sign == "_" else r"\w|[\d.]+")


def _rows(node: Any) -> list[list[str]]:
    text = _WRITER.nodelist_to_text(node.nodelist)
    rows = [[cell.strip() for cell in row.split("\x07")] for row in text.split("\x06")]
    return [row for row in rows if any(row)]


def _matrix(node: Any) -> str:
    return "\x02" + "; ".join(", ".join(row) for row in _rows(node)) + "\x03"


def _cases(node: Any) -> str:
    def case(value: str, condition: str = "") -> str:
        is_worded = re.match("if|for|when|otherwise|else|$", condition)
        return f"{value.rstrip(',')} {'' if is_worded else 'if '}{condition}".strip()

    return "{ " + ";  ".join(case(*row[:2]) for row in _rows(node)) + " }"


def _laid_out(node: Any) -> str:
    return _LAYOUTS[node.macroname].format(*_arguments(node))


_FRACTIONS = ("frac", "dfrac", "tfrac", "cfrac")
_WRAPPERS: tuple[str, ...] = (
    "operatorname",
    "mathbf",
    "boldsymbol",
    "mathcal",
    "mathit",
    "texttt",
    "mathrm",
)
_WRAPPERS += ("boxed", "bm", "textsf", "mbox", "substack")
_ACCENTS = {
    **dict.fromkeys(["bar", "overline"], ("bar", "\u0305")),
    **dict.fromkeys(["hat", "widehat"], ("hat", "\u0302")),
    **dict.fromkeys(["tilde", "widetilde"], ("tilde", "\u0303")),
    **dict.fromkeys(["vec", "overrightarrow"], ("vec", "\u20d7")),
    "overleftarrow": ("backvec", "\u20d6"),
    "underline": ("underline", "\u0332"),
}
_LAYOUTS = {
    **dict.fromkeys(["binom", "dbinom", "tbinom"], "C({}, {})"),
    **dict.fromkeys(["overset", "stackrel"], "{1}^({0})"),
    **dict.fromkeys(["underbrace", "overbrace"], "({})"),
    **{"underset": "{1}_({0})", "pmod": "(mod {})", "tag": " ({})"},
    **{"xrightarrow": "-({})→", "xleftarrow": "←({})-"},
}
_WORDS = "max min log ln exp tanh cosh sinh sin cos tan arg lim det Pr dim".split()  # noqa: SIM905
_SIGNS = {"le": "≤", "ge": "≥", "ne": "≠", "lt": "<", "gt": ">", "to": "→", "gets": "←"}
_SIGNS |= {"lvert": "|", "rvert": "|", "vert": "|", "mid": "|", "lVert": "‖", "rVert": "‖"}
_SIGNS |= {"|": "‖", "top": "⊤", "odot": "⊙", "sum": "∑", "prime": "′", "cdot": "·", "\\": "\x06"}
_SIGNS |= {"quad": _SPACE * 2, "qquad": _SPACE * 4, "bmod": "mod", "displaystyle": "", "!": ""}
_SIGNS |= {"Vert": "‖", "iff": "⇔", "neg": "¬", "land": "∧", "lor": "∨", "coloneqq": ":="}
_SIGNS |= {"colon": ":", "mod": "mod", "limits": "", "textstyle": ""}
_SIGNS |= {"epsilon": "ε", "implies": "⇒", "lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉"}

_GRAMMAR = latexwalker.get_default_latex_context_db()
_GRAMMAR.add_context_category(
    "lis640",
    prepend=True,
    macros=[
        *(MacroSpec(name, "{{") for name in _FRACTIONS),
        *(MacroSpec(name, "{") for name in ("raised", "lowered", *_WRAPPERS, *_ACCENTS)),
        *(MacroSpec(name, "{" * layout.count("{")) for name, layout in _LAYOUTS.items()),
    ],
)
_SPELLINGS = latex2text.get_default_latex_context_db()
_SPELLINGS.add_context_category(
    "lis640",
    prepend=True,
    macros=[
        *(MacroTextSpec(name, _fraction) for name in _FRACTIONS),
        *(MacroTextSpec(name, lambda node: _arguments(node)[0]) for name in _WRAPPERS),
        *(MacroTextSpec(name, name) for name in _WORDS),
        *(MacroTextSpec(name, sign, discard=True) for name, sign in _SIGNS.items()),
        MacroTextSpec("raised", lambda node: _scripted(_arguments(node)[0], _RAISED, "^")),
        MacroTextSpec("lowered", lambda node: _scripted(_arguments(node)[0], _LOWERED, "_")),
        *(MacroTextSpec(name, _accented) for name in _ACCENTS),
        *(MacroTextSpec(name, _laid_out) for name in _LAYOUTS),
        MacroTextSpec("sqrt", _root),
    ],
    environments=[
        *(EnvironmentTextSpec(name, _matrix) for name in ("bmatrix", "pmatrix", "matrix", "array")),
        EnvironmentTextSpec("vmatrix", lambda node: f"det{_matrix(node)}"),
        EnvironmentTextSpec("Vmatrix", lambda node: f"‖{_matrix(node)}‖"),
        EnvironmentTextSpec("cases", _cases),
    ],
    specials=[latex2text.SpecialsTextSpec("&", "\x07"), latex2text.SpecialsTextSpec("''", "''")],
)
# A macro that has no spelling stays visible, where by default it would vanish.
_UNKNOWN = MacroTextSpec("", lambda node: f"\\{node.macroname}")
_SPELLINGS.set_unknown_macro_spec(_UNKNOWN)
_WRITER = LatexNodes2Text(
    latex_context=_SPELLINGS,
    strict_latex_spaces={"between-latex-constructs": True, "between-macro-and-chars": False},
)
