"""A submission's code: parsed once, searched by name, and never run here."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from . import syntax
from .answers import Candidate, answers
from .bindings import Binding, Bindings
from .claims import Claims, Rank
from .linking import Linker
from .modules import Library, is_installed
from .parsing import Fault
from .statements import Def
from .submission import Submission

MAX_FAULT_NOTES = 20


@dataclass(frozen=True)
class Definition:
    place: str
    line: int
    source: str
    is_stub: bool
    syntax_error: str | None
    reaches: frozenset[str]  # the functions and classes that it uses, and methods that it names


class Code:
    def __init__(self, submission: Submission) -> None:
        self._cells = [cell for file in submission.files for cell in file.cells]
        self._texts = {cell.place: cell.text for cell in self._cells}
        self._library = Library(submission.files)
        self._bindings = Bindings(Claims(self._library))
        self._linker = Linker(self._bindings)
        self._answers: dict[str, list[Candidate]] = {}

    @property
    def notes(self) -> tuple[str, ...]:
        """Code that does not parse, and what is odd about the names looked up so far."""
        rivals = (_rivalry(name, found) for name, found in self._answers.items())
        return (
            *self._faults()[:MAX_FAULT_NOTES],
            *filter(None, rivals),
            *self._not_handed_in(),
            *self._misspelt(),
        )

    def find(self, name: str) -> Definition | None:
        answer = self._answer(name)
        if answer is None:
            return None
        step, node = answer.step, answer.node
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
        fault = step.statement.compiled.code
        reached = self._linker.reach([self._root(name)]).steps
        used = {other.node.name for other in reached if isinstance(other.node, Def)}
        if any(isinstance(other.node, ast.ClassDef) for other in reached):
            used |= _methods_named(node, used)
        return Definition(
            place=step.cell.place,
            line=node.lineno,
            source="\n".join(step.cell.text.split("\n")[first - 1 : node.end_lineno]),
            is_stub=answer.rank == Rank.STUB,
            syntax_error=step.describe(fault) if isinstance(fault, Fault) else None,
            reaches=frozenset(used - {name, name.partition(".")[0]}),
        )

    def program(self, names: Sequence[str]) -> bytes:
        """The compiled statements that these names reach, for `loader.load`."""
        return self._linker.program([(name, self._root(name)) for name in names])

    def line(self, place: str, number: int) -> str | None:
        lines = self._texts[place].split("\n") if place in self._texts else []
        return lines[number - 1] if 0 < number <= len(lines) else None

    def cells(self) -> list[tuple[str, str]]:
        return [(cell.place, cell.text) for cell in self._cells]

    def _faults(self) -> list[str]:
        """Each broken definition, and the first other error of a cell: prose has one per line."""
        first: dict[tuple[str, str | None], str] = {}
        for step in (step for module in self._library.modules for step in module.steps):
            if fault := step.statement.fault:
                subject = step.cell.place, fault.name if fault.is_definition else None
                first.setdefault(subject, step.describe(fault))
        return list(first.values())

    def _not_handed_in(self) -> Iterator[str]:
        absent = [name for name, found in self._answers.items() if not found]
        for module in self._library.modules:
            for step in (step for name in absent for step in module.binders.get(name, ())[-1:]):
                if not isinstance(step.node, ast.ImportFrom) or self._library.source_of(step):
                    continue
                if (source := step.node.module) and not is_installed(source.partition(".")[0]):
                    yield (
                        f"{step.cell.place} imports {step.statement.binds[0]} from {source}, which "
                        "is not in the submission. Grade a folder or a zip that holds both."
                    )

    def _misspelt(self) -> Iterator[str]:
        absent = {_folded(n): n for n, found in self._answers.items() if not found and "_" in n}
        for module in self._library.modules if absent else ():
            for name, steps in module.binders.items():
                wanted = absent.get(_folded(name), name)
                if wanted != name and isinstance(steps[-1].node, Def):
                    yield f"{steps[-1].cell.place} defines {name}. To be graded, call it {wanted}."

    def _answer(self, name: str) -> Candidate | None:
        if name not in self._answers:
            self._answers[name] = answers(self._bindings, name)
        return next(iter(self._answers[name]), None)

    def _root(self, name: str) -> Binding:
        answer = self._answer(name)
        return (
            self._bindings.defined(answer.module, name.partition(".")[0]) if answer else Binding()
        )


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


def _methods_named(node: ast.AST, owners: set[str]) -> set[str]:
    """Such as `Linear.forward`, which may be an exercise of its own."""
    parts = (part for part in ast.walk(node) if isinstance(part, ast.Attribute))
    return {ast.unparse(part) for part in parts if getattr(part.value, "id", "") in owners}


def _rivalry(name: str, found: list[Candidate]) -> str | None:
    others = {
        other.step.cell.place: None
        for other in found[1:]
        if other.rank > Rank.STUB
        and other.step is not found[0].step
        and syntax.outline(other.node) != syntax.outline(found[0].node)
    }
    if not others:
        return None
    return (
        f"{name} is also defined, differently, in {' and '.join(others)}. "
        f"The one in {found[0].step.cell.place} was graded."
    )
