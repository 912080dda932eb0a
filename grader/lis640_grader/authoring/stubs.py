"""What students are told of an exercise: its stub, made from the reference, and its lesson."""

import ast
import textwrap
from collections.abc import Iterator, Sequence

from ..listing import Listing
from ..worker.banned_names import AUTOGRAD
from .calling import Calling
from .declaration import Exercise
from .editing import place_of, source_at


def listing_of(exercise: Exercise) -> Listing:
    calling = Calling(exercise)
    try:
        source = source_at(place_of(exercise.reference))
    except (KeyError, OSError, TypeError) as error:
        raise exercise.fault("its reference must be a top-level def, class or method.") from error
    return Listing(
        name=exercise.name,
        topic=exercise.topic,
        points=float(exercise.points),  # as it comes from the cache, so that versions agree
        lesson=exercise.lesson,
        stub="\n".join(_stub(ast.parse(source).body[0], source.splitlines(), calling.banned))
        + "\n",
        arrays=calling.arrays,
    )


def _stub(node: ast.stmt, lines: list[str], banned: Sequence[str]) -> Iterator[str]:
    """The header and docstring as written, then each public method's stub or a raise."""
    assert isinstance(node, ast.FunctionDef | ast.ClassDef)
    first = node.body[0]
    end = (first.end_lineno or 0) if ast.get_docstring(node) else _start(first) - 1
    header = lines[_start(node) - 1 : end]
    indent = " " * (node.col_offset + 4)
    if first.lineno == node.lineno:
        header = [*header, lines[node.lineno - 1][: first.col_offset].rstrip()]
    while header[-1].strip()[:1] in ("#", ""):
        header.pop()
    yield from header
    if banned:
        names = ("autograd for the gradients" if ban == AUTOGRAD else ban for ban in banned)
        notice = f"Not allowed here: ready-made {', '.join(names)}."
        yield from (f"{indent}# {line}" for line in textwrap.wrap(notice, 88))
    methods = [part for part in node.body if isinstance(part, ast.FunctionDef)]
    if isinstance(node, ast.FunctionDef) or not methods:
        yield f"{indent}raise NotImplementedError"
        return
    for method in methods:
        if not method.name.startswith("_") or method.name.endswith("__"):
            yield ""
            yield from _stub(method, lines, ())


def _start(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
