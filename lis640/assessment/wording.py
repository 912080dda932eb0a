"""What a paper says of an exercise. An exam prints no lesson, since one may hold an answer."""

import ast
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from lis640_grader.listing import Listing


def as_worded(
    listing: Listing, wording: Mapping[str, str], asked: Collection[str], is_exam: bool
) -> Listing:
    """A wording replaces the lesson and the docstrings, but for those of other methods `asked`."""
    owner = listing.name.partition(".")[0]
    lesson = wording.get(listing.name, "" if is_exam else listing.lesson)
    if not any(name.partition(".")[0] == owner for name in wording):
        return replace(listing, lesson=lesson)
    kept = {name for name in asked if name not in wording}
    gone = set(_docstring_lines(ast.parse(listing.stub).body[0], owner, kept))
    lines = enumerate(listing.stub.splitlines(keepends=True), 1)
    return replace(listing, lesson=lesson, stub="".join(t for n, t in lines if n not in gone))


def _docstring_lines(node: ast.stmt, name: str, kept: Collection[str]) -> Iterator[int]:
    assert isinstance(node, ast.FunctionDef | ast.ClassDef)
    first = node.body[0]
    if name not in kept and ast.get_docstring(node) and first.lineno > node.lineno:
        yield from range(first.lineno, (first.end_lineno or first.lineno) + 1)
    for method in (part for part in node.body if isinstance(part, ast.FunctionDef)):
        yield from _docstring_lines(method, f"{name}.{method.name}", kept)
