"""What a function's variables hold, so that an edit puts a size only where a size can go."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from ..wire import Held, Library, Sort
from .function import Function

NUMBERS: tuple[Sort, ...] = ("int", "float")
_COUNTING = {"len", "int", "numel", "size", "dim", "ceil", "floor", "round"}
_SEQUENCES = {"range", "arange", "slice", "zip", "enumerate", "list", "tuple", "dict", "print"}


class Scope:
    """`held` is what a run saw in each variable, attribute (`self.w`) and item (`config['t']`)."""

    def __init__(
        self,
        function: Function,
        held: Mapping[str, Held] | None = None,
        arrays: Library = "torch",
        numbers: Sequence[float] = (),
        ran: Collection[ast.AST] | None = None,
    ) -> None:
        self._ran = function.parents if ran is None else ran
        self.function, self.held, self.arrays = function, held or {}, arrays
        self.numbers = numbers  # that are known to belong somewhere, such as a layer's sizes
        self._sorts: dict[ast.AST, Sort] = {}
        self._paths: dict[ast.AST, str] = {}
        self._visible: dict[int, dict[str, Sort]] = {}

    def spelt(self, torch: str, numpy: str) -> str:
        return torch if self.arrays == "torch" else numpy

    def variables(self, node: ast.AST, *sorts: Sort) -> list[str]:
        """Those that have a value there, the latest first. Without `sorts`, of any sort."""
        line = node.lineno  # type: ignore[attr-defined]
        if line not in self._visible:
            names = [
                name
                for name in reversed(self.defined)
                if self.defined[name] < line or self._counts(name, line)
            ]
            names = [n for n in names if n in self.held or self.defined[n] == line]
            parts = [path for path in self.held if _root(path) in names and path not in names]
            self._visible[line] = {name: self._sort_of(name) for name in [*names, *parts]}
        return [name for name, sort in self._visible[line].items() if sort in (sorts or [sort])]

    def unused(self, node: ast.AST, *sorts: Sort) -> list[str]:
        """A variable that nothing reads was probably meant to be read somewhere."""
        return [name for name in self.variables(node, *sorts) if name in self._unread]

    def used(self, node: ast.AST, *sorts: Sort) -> list[str]:
        return [name for name in self.variables(node, *sorts) if name not in self._unread]

    def is_given(self, name: str) -> bool:
        return self.defined.get(name) == 0

    def axes(self, of: ast.AST | str) -> int | None:
        """None unless it is known. Only a variable's last value was seen."""
        path = of if isinstance(of, str) else self.path(of)
        if self._stored[path] + self.is_given(path) > 1:
            return None
        held = self.held.get(path) or (None if isinstance(of, str) else self._held_as(of))
        return held.axes if held and held.sort == "array" else None

    def path(self, node: ast.AST) -> str:
        """How `held` would name it."""
        if node not in self._paths:
            self._paths[node] = self._path(node)
        return self._paths[node]

    def _path(self, node: ast.AST) -> str:
        match node:
            case ast.Name(name):
                return name
            case ast.Attribute(owner, name) if root := self.path(owner):
                return f"{root}.{name}"
            case ast.Subscript(owner, ast.Constant(str(key))) if root := self.path(owner):
                return f"{root}[{key!r}]"
        return ""

    def is_module(self, node: ast.AST) -> bool:
        """Such as `np` or `torch.nn.functional`."""
        path = self.path(node)
        return bool(path) and _root(path) not in self.defined

    def subject(self, call: ast.Call) -> ast.expr | None:
        """`x`, in both `np.sum(x, 1)` and `x.sum(1)`."""
        if isinstance(call.func, ast.Attribute) and not self.is_module(call.func.value):
            is_layer = self.path(call.func.value) == "self"
            return call.func.value if not is_layer else next(iter(call.args), None)
        return next(iter(call.args), None)

    def options(self, call: ast.Call) -> list[ast.expr]:
        """The arguments by position, but for the subject."""
        subject = self.subject(call)
        return [argument for argument in call.args if argument is not subject]

    def sort(self, node: ast.AST) -> Sort:
        if node not in self._sorts:
            self._sorts[node] = "array"  # what a cycle sees
            self._sorts[node] = self._inferred(node)
        return self._sorts[node]

    @cached_property
    def defined(self) -> dict[str, int]:
        """The line on which each variable first gets a value, in that order."""
        tree = self.function.tree
        found = {arg.arg: 0 for arg in [*tree.args.args, *tree.args.kwonlyargs]}
        for node in sorted(self._stores, key=lambda node: (node.lineno, node.col_offset)):
            found.setdefault(node.id, node.lineno)
        return found

    @cached_property
    def reads(self) -> Counter[str]:
        nodes = (n for n in self.function.parents if isinstance(getattr(n, "ctx", 0), ast.Load))
        return Counter(filter(None, map(self.path, nodes)))

    @cached_property
    def _unread(self) -> set[str]:
        """By the statements that ran. A setting that is only put into a cache is unread too."""
        read, parents = set[str](), self.function.parents
        for node in self._ran:
            if isinstance(node, ast.Constant):
                read.add(f"[{node.value!r}]")
            elif isinstance(getattr(node, "ctx", None), ast.Load) and (path := self.path(node)):
                is_stored = isinstance(parents[node], ast.Tuple | ast.Dict)
                if not is_stored or self._sort_of(path) != "float":
                    read.add(path)
        parts = (path for path, held in self.held.items() if held.sort != "other")
        items = (path for path in parts if path[path.rfind("[") :] not in read)
        return {*self.defined, *items} - read - {"_", "self"}

    @cached_property
    def _stores(self) -> list[ast.Name]:
        names = (node for node in self.function.parents if isinstance(node, ast.Name))
        return [name for name in names if isinstance(name.ctx, ast.Store)]

    def _counts(self, name: str, line: int) -> bool:
        """Whether a comprehension on this line gives it its values."""
        stores = (store for store in self._stores if (store.id, store.lineno) == (name, line))
        return any(
            isinstance(self.function.parents[s], ast.ListComp | ast.GeneratorExp) for s in stores
        )

    def _held_as(self, node: ast.AST) -> Held | None:
        """For the value of the only assignment to a variable."""
        match self.function.parents.get(node):
            case ast.Assign([ast.Name(name)], value) if value is node and self._stored[name] == 1:
                return self.held.get(name)
        return None

    @cached_property
    def _stored(self) -> Counter[str]:
        return Counter(store.id for store in self._stores)

    def _sort_of(self, name: str) -> Sort:
        if name in self.held:
            return self.held[name].sort
        return next(
            map(self.sort, self._assigned(name)), "int" if name in self.defined else "other"
        )

    def _assigned(self, name: str) -> Iterator[ast.expr]:
        for store in self._stores:
            statement = self.function.parents[store]
            if store.id == name and isinstance(statement, ast.Assign):
                yield statement.value

    def _inferred(self, node: ast.AST) -> Sort:
        if (path := self.path(node)) in self.held or isinstance(node, ast.Name):
            return self._sort_of(path)
        if held := self._held_as(node):
            return held.sort
        match node:
            case ast.Constant(value):
                sorts: dict[type, Sort] = {int: "int", float: "float"}
                return sorts.get(type(value), "other")
            case ast.UnaryOp(_, operand) | ast.IfExp(_, operand):
                return self.sort(operand)
            case ast.BinOp(left, op, right):
                both = {self.sort(left), self.sort(right)}
                if both <= {*NUMBERS}:
                    return "int" if both == {"int"} and not isinstance(op, ast.Div) else "float"
                return "array" if "array" in both or "float" in both else "other"
            case ast.Compare(left, _, [right]):
                return "array" if "array" in (self.sort(left), self.sort(right)) else "other"
            case ast.Subscript(owner, index):
                if self.sort(owner) == "array" or self.sort(owner) == "arrays":
                    return "array"
                return "other" if isinstance(index, ast.Slice) else "int"
            case ast.Attribute(owner, name):
                if self.is_module(owner):
                    return "float" if name in ("pi", "inf", "e") else "other"
                if name in ("shape", "dtype", "device"):
                    return "other"
                return "int" if name in ("size", "ndim") else "array"
            case ast.Call():
                return self._returned(node)
        return "other"

    def _returned(self, call: ast.Call) -> Sort:
        name, subject = called(call), self.subject(call)
        if name in _COUNTING:
            return "int"
        if name in _SEQUENCES or name[:1].isupper():
            return "other"
        if name in ("max", "min", "abs") and subject and self.sort(subject) in NUMBERS:
            return self.sort(subject)
        is_float = name in ("float", "item") or self.path(call.func).startswith("math.")
        return "float" if is_float else "array"


def called(call: ast.Call) -> str:
    """`sum`, in both `np.sum(x)` and `sum(x)`."""
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _root(path: str) -> str:
    return path.partition(".")[0].partition("[")[0]
