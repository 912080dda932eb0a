"""Makes an edit again wherever the same code recurs, as it does for height and width."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from .function import Edit, Function, Splice

MAX_TWINS = 6
_WORD = re.compile(r"[A-Za-z_]\w*|\d+")


class Twins:
    """Twins are written alike, but for their names and numbers."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._found: dict[ast.AST, list[list[tuple[ast.AST, ast.AST]]]] = {}

    def repeats(self, node: ast.AST, edit: Edit) -> Iterator[Edit]:
        for pairs in self._groups(node):
            again = [self._mirrored(splice, *pair) for pair in pairs for splice in edit.splices]
            if None not in again:
                yield edit._replace(splices=(*edit.splices, *filter(None, again)))

    def _groups(self, node: ast.AST) -> list[list[tuple[ast.AST, ast.AST]]]:
        """The twins of the most code around the node that has any, and the node's exact copies."""
        if node not in self._found:
            f, groups = self._function, []
            for outer in [node, *f.ancestors(node)]:
                twins = [
                    twin for twin in self._alike.get(self._pattern(outer), ()) if twin is not outer
                ]
                if outer is node and not isinstance(node, ast.Constant):
                    groups.append([(node, twin) for twin in twins if f.text(twin) == f.text(node)])
                if twins and not isinstance(outer, ast.Name | ast.Constant):
                    nearest = min(twins, key=lambda twin: abs(f.start(twin) - f.start(outer)))
                    groups[1:] = [[(outer, nearest)], [(outer, twin) for twin in twins]]
                if isinstance(outer, ast.stmt):
                    break
            self._found[node] = [group for group in groups if 0 < len(group) <= MAX_TWINS]
        return self._found[node]

    def _pattern(self, node: ast.AST) -> str:
        return _WORD.sub("_", self._header(node))

    def _header(self, node: ast.AST) -> str:
        """Of a loop, its first line."""
        f = self._function
        is_block = isinstance(node, ast.stmt) and hasattr(node, "body")
        return f.source[f.start(node) : f.end(node)].partition("\n" if is_block else "\0")[0]

    @cached_property
    def _alike(self) -> dict[str, list[ast.AST]]:
        found: dict[str, list[ast.AST]] = {}
        for node in self._function.parents:
            is_copy = isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)
            if not is_copy and not isinstance(self._function.parents[node], ast.Expr):
                found.setdefault(self._pattern(node), []).append(node)
        return found

    def _mirrored(self, splice: Splice, one: ast.AST, twin: ast.AST) -> Splice | None:
        f = self._function
        mine, theirs = (list(_WORD.finditer(self._header(node))) for node in (one, twin))
        if not f.start(one) <= splice.start <= splice.end <= f.start(one) + len(self._header(one)):
            return None

        def moved(position: int) -> int:
            offset = position - f.start(one)
            before = [(a, b) for a, b in zip(mine, theirs, strict=True) if a.end() <= offset]
            return f.start(twin) + offset + sum(len(b[0]) - len(a[0]) for a, b in before)

        names = {a[0]: b[0] for a, b in zip(mine, theirs, strict=True)}
        names = self._partners(names) | names
        text = _WORD.sub(lambda word: names.get(word[0], word[0]), splice.text)
        return Splice(moved(splice.start), moved(splice.end), text)

    def _partners(self, names: dict[str, str]) -> dict[str, str]:
        """If the twins differ, so do names such as `kh` and `kw` that neither has yet."""
        if all(old == new for old, new in names.items()):
            return {}
        return dict(self._pairs) | {b: a for a, b in self._pairs}

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        words = {*_WORD.findall(self._function.source)}
        swaps = ("height", "width"), ("rows", "cols"), ("H", "W"), ("h", "w")
        pairs = ((word, word.replace(*swap)) for word in sorted(words) for swap in swaps)
        return [(word, other) for word, other in pairs if other != word and other in words]
