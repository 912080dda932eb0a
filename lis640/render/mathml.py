"""LaTeX as MathML, which browsers typeset with no script and no network."""

import functools
import re

from math_core import LatexError, LatexToMathML

from lis640.render.markdown import FORMULAS, found_in
from lis640_grader.errors import InputError

# The converter recurses, and some thousands of nested groups would overflow its stack.
MAX_LENGTH, MAX_UNTRUSTED_LENGTH = 20_000, 1000

_AUTHORS = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
_UNTRUSTED = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False, max_expansions=0)
_LAYOUT = re.compile(
    r" (?:(?:display|displaystyle|mathvariant|stretchy|symmetric|accent|accentunder|form|largeop"
    r'|movablelimits|notation)="[a-z]+"'
    r'|(?:scriptlevel|linethickness|[lr]space|width|minsize|maxsize)="[0-2](?:\.\d+)?(?:em)?")'
)


def mathml(tex: str, displayed: bool) -> str:
    """Empty if it cannot be typeset."""
    return _converted(_AUTHORS, tex, displayed) if len(tex) <= MAX_LENGTH else ""


def untrusted_mathml(tex: str, displayed: bool) -> str:
    """A student's formula can define no command, and set no colour, link, name or large size."""
    markup = _converted(_UNTRUSTED, tex, displayed) if len(tex) <= MAX_UNTRUSTED_LENGTH else ""
    return re.sub(
        r"<(\w+)( [^>]*?)(/?)>",
        lambda tag: f"<{tag[1]}{''.join(_LAYOUT.findall(tag[2]))}{tag[3]}>",
        markup,
    )


@functools.lru_cache(maxsize=20_000)
def check_formulas(markdown: str) -> None:
    """Notebooks and LMSs know more LaTeX than the converter, so its refusal alone is no fault."""
    for formula in found_in(markdown, *FORMULAS):
        if not mathml(formula.content, displayed=True):
            from lis640.render.unicode_math import is_well_formed

            if not is_well_formed(formula.content):
                raise broken_formula(formula.info)


def broken_formula(written: str) -> InputError:
    return InputError(f"The formula {written} cannot be typeset. Check its LaTeX.")


def _converted(converter: LatexToMathML, tex: str, displayed: bool) -> str:
    try:
        return converter.convert_with_local_state(tex, displaystyle=displayed)
    except LatexError:
        return ""
