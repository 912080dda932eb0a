"""The one reading of Markdown with LaTeX. Every format is written from the tokens that it gives.

It is CommonMark with tables and formulas, in which HTML, prices and arithmetic stay text.
"""

import functools
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# A formula's token has its LaTeX in `content`, and all of it as it was written in `info`.
FORMULAS = INLINE, DISPLAYED = "formula", "displayed_formula"

# No pattern looks past the next opening of its own kind, so that any text is read in linear time.
_WORDLESS = r"""
    (?: \\[a-zA-Z]++ | \\. | \{[^{}$`\n]*+\} | [a-zA-Z]++ (?= \( | [ ]= )
      | (?! [a-zA-Z]{3} | \b(?:or|to|in|is|of|at|vs)\b ) [^$\\`\n] )++
    (?<![(]) (?<![ ]\|[ ])
"""
_FORMULA = r"""
    (?P<displayed>
        \$\$ (?: [^$\\`] | \\. | \$(?!\$) )++ \$\$
      | \\\[ (?: [^\\`] | \\[^\[\]] )++ \\\]
    )
  | (?P<environment>
        \\begin\{ (?P<name> (?:equation|align|gather) \*? ) \}
        (?: (?! \\(?:begin|end)\{ (?P=name) \} ) . )++ \\end\{ (?P=name) \}
    )
  | (?P<bracketed> \\\( (?: [^\\`] | \\[^()] )++ \\\) )
  | (?P<tight>
        \$ (?![\s)]) (?P<amount> [\d.] )?+ (?: [^$\\`\n] | \\. | \n(?![|\n]) )*+
        (?: (?<![\s($]) | (?<=\\\$) ) \$ (?(amount) (?!\d) )
    )
"""
# Any other is a price if it holds plain words, or has a number beside it and no LaTeX in it.
_FORMULA += rf"""
  | (?P<spaced>
        (?<!\d) (?<!\d[ ]) \$ (?! \) | [ ]\|[ ] | [\d.]++, ) {_WORDLESS} \$ (?! [\w\\] | [ ]\d )
      | \$ (?= [^$\\{{|\n]*+ (?: \\[a-zA-Z] | (?<=[_^]) \{{ ) ) {_WORDLESS} \$ (?!\\)
    )
"""
_FORMULA_HERE = re.compile(_FORMULA, re.VERBOSE | re.DOTALL)
_SPAN = re.compile(
    rf"""
    (?P<fence> ^[ ]*+ (?P<mark> ```|~~~ ) [`~]*+ [^`\n]*+ \n .*? (?: ^[ ]*+ (?P=mark) | \Z ) )
  | (?P<code> (?<!`) (?P<ticks> `{{1,3}} ) (?!`) [^\n]+? (?<!`) (?P=ticks) (?!`) )
  | {_FORMULA}
  | \\.
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_BAR, _BREAK = "\ufdd0", "\ufdd1"  # Unicode sets these aside for a program's own use
_UNMASKED = str.maketrans({_BAR: "|", _BREAK: "\n"})

_OPERAND = "0-9A-Za-zŷŵα-ωΑ-Ωϵℓ$`|‖"
_SCRIPT = "²³¹ʰ-ˣᴬ-ᵪ⁰-ₜⱼ\u0300-\u036f"
_OPERATOR = rf"""
    (?: (?<=[{_OPERAND}{_SCRIPT})\]}}⌋⌉%′]) | (?<=\w') ) \*++ (?= [{_OPERAND}(\[⌊⌈√∂∇∑] | [-−.]\d )
"""
_ANY_SIZE = r"(?: (?<=[(\[,]) | (?<=,[ ]) ) \* (?=[,)\]])"
_INDEX = r"(?<=[0-9A-Za-z)\]]) \[ (?! [^\[\]]*+ \]\( (?:https?|mailto): )"
_STRESSED_START = re.compile(r"(?<![\w*)\]])(\*++)(?:[^\W\d_]++|\$[^$]++\$|`[^`]++`)\Z")
_SPECIAL_NAMES = [name for kind in (type, int, list) for name in dir(kind) if name[0] == "_"]
_SPECIAL_NAME = rf"""
    {"|".join(_SPECIAL_NAMES)}
  | __ (?: [gs]et(?:attr)? | next | main | enter | exit | del | file | version | slots | all | array
         | (?:deep)?copy | future | pycache | [ri]?(?:sub|matmul|truediv|pow) | [a-z]++_[a-z]++ ) __
"""
_NO_MARKUP = re.compile("|".join([_OPERATOR, _ANY_SIZE, _INDEX, _SPECIAL_NAME]), re.VERBOSE)
_IMAGE = re.compile(
    r"""!\[ (?P<description> [^\[\]]*+ ) \]
    \( (?P<file> (?: [^\[\]()<>"\n] | \([\w ]*+\) )+? \.\w{3,4} ) (?: [ ]"[^"\[]*+" )? \)""",
    re.VERBOSE,
)
_LONGEST_WORD = 40


@functools.lru_cache(maxsize=2000)
def parse(markdown: str, inline: bool = False) -> list[Token]:
    """With `inline`, a single line such as `> 0` starts no block. The tokens are shared."""
    is_line = inline and "\n" not in markdown.strip()
    return _parser().parseInline(markdown) if is_line else _parser().parse(markdown)


def parse_untrusted(markdown: str) -> list[Token]:
    """Without link definitions, by which a short text could stand for a huge one."""
    return _parser("reference").parse(markdown)


def found_in(markdown: str, *kinds: str) -> Iterator[Token]:
    """Such as its formulas, or its images."""
    return (t for block in parse(markdown) for t in block.children or () if t.type in kinds)


def as_cell(markdown: str) -> str:
    """The same text, fit to stand in a pipe table."""
    return re.sub(r"(?<!\\)\|", r"\\|", _masked(markdown)).translate(_UNMASKED).replace("\n", " ")


@functools.cache
def _parser(*without: str) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable([*without])
    parser.core.ruler.before("block", "mask", _mask)
    parser.core.ruler.after("block", "unmask", _unmask)
    parser.inline.ruler.before("escape", "formula", _formula)
    parser.inline.ruler.before("emphasis", "no_markup", _no_markup)
    parser.inline.ruler.after("image", "image_with_spaces", _image_with_spaces)
    return parser


def _masked(markdown: str) -> str:
    """Blocks are found first, and would end at a formula's bar, or at its line `+ b`."""

    def mask(span: re.Match[str]) -> str:
        if span.lastgroup in ("fence", None):
            return span[0]
        if span.lastgroup == "code":  # a table's `\|` stays the usual way to write a bar there
            return re.sub(r"(?<!\\)\|", _BAR, span[0])
        return re.sub(r"\n(?! *>)", _BREAK, span[0].replace("|", _BAR))

    return _SPAN.sub(mask, markdown)


def _mask(state: StateCore) -> None:
    state.src = _masked(state.src)


def _unmask(state: StateCore) -> None:
    for token in state.tokens:
        token.content = token.content.translate(_UNMASKED)


def _formula(state: StateInline, silent: bool) -> bool:
    found = state.src[state.pos] in "$\\" and _FORMULA_HERE.match(state.src, state.pos)
    if not found or found.end() > state.posMax:
        return False
    kind, written = found.lastgroup, found[0]
    mark = 0 if kind == "environment" else 1 if kind in ("tight", "spaced") else 2
    if not (tex := _one_line(written[mark : len(written) - mark])):
        return False
    if not silent:
        token = state.push(DISPLAYED if kind in ("displayed", "environment") else INLINE, "math", 0)
        token.content, token.info = tex, written
    state.pos = found.end()
    return True


def _one_line(tex: str) -> str:
    """A % starts a comment only in a formula of several lines, and never after a number."""
    tex = re.sub(r"(?m)(?<![\\\d])%.*", "", tex) if "\n" in tex else tex
    tex = " ".join(re.sub(r"(?<!\\)%", r"\\%", tex).split())
    return re.sub(r"(?<!\\)\\$", "", tex)  # what is left of a last `\ `


def _image_with_spaces(state: StateInline, silent: bool) -> bool:
    """CommonMark takes `![a](my net.png)` for text."""
    if not (found := _IMAGE.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("image", "img", 0)
        token.attrs = {"src": state.md.normalizeLink(found["file"].strip()), "alt": ""}
        token.content = found["description"]
        token.children = state.md.parseInline(token.content)[0].children
    state.pos = found.end()
    return True


def _no_markup(state: StateInline, silent: bool) -> bool:
    """`3*32*32`, `(N, *)`, `f[0](x)` and `__init__` are text, but `**R**ectified` has a bold R."""
    source, at = state.src, state.pos
    if not (found := _NO_MARKUP.match(source, at)):
        return False
    start = _STRESSED_START.search(source, max(0, at - _LONGEST_WORD), at)
    if start and start[1] == found[0]:
        return False
    if not silent:
        state.push("text", "", 0).content = found[0]
    state.pos = found.end()
    return True
