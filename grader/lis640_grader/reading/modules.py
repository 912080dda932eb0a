"""The student's files as modules, and which of them an import means."""

import ast
import posixpath
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib.util import find_spec

from .exports import cells_of
from .kinds import stem_of
from .parsing import Fault, written_file
from .sources import Cell, SourceFile
from .statements import Def, Statement, statements

MAX_REBINDINGS = 200  # of one name; keeps the work linear in the size of the code
MAX_STARS = 30  # each may bind any name
REFERENCE = "lis640_solutions"
NEVER_SHADOWED = {"torch", "numpy", "sympy", "math", *sys.builtin_module_names}


@dataclass(eq=False, slots=True)
class Step:
    """A statement where it stands."""

    statement: Statement
    module: "Module"
    cell: Cell
    position: int

    @property
    def node(self) -> ast.stmt:
        return self.statement.node

    @property
    def is_star(self) -> bool:
        return self.statement.binds == ("*",)

    @property
    def is_hidden(self) -> bool:
        """In a script's `__main__` block, which an import would skip."""
        return self.statement.main_only and not self.module.is_notebook

    @property
    def where(self) -> str:
        return f"{self.cell.place}, line {self.node.lineno}"

    def describe(self, fault: Fault) -> str:
        text = "".join(self.cell.text.split("\n")[fault.line - 1 : fault.line]).strip()[:120]
        return f"{self.cell.place}, line {fault.line} has a syntax error ({fault.message}): {text}"


@dataclass(eq=False)
class Module:
    path: str
    is_notebook: bool
    steps: list[Step] = field(default_factory=list)
    binders: dict[str, list[Step]] = field(default_factory=dict)
    amenders: dict[str, list[Step]] = field(default_factory=dict)
    calls: list[Step] = field(default_factory=list)

    @cached_property
    def methods(self) -> set[str]:
        classes = (step.node for step in self.steps if isinstance(step.node, ast.ClassDef))
        return {part.name for node in classes for part in node.body if isinstance(part, Def)}

    @cached_property
    def key(self) -> str:
        """The path that imports it: `utils/layers`, or `utils` for `utils/__init__.py`."""
        stem = stem_of(self.path)
        return posixpath.dirname(stem) if posixpath.basename(stem) == "__init__" else stem

    def add(self, cell: Cell, text: str) -> None:
        for statement in statements(text):
            step = Step(statement, self, cell, len(self.steps))
            self.steps.append(step)
            for names, index in (statement.binds, self.binders), (statement.amends, self.amenders):
                for name in names:
                    index.setdefault(name, []).append(step)
                    del index[name][: -(MAX_STARS if name == "*" else MAX_REBINDINGS)]
            if statement.calls and len(self.calls) < MAX_REBINDINGS:
                self.calls.append(step)


class Library:
    """All the modules of one submission. A package is named by its folder; the top one is ''."""

    def __init__(self, files: Iterable[SourceFile]) -> None:
        self.modules = [module for file in files for module in _modules(file)]
        self.by_key = {m.key: m for m in sorted(self.modules, key=lambda m: not m.is_notebook)}
        self._sources: dict[tuple[Module, str, int], Module | None] = {}
        self.children: dict[str, dict[str, str]] = defaultdict(dict)
        for key in self.by_key:
            while key:
                parent, name = posixpath.split(key)
                self.children[parent][name] = key
                key = parent.rstrip("/")

    def locate(self, importer: Module, name: str, level: int, member: str = "") -> tuple[str, ...]:
        """The key for each part of a dotted name, or () if the module is not the student's.

        `member` is what `from name import member` asks for, and may itself be a module.
        """
        parts = name.split(".") if name else []
        folder = posixpath.dirname(importer.path)
        if level:
            for _ in range(level - 1):
                folder = posixpath.dirname(folder)
            return self._descend(folder, parts) if parts else (folder,)
        if parts[0] in NEVER_SHADOWED:
            return ()
        if parts[0] in sys.stdlib_module_names:
            keys = () if folder in self.by_key else self._descend(folder, parts)
            return keys if keys and keys[-1] in self.by_key and keys[-1] != importer.key else ()
        # Nearest first, then without the leading packages that the upload left behind.
        folders = sorted(self.children, key=lambda other: _distance(folder, other))
        for cut in range(len(parts) + 1):
            for start in folders:
                keys = (start,) * cut + self._descend(start, parts[cut:])
                found = len(keys) == len(parts) and keys[-1] != importer.key
                if found and (cut < len(parts) or member in self.children[start]):
                    return keys if not cut or not is_installed(parts[0]) else ()
        return ()

    def source_of(self, step: Step) -> Module | None:
        """The student's module that a `from ... import` reads."""
        node = step.node
        if not isinstance(node, ast.ImportFrom):
            return None
        if (request := (step.module, node.module or "", node.level)) not in self._sources:
            keys = self.locate(*request)
            self._sources[request] = self.by_key.get(keys[-1]) if keys else None
        return self._sources[request]

    def is_foreign(self, step: Step) -> bool:
        """Whether this imports something that is not the student's."""
        match step.node:
            case ast.Import(names=[alias]):
                return not self.locate(step.module, alias.name, 0)
            case ast.ImportFrom(module=name, level=level, names=[alias]):
                return not self.locate(step.module, name or "", level, alias.name)
        return False

    def _descend(self, folder: str, parts: list[str]) -> tuple[str, ...]:
        keys = []
        for part in parts:
            if part not in self.children.get(folder, ()):
                return ()
            folder = self.children[folder][part]
            keys.append(folder)
        return tuple(keys)


def imports_reference(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == REFERENCE


def _modules(file: SourceFile) -> Iterator[Module]:
    module = Module(file.path, file.is_notebook)
    written: dict[str, Module] = {}
    for cell in cells_of(file):
        write = written_file(cell.text)
        if write is None:
            module.add(cell, cell.text)
        elif write[0].endswith(".py"):
            name, appends, text = write
            beside = posixpath.join(posixpath.dirname(file.path), name.lstrip("/"))
            path = posixpath.normpath(beside)
            if not appends or path not in written:
                written[path] = Module(path, is_notebook=False)
            written[path].add(cell, text)
    yield module
    yield from written.values()


def _distance(folder: str, other: str) -> tuple[bool, int]:
    """Orders folders: this one, then those above it, then the rest."""
    above = f"{folder}/".startswith(f"{other}/") or not other
    return not above, -len(other) if above else other.count("/")


@lru_cache(maxsize=1024)
def is_installed(package: str) -> bool:
    """A plain folder that happens to be on the path does not count."""
    try:
        spec = find_spec(package)
    except ValueError:
        return True
    return package == REFERENCE or (spec is not None and spec.origin is not None)
