"""Which cases share a trait, such as "stride > 1", for feedback that says when code fails."""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any

from .calling import Calling


def traits_of(calling: Calling, cases: Sequence[tuple[Any, ...]]) -> dict[str, tuple[int, ...]]:
    """Traits that tell cases apart. Of two that pick the same cases, the author's is kept."""
    members: dict[str, list[int]] = {trait: [] for trait in calling.exercise.traits}
    for index, args in enumerate(cases):
        bound = calling.signature.bind(*args)
        bound.apply_defaults()
        case = SimpleNamespace(**bound.arguments)
        own = [trait for trait, holds in calling.exercise.traits.items() if holds(case)]
        for trait in [*own, *_automatic(calling, bound.arguments)]:
            members.setdefault(trait, []).append(index)
    wanted = {symptom.trait for symptom in calling.exercise.symptoms}
    if unknown := wanted - {*members}:
        raise ValueError(f"no case has the trait {unknown.pop()!r}. Use one of {[*members]}")
    distinct: dict[tuple[int, ...], str] = {}
    for trait in sorted(members, key=lambda trait: trait not in wanted):
        if 0 < len(members[trait]) < len(cases):
            distinct.setdefault(tuple(members[trait]), trait)
    return {trait: indices for indices, trait in distinct.items()}


def _automatic(calling: Calling, arguments: dict[str, Any]) -> Iterator[str]:
    for name, value in arguments.items():
        default = calling.signature.parameters[name].default
        if isinstance(value, bool):
            yield f"{name} is {value}"
        elif isinstance(value, int):
            yield f"{name} = {value}" if value < 2 else f"{name} > 1"
            if value > 0:
                yield f"{name} > 0"
        elif isinstance(value, float) and isinstance(default, float) and value != default:
            yield f"{name} is not its default, {default:g}"
