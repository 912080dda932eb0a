"""Makes an edit again wherever the same code recurs, as it does for height and width."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property, partial

from .function import Edit, Function, Splice

MAX_TWINS = 6
NEARBY = 120  # characters
_AXES = ("height", "width"), ("top", "left"), ("row", "col"), ("H", "W"), ("h", "w")
_WORD = re.compile(r"[A-Za-z_]\w*|\d+")

Pairs = list[tuple[ast.AST, ast.AST]]


class Twins:
    """Twins are written alike, but for their names and numbers."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._found: dict[ast.AST, list[tuple[float, Pairs]]] = {}

    def repeats(self, node: ast.AST, edit: Edit) -> Iterator[Edit]:
        """Each has the cost of repeating it so."""
        for cost, pairs in self._groups(node):
            again = [self._mirrored(splice, *pair) for pair in pairs for splice in edit.splices]
            if None not in again:
                yield Edit((*edit.splices, *filter(None, again)), cost)

    def _groups(self, node: ast.AST) -> list[tuple[float, Pairs]]:
        """The twins of the most code around the node that has any, and the node's exact copies."""
        if node not in self._found:
            f, groups = self._function, list[tuple[float, Pairs]]()
            around = [node, *f.ancestors(node)]
            statement = next(outer for outer in around if isinstance(outer, ast.stmt))
            for outer in around[: around.index(statement) + 1]:
                twins = [n for n in self._alike.get(self._pattern(outer), ()) if n is not outer]
                if isinstance(outer, ast.Name):  # as in `top, left = i, j`
                    items = getattr(f.parents[outer], "elts", [])[-2:]
                    twins = [twin for twin in twins if twin in items and outer in items]
                if twins and not isinstance(outer, ast.Constant):
                    nearest = min(twins, key=partial(self._distance, outer))
                    is_other, gap = self._distance(outer, nearest)
                    is_pair = not is_other or isinstance(outer, ast.Slice)
                    cost = 0 if is_pair else 1 if gap < NEARBY else 3
                    groups = [(cost, [(outer, nearest)]), (3, [(outer, twin) for twin in twins])]
            copies = self._copies[_label(node)] if _label(node) else []
            pairs = [(node, copy) for copy in copies if copy is not node]
            groups += [
                (2, [pair for pair in pairs if statement in f.ancestors(pair[1])]),
                (3, pairs),
            ]
            self._found[node] = [group for group in groups if 0 < len(group[1]) <= MAX_TWINS]
        return self._found[node]

    def _distance(self, one: ast.AST, twin: ast.AST) -> tuple[bool, int]:
        """The width's line is nearer to the height's than any other."""
        words = zip(*(_WORD.findall(self._header(node)) for node in (one, twin)), strict=True)
        is_partner = any(self._partner.get(a) == b for a, b in words)
        return not is_partner, abs(self._function.start(twin) - self._function.end(one))

    @cached_property
    def _copies(self) -> dict[str, list[ast.AST]]:
        found: dict[str, list[ast.AST]] = {}
        for node in self._function.parents:
            found.setdefault(_label(node), []).append(node)
        return found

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
            is_target = isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)
            if not is_target and not isinstance(self._function.parents[node], ast.Expr):
                found.setdefault(self._pattern(node), []).append(node)
        return found

    def _mirrored(self, splice: Splice, one: ast.AST, twin: ast.AST) -> Splice | None:
        f = self._function
        is_in_label = f.end(one) - len(_label(one)) <= splice.start <= splice.end == f.end(one)
        if _label(one) and _label(one) == _label(twin) and is_in_label:
            return Splice(splice.start - splice.end + f.end(twin), f.end(twin), splice.text)
        if self._pattern(one) != self._pattern(twin):
            return None
        mine, theirs = (list(_WORD.finditer(self._header(node))) for node in (one, twin))
        if not f.start(one) <= splice.start <= splice.end <= f.start(one) + len(self._header(one)):
            return None

        def moved(position: int) -> int:
            offset = position - f.start(one)
            before = [(a, b) for a, b in zip(mine, theirs, strict=True) if a.end() <= offset]
            return f.start(twin) + offset + sum(len(b[0]) - len(a[0]) for a, b in before)

        names = {a[0]: b[0] for a, b in zip(mine, theirs, strict=True)}
        if any(old != new for old, new in names.items()):  # so do the names that neither has yet
            names = self._partner | names
        text = _WORD.sub(lambda word: names.get(word[0], word[0]), splice.text)
        return Splice(moved(splice.start), moved(splice.end), text)

    @cached_property
    def _partner(self) -> dict[str, str]:
        return partners(self._function)


def partners(function: Function) -> dict[str, str]:
    """The width's variable for each of the height's, such as `kw` for `kh`, and the reverse."""
    words = {word for node in function.parents if (word := getattr(node, "id", ""))}
    pairs = [(word, word.replace(*swap)) for swap in _AXES for word in sorted(words)]
    pairs += [(word, word[:-1] + "W") for word in sorted(words) if word.endswith("H")]
    pairs = [(word, other) for word, other in pairs if other != word and other in words]
    return dict(pairs) | {other: word for word, other in pairs}


def _label(node: ast.AST) -> str:
    """Equal for each reading of one variable, and for each use of one method."""
    match node:
        case ast.Name(name, ast.Load()):
            return name
        case ast.Attribute(_, name, ast.Load()):
            return f".{name}"
    return ""
