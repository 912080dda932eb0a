"""Which cases share a trait, such as "stride > 1", for feedback that says when code fails."""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any

from .calling import Calling
from .cases import Case


def traits_of(calling: Calling, cases: Sequence[Case]) -> dict[str, tuple[int, ...]]:
    """Traits that tell cases apart. Of two that pick the same cases, the author's is kept."""
    members = _members(calling, cases)
    wanted = {symptom.trait for symptom in calling.exercise.symptoms}
    if unknown := wanted - {*members}:
        raise ValueError(f"no case has the trait {unknown.pop()!r}. Use one of {[*members]}")
    distinct: dict[tuple[int, ...], str] = {}
    for trait in sorted(members, key=lambda trait: trait not in wanted):
        if 0 < len(members[trait]) < len(cases):
            distinct.setdefault(tuple(members[trait]), trait)
    return {trait: indices for indices, trait in distinct.items()}


def edges_of(calling: Calling, cases: Sequence[Case]) -> set[int]:
    members = _members(calling, cases) if calling.exercise.edges else {}
    for index, case in enumerate(cases):
        members.setdefault(case.label, []).append(index)
    if unknown := [edge for edge in calling.exercise.edges if edge not in members]:
        raise ValueError(f"the edge {unknown[0]!r} is no trait or label. Use one of {[*members]}")
    edges = {index for edge in calling.exercise.edges for index in members[edge]}
    if len(edges) == len(cases):
        raise ValueError("every case is an edge. Add an ordinary one")
    return edges


def _members(calling: Calling, cases: Sequence[Case]) -> dict[str, list[int]]:
    members: dict[str, list[int]] = {trait: [] for trait in calling.exercise.traits}
    for index, given in enumerate(cases):
        parameters = calling.signature.parameters
        defaults = {name: parameter.default for name, parameter in parameters.items()}
        arguments = defaults | dict(zip(parameters, given.args, strict=False))
        case = SimpleNamespace(**arguments)
        own = [trait for trait, holds in calling.exercise.traits.items() if holds(case)]
        for trait in [*own, *_automatic(arguments, defaults)]:
            members.setdefault(trait, []).append(index)
    return members


def _automatic(arguments: dict[str, Any], defaults: dict[str, Any]) -> Iterator[str]:
    for name, value in arguments.items():
        default = defaults.get(name)
        if isinstance(value, dict):
            yield from _automatic({f"{name}[{key!r}]": item for key, item in value.items()}, {})
        elif isinstance(value, str) and len(value) <= 20:
            yield f"{name} is {value!r}"
        elif isinstance(value, bool):
            yield f"{name} is {value}"
        elif isinstance(value, int):
            yield f"{name} = {value}" if value < 2 else f"{name} > 1"
            if value > 0:
                yield f"{name} > 0"
        elif isinstance(value, float) and isinstance(default, float) and value != default:
            yield f"{name} is not its default, {default:g}"
