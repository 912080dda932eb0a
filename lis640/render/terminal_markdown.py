"""Markdown as lines for a terminal, with its formulas in Unicode."""

from collections.abc import Callable, Iterator, Sequence

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from rich.console import Console
from rich.markdown import Markdown
from rich.segment import Segment

from lis640.render.markdown import DISPLAYED, parse
from lis640.render.unicode_math import token_text

Respelling = Callable[[str], str]


def terminal_lines(console: Console, markdown: str, respelt: Respelling) -> list[list[Segment]]:
    """`respelt` puts text into the characters that the console has."""
    tokens = [_as_shown(token, respelt) for token in parse(markdown)]
    lines = _rendered(console, tokens)
    written = sum(part.content.count("…") for token in tokens for part in token.children or [token])
    if sum(part.text.count("…") for line in lines for part in line) > written:
        return _rendered(console, list(_tables_as_lists(tokens)))  # Cells were cut short.
    return lines


def _rendered(console: Console, tokens: list[Token]) -> list[list[Segment]]:
    document = Markdown("", code_theme="ansi_dark", hyperlinks=False)
    document.parsed = tokens
    return console.render_lines(document, pad=False)


def _as_shown(token: Token, respelt: Respelling) -> Token:
    if token.type != "inline":
        return token.copy(content=respelt(token.content)) if token.content else token
    parts = token.children or []
    return token.copy(children=[_part(parts, at, respelt) for at in range(len(parts))])


def _part(parts: Sequence[Token], at: int, respelt: Respelling) -> Token:
    """A displayed formula stands between blank lines, which replace the space around it."""
    token = parts[at]
    before, after = (parts[n].type if 0 <= n < len(parts) else "" for n in (at - 1, at + 1))
    if token.type == "code_inline":
        return token.copy(content=respelt(token.content))
    if token.nesting or (token.type.endswith("break") and DISPLAYED not in (before, after)):
        return token
    text = respelt(token_text(token, respelt))
    if token.type == DISPLAYED:
        text = "".join(["\n\n" if before else "", text, "\n\n" if after else ""])
    elif before == DISPLAYED or token.type.endswith("break"):
        text = text.lstrip()
    return Token("text", "", 0, content=text)


def _tables_as_lists(tokens: Sequence[Token]) -> Iterator[Token]:
    """Each row as a list item, for a screen too narrow for the table."""
    table: list[Token] = []
    for token in tokens:
        if not (table or token.type == "table_open"):
            yield token
            continue
        table.append(token)
        if token.type == "table_close":
            yield from _as_list(SyntaxTreeNode(table, create_root=False))
            table = []


def _as_list(table: SyntaxTreeNode) -> Iterator[Token]:
    header, *rows = (
        [cell.children[0].to_tokens()[0] for cell in row.children]
        for part in table.children
        for row in part.children
    )
    colon, new_line = Token("text", "", 0, content=": "), Token("hardbreak", "br", 0)
    yield Token("bullet_list_open", "ul", 1)
    for row in rows:
        pairs = zip(header, row, strict=True)
        parts = [
            p for h, c in pairs for p in (*(h.children or ()), colon, *(c.children or ()), new_line)
        ]
        yield from (Token("list_item_open", "li", 1), Token("paragraph_open", "p", 1))
        yield from parts[:-1]
        yield from (Token("paragraph_close", "p", -1), Token("list_item_close", "li", -1))
    yield Token("bullet_list_close", "ul", -1)
