"""What is wrong with a student's files, where it may be why an exercise does not pass.

A flaw's note is for the student. Its doubt is for whoever grades, and names no exercise, so that
a flaw which touches twenty exercises is one entry for review.
"""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from . import syntax
from .answers import Candidate
from .claims import Claims, Rank
from .modules import Module, Step, is_installed
from .parsing import Fault, broken_methods
from .sources import CONFLICT, Cell, SourceFile, conflict_note
from .statements import Def, statements
from .text_cells import real_names

MAX_CONFLICTS = 50
MAX_FAULTS = 500
IMPLIED = {"__init__", "__call__", "forward"}  # methods that run without being named
# Also `Def f(x):` and `f(x):`, with the keyword mistyped or forgotten.
_DEFINED = re.compile(
    r"^[ \t]*+(?:(?:def|class)[ \t]+(\w+)|(?:\w+ +)?(\w+) *\(.*\) *:|(\w+) *=(?!=))", re.MULTILINE
)
_IMPORTED = re.compile(r"^[ \t]*+(?:from +\S+ +)?import\b(.*)", re.MULTILINE | re.IGNORECASE)
_CONFLICT_END = re.compile(r"^>{7}.*|\Z", re.MULTILINE)


@dataclass(frozen=True)
class Flaw:
    note: str
    doubt: str = ""  # empty if the mark is right all the same


@dataclass(frozen=True)
class Conflict:
    """The lines between git's markers, and from `first` on, any code that they cut short."""

    place: str
    line: int
    first: int
    last: int

    def touches(self, step: Step) -> bool:
        end = step.node.end_lineno or step.node.lineno
        return step.cell.place == self.place and step.node.lineno <= self.last and end >= self.first


class Flaws:
    def __init__(self, files: Sequence[SourceFile], claims: Claims) -> None:
        self._files, self._claims, self._modules = files, claims, claims.library.modules

    @cached_property
    def conflicts(self) -> list[Conflict]:
        cells = (cell for file in self._files for cell in file.cells if "<<<<<<<" in cell.text)
        return [conflict for cell in cells for conflict in _conflicts(cell)]

    def of_absent(self, name: str) -> Iterator[Flaw]:
        """For a name that nothing defines."""
        yield from self._in_text_cells({name})
        for module in self._modules:
            yield from self._not_handed_in(module, name)
            yield from _misspelt(module, name)

    def of_unanswered(self, name: str, stub: Candidate | None) -> Iterator[Flaw]:
        """For a name that nothing defines, or only a stub."""
        yield from self._in_text_cells({name}) if stub else self.of_absent(name)
        yield from self._conflicts_in([stub.step] if stub else [])
        for step, fault, names in self._faults:
            if name.rpartition(".")[2] in names:
                yield self._broken(step, fault)

    def of_answer(
        self,
        name: str,
        found: Sequence[Candidate],
        reached: Collection[Step],
        exercises: Collection[str],
    ) -> Iterator[Flaw]:
        """For a definition that was graded, and the statements that it reaches."""
        own = found[0].step
        yield from rivalry(name, found)
        yield from self._conflicts_in(reached)
        if found[0].fault:
            return
        yield from self._lost_helpers(reached, {name.partition(".")[0], *exercises})
        yield from self._broken_methods(own, reached, exercises)
        yield from self._later_class(name, own)
        for step in reached:
            if step is not own:
                yield from self._redefinition(step, reached)

    def _lost_helpers(self, reached: Collection[Step], own: Collection[str]) -> Iterator[Flaw]:
        """Names that the code reads, and that a text cell or a broken statement was to set."""
        compiled = {step: step.statement.compiled for step in reached}
        read = {name for each in compiled.values() for name in each.now | each.later}
        broken = {s: each.code for s, each in compiled.items() if isinstance(each.code, Fault)}
        sound = {name: s for s in reached if s not in broken for name in s.statement.binds}
        stubs = {name for name, step in sound.items() if syntax.is_stub(step.node)}
        yield from self._in_text_cells(read - (sound.keys() - stubs))
        for step, fault in broken.items():
            if not any(name in own for name in step.statement.binds):
                yield self._broken(step, fault)
        modules = {step.module for step in reached}
        for step, fault, names in self._faults:
            wanted = (name for name in names & read if name not in own)
            if step.module in modules and any(_was_to_count(step, sound.get(n)) for n in wanted):
                yield self._broken(step, fault)

    def _broken_methods(
        self, own: Step, reached: Collection[Step], exercises: Collection[str]
    ) -> Iterator[Flaw]:
        """In a class that is graded, the mistake is plainly the student's, and no doubt."""
        named = {word for step in reached for word in step.statement.compiled.words}
        for step in reached:
            for fault in broken_methods(step.node):
                owner = step.statement.binds[0]
                is_graded = (
                    step is own or owner in exercises or f"{owner}.{fault.name}" in exercises
                )
                if fault.name in named | IMPLIED or (step is own and owner in exercises):
                    yield Flaw(step.describe(fault)) if is_graded else self._broken(step, fault)

    @cached_property
    def _faults(self) -> list[tuple[Step, Fault, set[str]]]:
        steps = (step for module in self._modules for step in module.steps)
        broken = [(step, step.statement.fault) for step in steps if step.statement.fault]
        return [(step, fault, _names_set(step, fault)) for step, fault in broken[:MAX_FAULTS]]

    @cached_property
    def _text_cells(self) -> list[tuple[Cell, set[str]]]:
        cells = (cell for file in self._files for cell in file.text_cells)
        return [(cell, real_names(statements(cell.text))) for cell in cells]

    def _in_text_cells(self, names: Collection[str]) -> Iterator[Flaw]:
        for cell, defined in self._text_cells:
            if not defined.isdisjoint(names):
                yield in_text_cell(cell.place)

    def _conflicts_in(self, steps: Collection[Step]) -> Iterator[Flaw]:
        for conflict in self.conflicts:
            if any(map(conflict.touches, steps)):
                place, line = conflict.place, conflict.line
                yield Flaw(conflict_note(place, line), f"{place} has a merge conflict.")

    def _broken(self, step: Step, fault: Fault) -> Flaw:
        where = f"{step.cell.place}, line {fault.line}"
        doubt = f"It may depend on {where}, which has a syntax error."
        return next(self._conflicts_in([step]), Flaw(step.describe(fault), doubt))

    def _redefinition(self, step: Step, reached: Collection[Step]) -> Iterator[Flaw]:
        """In a notebook, code above a redefinition may have been tried only before it was made."""
        if not isinstance(node := step.node, Def):
            return
        for earlier in reversed(self._claims.binders(step.module, node.name)):
            if (
                earlier.position < step.position
                and isinstance(earlier.node, Def)
                and self._claims.rank(earlier, node.name) == Rank.REAL
                and syntax.differ(earlier.node, node)
            ):
                users = (s for s in reached if node.name in s.statement.compiled.later)
                above = any(s.module is step.module and s.position < step.position for s in users)
                note = (
                    f"{node.name} is defined in {earlier.where} and again, differently, in "
                    f"{step.where}. Only the last one counts."
                )
                yield Flaw(note, note if above and step.module.is_notebook else "")
                return

    def _later_class(self, name: str, own: Step) -> Iterator[Flaw]:
        """A later copy of a class was passed over for a fault in some other method."""
        owner, _, member = name.partition(".")
        for step in self._claims.binders(own.module, owner) if member else ():
            faults = broken_methods(step.node) if step.position > own.position else []
            if faults and all(fault.name != member for fault in faults):
                yield self._broken(step, faults[0])

    def _not_handed_in(self, module: Module, name: str) -> Iterator[Flaw]:
        for step in module.binders.get(name, ())[-1:]:
            if not isinstance(step.node, ast.ImportFrom) or self._claims.library.source_of(step):
                continue
            if (source := step.node.module) and not is_installed(source.partition(".")[0]):
                yield Flaw(
                    f"{step.cell.place} imports {name} from {source}, which is not in the "
                    "submission. Grade a folder or a zip that holds both.",
                    f"It is imported from {source}, which is not in the submission.",
                )


def in_text_cell(place: str) -> Flaw:
    cause = f"{place} is a Markdown or raw cell, so what it holds does not count."
    return Flaw(f"{cause} Make it a code cell.", cause)


def rivalry(name: str, found: Sequence[Candidate]) -> Iterator[Flaw]:
    others = [
        other.step
        for other in found[1:]
        if other.rank > Rank.STUB
        and other.step is not found[0].step
        and syntax.differ(other.node, found[0].node)
    ]
    if others:
        graded = found[0].step
        places = " and ".join(dict.fromkeys(step.cell.place for step in others))
        paths = " and ".join(dict.fromkeys(step.module.path for step in others))
        yield Flaw(
            f"{name} is also defined, differently, in {places}. "
            f"The one in {graded.cell.place} was graded.",
            f"{graded.module.path} was graded, but {paths} has another version.",
        )


def _misspelt(module: Module, name: str) -> Iterator[Flaw]:
    wanted = name.replace("_", "").lower()
    for other, steps in module.binders.items() if "_" in name else ():
        is_near = other != name and other.replace("_", "").lower() == wanted
        if is_near and isinstance(steps[-1].node, Def):
            cause = f"{steps[-1].cell.place} defines {other}."
            yield Flaw(f"{cause} To be graded, call it {name}.", cause)


def _names_set(step: Step, fault: Fault) -> set[str]:
    """What code that does not parse was probably meant to define or import."""
    text = "\n".join(step.cell.text.split("\n")[fault.first - 1 : fault.last])
    if fault.name and fault.is_definition and text.startswith(("def ", "@")):
        return {fault.name}
    imported = (word for line in _IMPORTED.findall(text) for word in re.findall(r"\w+", line))
    return {*imported, *("".join(names) for names in _DEFINED.findall(text))}


def _was_to_count(broken: Step, sound: Step | None) -> bool:
    """Whether the broken statement, had it parsed, would have given a name its value."""
    if sound is None:
        return True
    is_later = broken.module is sound.module and broken.position > sound.position
    return isinstance(sound.node, Def) and (is_later or syntax.is_stub(sound.node))


def _conflicts(cell: Cell) -> Iterator[Conflict]:
    text = cell.text
    for marker, _ in zip(CONFLICT.finditer(text), range(MAX_CONFLICTS), strict=False):
        line = text.count("\n", 0, marker.start()) + 1
        end = _CONFLICT_END.search(text, marker.end())
        inside = text[marker.end() : end.start() if end else None]
        first = line
        if re.match(r"(?:\s*\n|={7}.*\n)*+[ \t]", inside):  # it stands within a block
            above = text[: marker.start()].split("\n")[:-1]
            code = (at for at, each in enumerate(above, 1) if each.strip()[:1] not in ("", "#"))
            first = max(code, default=line)
        yield Conflict(cell.place, line, first, line + inside.count("\n"))
