"""Finds two files that attempt the same exercises, as two students' files would."""

import posixpath
import re
from collections.abc import Collection, Sequence
from itertools import combinations

from . import syntax
from .answers import answers, is_spare
from .bindings import Bindings
from .claims import Claims, Rank
from .modules import Library, Module
from .sources import SourceFile

PART = re.compile(r"(part|q|question|problem|task|ex|exercise|section)[ _-]?(\d+|[a-z])", re.I)

Work = dict[str, str | None]  # exercise -> outline of its definition, or None for a stub


def rival_files(files: Sequence[SourceFile], names: Collection[str]) -> str:
    """Words for the first such pair, or nothing."""
    library = Library(files)
    bindings = Bindings(Claims(library))
    paths = {file.path for file in files}
    work: dict[Module, Work] = {}
    for name in names:
        for answer in answers(bindings, name):
            if answer.step.module is answer.module and answer.module.path in paths:
                outline = syntax.outline(answer.node) if answer.rank > Rank.STUB else None
                work.setdefault(answer.module, {})[name] = outline
    attempts = [module for module in work if not is_spare(module)] or list(work)
    for one, other in combinations(attempts, 2):
        if _are_namesakes(one, other):
            return f"{one.path} and {other.path} both hold answers"
        shared = sorted(work[one].keys() & work[other].keys())
        mostly_shared = 2 * len(shared) > min(len(work[one]), len(work[other]))
        outlines = ({work[one][name], work[other][name]} - {None} for name in shared)
        clashes = sum(len(different) == 2 for different in outlines)
        overlap = mostly_shared or clashes > 2 or (clashes and _are_apart(one, other))
        if overlap and _are_rivals(one, other, work) and not _related(library, one, other):
            return f"{one.path} and {other.path} both define {shared[0]}"
    return ""


def _are_namesakes(one: Module, other: Module) -> bool:
    return _stem(one) == _stem(other) and _are_apart(one, other)


def _are_apart(one: Module, other: Module) -> bool:
    """In alice/ and bob/, but not in part1/ and part2/."""
    folders = posixpath.dirname(one.path), posixpath.dirname(other.path)
    are_parts = all(PART.fullmatch(posixpath.basename(folder)) for folder in folders)
    return not _nested(*folders) and not are_parts


def _are_rivals(one: Module, other: Module, work: dict[Module, Work]) -> bool:
    """Two attempts at the same exercises: not one and its handout, or a notebook and its export."""
    mine, theirs = ({n: text for n, text in work[m].items() if text} for m in (one, other))
    if bool(mine) != bool(theirs):
        return False
    is_export = mine.items() <= theirs.items() or theirs.items() <= mine.items()
    return one.is_notebook == other.is_notebook or not is_export


def _related(library: Library, one: Module, other: Module) -> bool:
    folders = posixpath.dirname(one.path), posixpath.dirname(other.path)
    is_copy = _stem(one) == _stem(other) and _nested(*folders)
    return is_copy or _imports(library, one, other) or _imports(library, other, one)


def _imports(library: Library, one: Module, other: Module) -> bool:
    return any(library.source_of(step) is other for step in one.steps)


def _stem(module: Module) -> str:
    return posixpath.basename(module.key).lower()


def _nested(*folders: str) -> bool:
    outer, inner = sorted(folders, key=len)
    return not outer or f"{inner}/".startswith(f"{outer}/")
