"""Brings Unicode, LaTeX and Python spellings of mathematics to one ASCII spelling."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

GREEK = dict(
    zip(
        "αβγδεζηθκλμνξπρστφχψω",
        """alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau
        phi chi psi omega""".split(),  # noqa: SIM905
        strict=True,
    )
)
_SYMBOLS = {
    **GREEK,
    **dict.fromkeys("−–—‐‑‒", "-"),
    **dict.fromkeys("×·⋅∙•∗⊙✕", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("′’‘´″", "'"),
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("←≈≔", "="),
    **dict.fromkeys("→⇒", "->"),
    **dict.fromkeys("$`\r", " "),
    **dict.fromkeys("ˆ‸", "^"),
    **dict.fromkeys("、،", ","),
    **dict.fromkeys("⟨【", "["),
    **dict.fromkeys("⟩】", "]"),
    **{"≠": "!=", "∣": "|", "│": "|", "。": ".", "∧": "&"},
    **{"\u0302": "_hat", "\u0304": "_bar", "ŷ": "y_hat", "ŵ": "w_hat", "ĝ": "g_hat"},
}
_MACROS = {
    **dict.fromkeys(["cdot", "times", "ast", "odot"], "*"),
    **dict.fromkeys(["le", "leq", "leqslant"], "<="),
    **dict.fromkeys(["ge", "geq", "geqslant"], ">="),
    **dict.fromkeys(["ne", "neq"], "!="),
    **dict.fromkeys(["vert", "lvert", "rvert", "mid"], "|"),
    **dict.fromkeys(["frac", "dfrac", "tfrac", "cfrac"], "\\frac"),
    **dict.fromkeys(["leftarrow", "gets", "approx"], "="),
    **dict.fromkeys(["quad", "qquad", "displaystyle"], " "),
    **{"lt": "<", "gt": ">", "div": "/", "partial": "∂", "nabla": "∇", "prime": "'"},
    **{"lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉", "land": "&", "bmod": "%"},
}
_REWRITES = [
    (r"\\\\(\[\w+\])?", ";"),
    (r"\\(?:begin|end)\{(?:equation|align)\*?\}|\\[,;:! ()\[\]]", " "),
    (r"\\(?:left|right)(?![a-z])\.?|\\[bB]igg?[lr]?(?![a-z])", ""),
    (r"_\\(?:text|math)\w*\{(\w+)\}", r"_{\1}"),
    (r"\\(?:text\w*|math\w+|operatorname\*?|mbox|boldsymbol)\s*\{([^{}]*)\}", r"\\\1 "),
    (r"\\(?=[^a-zA-Z])", ""),
    (r"\\(hat|bar|tilde)\s*(?:\{\s*(\\?\w+)\s*\}|(\\[a-z]+|\w))", r" \2\3_\1"),
    (r"\\begin\{(?:d?cases|[bp]?matrix|array\}\{[lcr]+)\}", "{"),
    (r"\\end\{(?:d?cases|[bp]?matrix|array)\}", "}"),
    (r"\\boxed|\\var(?=epsilon|phi|theta)", " "),
    (r"\b(?:np|numpy|torch|math|sympy|sp|F|nn|jnp)\.(?:\w+\.)*(?=[a-zA-Z])", ""),
    (r"\*\*", "^"),
    (r":=", "="),
]


@dataclass(frozen=True)
class TracedText:
    """A rewritten string that remembers where each character, and its end, stood at first."""

    string: str
    origins: tuple[int, ...]
    typed: str

    def sub(self, pattern: str, replacement: str) -> "TracedText":
        string, origins, done = "", self.origins[:0], 0
        for match in re.finditer(pattern, self.string):
            new = match.expand(replacement)
            string += self.string[done : match.start()] + new
            origins += self.origins[done : match.start()]
            origins += (self.origins[match.start()],) * len(new)
            done = match.end()
        return TracedText(string + self.string[done:], origins + self.origins[done:], self.typed)

    def part(self, start: int, stop: int) -> "TracedText":
        return TracedText(self.string[start:stop], self.origins[start : stop + 1], self.typed)

    def stripped(self) -> "TracedText":
        start = len(self.string) - len(self.string.lstrip())
        return self.part(start, start + len(self.string.strip()))

    def split(self, separator: str) -> list["TracedText"]:
        """The parts between the matches of a pattern that stand outside all brackets."""
        steps = ((char in "([{") - (char in ")]}") for char in self.string)
        depths = [0, *itertools.accumulate(steps)]
        cuts = [m.span() for m in re.finditer(separator, self.string) if not depths[m.start()]]
        edges = [0, *itertools.chain(*cuts), len(self.string)]
        return [self.part(*edges[at : at + 2]).stripped() for at in range(0, len(edges), 2)]


@functools.lru_cache(maxsize=4096)  # A class's papers repeat their options and answers.
def respell(typed: str) -> TracedText:
    pieces = [(char, at) for at, piece in _ascii_pieces(typed) for char in piece]
    origins = (*(at for _, at in pieces), len(typed))
    text = TracedText("".join(char for char, _ in pieces), origins, typed)
    for pattern, replacement in _REWRITES:
        text = text.sub(pattern, replacement)
    for macro in dict.fromkeys(re.findall(r"\\([a-zA-Z]+)", text.string)):
        if macro in _MACROS:
            text = text.sub(rf"\\{macro}(?![a-zA-Z])", _MACROS[macro].replace("\\", r"\\"))
    return text.stripped()


def _ascii_pieces(typed: str) -> Iterator[tuple[int, str]]:
    for style, group in itertools.groupby(enumerate(typed), lambda item: _style(item[1])):
        run = [(at, _ascii(char)) for at, char in group]
        first, last = run[0][0], run[-1][0]
        # After a digit, a fraction is left unreadable: 1 ½ must not become the product 1(1/2).
        is_mixed_number = style == "<fraction>" and typed[:first].rstrip()[-1:].isdigit()
        before, after = (" ", "") if is_mixed_number else _AROUND.get(style, ("", ""))
        yield from [(first, before), *run, (last, after)]


_AROUND = {"<super>": ("^{", "}"), "<sub>": ("_{", "}"), "<fraction>": ("(", ")")}


def _style(char: str) -> str:
    return unicodedata.decomposition(char).partition(" ")[0]


def _ascii(char: str) -> str:
    if unicodedata.category(char) == "Cf":  # Invisible: a byte-order mark, a zero-width space.
        return ""
    plain = char if char in _SYMBOLS else unicodedata.normalize("NFKC", char)
    return "".join(_SYMBOLS.get(part, part) for part in plain)
