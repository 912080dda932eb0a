"""Puts into a key what its author says of partial credit: edges, weights and prices."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..errors import unknown_name
from ..judge.credit import returned_value
from ..judge.patterns import PATTERNS
from ..key import Key
from .calling import Calling
from .cases import Case
from .traits import edges_of


def with_credit(key: Key, calling: Calling, cases: Sequence[Case]) -> Key:
    exercise, edges = calling.exercise, edges_of(calling, cases)
    values = {returned_value(output) for case in key.cases for output in case.outputs}
    if exercise.weights and (exercise.measure or key.is_one_result):
        raise exercise.fault("its results earn credit as one, so it takes no `weights`.")
    if exercise.rubric and (exercise.prices or edges):
        raise exercise.fault("its rubric gives the credit, so it takes no `prices` or `edges`.")
    ids = {*(m.id for m in exercise.mistakes), *(s.id for s in exercise.symptoms), *PATTERNS}
    ids |= {"ignores-upstream-gradient"} if exercise.backward_of else set()
    for what, given, known in (
        ("value", exercise.weights, values),
        ("mistake", exercise.prices, ids),
    ):
        for name in given.keys() - known:
            raise exercise.fault(str(unknown_name(what, name, sorted(known))))
    marked = tuple(replace(case, edge=index in edges) for index, case in enumerate(key.cases))
    return replace(key, cases=marked, weights=dict(exercise.weights), prices=dict(exercise.prices))
