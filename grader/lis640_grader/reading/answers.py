"""Finds the definition that answers an exercise, among all of a submission's files."""

import ast
import re
from dataclasses import dataclass

from . import syntax
from .bindings import Bindings
from .claims import Rank
from .kinds import name_order
from .modules import Module, Step
from .parsing import BrokenMethod, Fault
from .statements import Def

SPARE = re.compile(
    r"(?<![a-z])(old|backups?|bak|copy|draft|scratch|tests?|starter|handout|template)(?![a-z])"
)


@dataclass(frozen=True)
class Candidate:
    """One module's definition of the name that an exercise asks for."""

    rank: Rank
    module: Module  # where the name is looked up
    step: Step  # where the code behind it stands
    node: ast.stmt

    @property
    def fault(self) -> Fault | None:
        if isinstance(self.node, BrokenMethod):
            return self.node.fault
        code = self.step.statement.compiled.code
        return code if isinstance(code, Fault) else None


def answers(bindings: Bindings, name: str) -> list[Candidate]:
    """Each module's answer, the one to grade first."""
    modules = bindings.claims.library.modules
    found = [answer for m in modules if (answer := _answer(bindings, m, name))]
    return sorted(found, key=_preference, reverse=True) if len(found) > 1 else found


def is_spare(module: Module) -> bool:
    """Named like a backup, a handout or a test."""
    return SPARE.search(module.path.lower()) is not None


def _preference(answer: Candidate) -> tuple[object, ...]:
    """Real work, not a spare copy, a notebook, the top folder, and the last name in order."""
    module = answer.module
    return (
        answer.rank > Rank.STUB,
        not is_spare(module),
        answer.rank,
        module.is_notebook,
        -module.path.count("/"),
        module is answer.step.module,
        name_order(module.path),
    )


def _answer(bindings: Bindings, module: Module, name: str) -> Candidate | None:
    owner, _, member = name.partition(".")
    steps = bindings.claims.definitions(module, owner)
    if not steps:
        return None
    rank, step = bindings.claims.claim(steps[0], owner)
    whole = Candidate(rank, module, step, step.node)
    if member and isinstance(step.node, ast.ClassDef) and not whole.fault:
        return _member(bindings, whole, step.node, member)
    return whole


def _member(
    bindings: Bindings, whole: Candidate, node: ast.ClassDef, member: str
) -> Candidate | None:
    for patch in reversed(bindings.defined(whole.step.module, node.name).amenders):
        if patch.statement.key == member:
            return Candidate(Rank.REAL, whole.module, patch, patch.node)
    for part in reversed(node.body):
        targets = part.targets if isinstance(part, ast.Assign) else []
        if member in ([part.name] if isinstance(part, Def) else map(syntax.last_name, targets)):
            rank = Rank.STUB if syntax.is_stub(part) else Rank.REAL
            rank = Rank.BROKEN if isinstance(part, BrokenMethod) else rank
            return Candidate(rank, whole.module, whole.step, part)
    return whole if syntax.inherits(node) else None
