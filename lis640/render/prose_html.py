"""Markdown as HTML: for an LMS, which typesets LaTeX itself, and for pages, with MathML."""

import functools
import html
from collections.abc import Sequence
from typing import Any

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import OptionsDict

from lis640.render.images import Images, address_of, in_words
from lis640.render.markdown import DISPLAYED, parse, parse_untrusted
from lis640.render.mathml import mathml, untrusted_mathml

MAX_TYPESET, MAX_CELLS = 20_000, 20_000  # a student's text with more is shown as it was typed

Tokens = Sequence[Token]
_OPTIONS = OptionsDict({"xhtmlOut": False, "breaks": False, "langPrefix": "", "highlight": None})  # type: ignore[typeddict-item]


def block_html(markdown: str) -> str:
    """For an LMS. Its images keep the names that the author gave."""
    return _LMS.render(parse(markdown), _OPTIONS, {})


def inline_html(markdown: str) -> str:
    return _LMS.render(parse(markdown, inline=True), _OPTIONS, {})


@functools.lru_cache(maxsize=5000)
def page_html(markdown: str, images: Images = (), inline: bool = False) -> str:
    return _PAGE.render(parse(markdown, inline), _OPTIONS, {"images": images})


def response_html(markdown: str) -> str:
    """Of what a student wrote. It loads nothing, links to nothing, and takes bounded time."""
    lines = markdown.splitlines() or [""]
    cells = len(lines) * max(line.count("|") for line in lines)  # a table fills up its short rows
    if len(markdown) > MAX_TYPESET or cells > MAX_CELLS:
        return f"<pre>{html.escape(markdown)}</pre>"
    return _RESPONSE.render(parse_untrusted(markdown), _OPTIONS, {"images": ()})


class _ForLms(RendererHTML):
    """Each public method writes the tokens of its name."""

    def formula(self, tokens: Tokens, at: int, *_: Any) -> str:
        """Between the marks that MathJax looks for, in Canvas and in Moodle."""
        return rf"\({html.escape(tokens[at].content, quote=False)}\)"

    def displayed_formula(self, tokens: Tokens, at: int, *_: Any) -> str:
        return f"$${html.escape(tokens[at].content, quote=False)}$$"

    def table_open(self, *_: Any) -> str:
        return '<table border="1" cellpadding="4">\n'

    def image(self, tokens: Tokens, at: int, options: Any, env: Any) -> str:
        return _img(str(tokens[at].attrs["src"]), tokens[at].content)


class _ForPage(RendererHTML):
    _mathml = staticmethod(mathml)

    def formula(self, tokens: Tokens, at: int, *_: Any) -> str:
        token = tokens[at]
        if not (markup := self._mathml(token.content, token.type == DISPLAYED)):
            return f"<code>{html.escape(token.info)}</code>"
        return f'<span class="{token.type}">{markup}</span>'

    displayed_formula = formula

    def table_open(self, *_: Any) -> str:
        return '<div class="scroll"><table>\n'

    def table_close(self, *_: Any) -> str:
        return "</table></div>\n"

    def image(self, tokens: Tokens, at: int, options: Any, env: Any) -> str:
        name, description = str(tokens[at].attrs["src"]), tokens[at].content
        address = address_of(name, env["images"])
        return _img(address, description) if address else html.escape(in_words(description, name))


class _ForResponse(_ForPage):
    _mathml = staticmethod(untrusted_mathml)

    def softbreak(self, *_: Any, **__: Any) -> str:
        return "<br>\n"

    def fence(self, tokens: Tokens, at: int, options: Any, env: Any) -> str:
        return f"<pre><code>{html.escape(tokens[at].content)}</code></pre>\n"

    def link_open(self, *_: Any) -> str:
        return ""

    def link_close(self, tokens: Tokens, at: int, *_: Any) -> str:
        link = next(tokens[n] for n in reversed(range(at)) if tokens[n].type == "link_open")
        return "" if link.markup == "autolink" else html.escape(f" ({link.attrs['href']})")


def _img(address: str, description: str) -> str:
    address, description = html.escape(address), html.escape(description)
    return f'<img src="{address}" alt="{description}" style="max-width:100%">'


_LMS, _PAGE, _RESPONSE = _ForLms(), _ForPage(), _ForResponse()
