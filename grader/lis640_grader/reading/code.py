"""A submission's code: parsed once, searched by name, and never run here."""

import ast
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from ..edits.function import Function, functions_in
from .answers import Candidate, answers
from .bindings import Binding, Bindings
from .claims import Claims, Rank
from .flaws import Flaw, Flaws, rivalry
from .linking import Linker
from .modules import Library
from .parsing import broken_methods, without_magics
from .sources import conflict_note
from .statements import Def
from .submission import Submission

MAX_FAULT_NOTES = 20
MAX_FLAWS = 5  # of one exercise


@dataclass(frozen=True)
class Definition:
    place: str
    line: int
    source: str
    is_stub: bool
    syntax_error: str | None
    reaches: frozenset[str]  # the functions and classes that it uses, and methods that it names
    syntax_line: int = 0


class Code:
    def __init__(self, submission: Submission) -> None:
        self._cells = [cell for file in submission.files for cell in file.cells]
        self._library = Library(submission.files)
        recovered = [step.cell for module in self._library.modules for step in module.steps]
        self._texts = {cell.place: cell.text for cell in recovered + self._cells}
        self._bindings = Bindings(Claims(self._library))
        self._linker = Linker(self._bindings)
        self._flaws = Flaws(submission.files, self._bindings.claims)
        self._answers: dict[str, list[Candidate]] = {}

    @property
    def notes(self) -> tuple[str, ...]:
        """Code that does not parse, and what is odd about the names looked up so far."""
        conflicts = (conflict_note(each.place, each.line) for each in self._flaws.conflicts)
        odd = (flaw.note for flaw in self._oddities())
        return (*[*conflicts, *self._faults()][:MAX_FAULT_NOTES], *dict.fromkeys(odd))

    def find(self, name: str) -> Definition | None:
        answer = self._answer(name)
        if answer is None:
            return None
        step, node = answer.step, answer.node
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
        reached = self._linker.reach([self._root(name)]).steps
        used = {other.node.name for other in reached if isinstance(other.node, Def)}
        if any(isinstance(other.node, ast.ClassDef) for other in reached):
            used |= _methods_named(node, used)
        return Definition(
            place=step.cell.place,
            line=node.lineno,
            source="\n".join(step.cell.text.split("\n")[first - 1 : node.end_lineno]),
            is_stub=answer.rank == Rank.STUB,
            syntax_error=step.describe(answer.fault) if answer.fault else None,
            reaches=frozenset(used - {name, name.partition(".")[0]}),
            syntax_line=answer.fault.line if answer.fault else 0,
        )

    def flaws(self, needs: Sequence[str], exercises: Collection[str]) -> list[Flaw]:
        """What may be to blame if the exercise that needs these names does not pass.

        A syntax error in one of the `exercises` is that exercise's own, and no flaw.
        """
        found: list[Flaw] = []
        for name in needs:
            answer = self._answer(name)
            if answer is None or answer.rank == Rank.STUB:
                found += self._flaws.of_unanswered(name, answer)
            else:
                reached = self._linker.reach([self._root(name)]).steps
                found += self._flaws.of_answer(name, self._answers[name], reached, exercises)
        return list(dict.fromkeys(found))[:MAX_FLAWS]

    def program(self, names: Sequence[str]) -> bytes:
        """The compiled statements that these names reach, for `loader.load`."""
        return self._linker.program([(name, self._root(name)) for name in names])

    def functions(self, names: Sequence[str]) -> list[Function]:
        """The functions and methods that these names reach."""
        steps = self._linker.reach([self._root(name) for name in names]).steps
        return [
            replace(function, source=without_magics(function.source))
            for step in sorted(steps, key=lambda step: (step.module.path, step.position))
            for function in functions_in(
                step.node, step.cell.place, step.cell.place, step.cell.text
            )
        ]

    def line(self, place: str, number: int) -> str | None:
        lines = self._texts[place].split("\n") if place in self._texts else []
        return lines[number - 1] if 0 < number <= len(lines) else None

    def cells(self) -> list[tuple[str, str]]:
        return [(cell.place, cell.text) for cell in self._cells]

    def _faults(self) -> list[str]:
        """Each broken definition, and the first other error of a cell: prose has one per line."""
        first: dict[tuple[str, str | None], str] = {}
        for step in (step for module in self._library.modules for step in module.steps):
            own = step.statement.fault
            if not any(conflict.touches(step) for conflict in self._flaws.conflicts):
                for fault in [own] if own else broken_methods(step.node):
                    subject = step.cell.place, fault.name if fault.is_definition else None
                    first.setdefault(subject, step.describe(fault))
        return list(first.values())

    def _oddities(self) -> Iterator[Flaw]:
        for name, found in self._answers.items():
            yield from rivalry(name, found) if found else self._flaws.of_absent(name)

    def _answer(self, name: str) -> Candidate | None:
        if name not in self._answers:
            self._answers[name] = answers(self._bindings, name)
        return next(iter(self._answers[name]), None)

    def _root(self, name: str) -> Binding:
        answer = self._answer(name)
        return (
            self._bindings.defined(answer.module, name.partition(".")[0]) if answer else Binding()
        )


def _methods_named(node: ast.AST, owners: set[str]) -> set[str]:
    """Such as `Linear.forward`, which may be an exercise of its own."""
    parts = (part for part in ast.walk(node) if isinstance(part, ast.Attribute))
    return {ast.unparse(part) for part in parts if getattr(part.value, "id", "") in owners}
