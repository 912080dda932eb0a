"""Chooses the statements that change an object in place, leaving out later experiments."""

import ast
from collections.abc import Sequence

from . import syntax
from .claims import Claims
from .modules import Module, Step
from .statements import Def, Import


def amendments(
    claims: Claims, binders: Sequence[Step], name: str, reader: Step | None
) -> tuple[Step, ...]:
    """`CONFIG["eps"] = 1`, `Net.forward = ...` and `import a.b`, as `reader` needs them."""
    owner = binders[0]
    module = owner.module
    steps = module.amenders.get(name, []) + _registrations(owner, name)
    if not steps:
        return ()
    start, end = _lifetime(binders, name)
    at = reader.position if reader else len(module.steps)
    wanted = reader.statement.compiled.words if reader else frozenset()
    known = {word for step in binders for word in step.statement.compiled.words}
    has_methods = isinstance(owner.node, ast.ClassDef | ast.ImportFrom)
    is_foreign = claims.library.is_foreign(owner)
    kept = []
    for step in sorted(steps, key=lambda step: step.position):
        key = step.statement.key
        is_past = step.position < at or not module.is_notebook
        if isinstance(step.node, Import):
            needed = isinstance(owner.node, Import)
        elif not start < step.position < end or step.is_hidden:
            needed = False
        elif is_foreign:
            needed = key in wanted  # `np.float = float`, but not `torch.nn.init.zeros_(model.w)`
        elif isinstance(step.node, Def) or (has_methods and claims.adds_method(step)):
            needed = True
        elif key in wanted and key not in known:
            needed = True  # nothing earlier gives the reader this part
        elif _calls_own_code(claims, step):
            needed = is_past and (key in wanted or (key is None and step.position < at))
        else:
            needed = is_past or (step.cell is owner.cell and owner.position >= at)
        if needed:
            kept.append(step)
            known |= step.statement.compiled.words
    return tuple(kept)


def setup_calls(module: Module, name: str) -> tuple[Step, ...]:
    """`setup()`, where `setup` sets the name under `global`."""
    for call in module.calls:
        setters = module.binders.get(call.statement.calls or "", ())
        if any(name in setter.statement.compiled.writes for setter in setters):
            return (call,)
    return ()


def _lifetime(binders: Sequence[Step], name: str) -> tuple[int, int]:
    """The positions between which the name means this object."""
    module, positions = binders[0].module, [step.position for step in binders]
    later = (s.position for s in module.binders.get(name, ()) if s.position > max(positions))
    ends = () if isinstance(binders[0].node, Import) else later
    return min(positions), min(ends, default=len(module.steps))


def _registrations(owner: Step, name: str) -> list[Step]:
    """For `TABLE = {}`: the functions whose decorator puts them into it."""
    match owner.node:
        case ast.Assign(value=ast.Dict(keys=[]) | ast.List(elts=[])):
            return [
                step
                for step in owner.module.steps
                if getattr(step.node, "decorator_list", None)
                and any(
                    name in decorator.statement.compiled.later
                    for used in step.statement.compiled.now
                    for decorator in owner.module.binders.get(used, ())
                )
            ]
    return []


def _calls_own_code(claims: Claims, step: Step) -> bool:
    """`results["a"] = train()` records an experiment."""
    own = (name for name in step.statement.compiled.now if claims.definitions(step.module, name))
    return any(syntax.calls(step.node, name) for name in own)
