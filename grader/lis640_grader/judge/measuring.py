"""Judges code that has no one right result, such as a random function or a training loop.

Its results become named measures, which are compared with the reference's or scored by a rubric.
"""

import warnings
from dataclasses import dataclass

import numpy as np

from ..key import Key
from ..wire import Run, Value, run_of, unpack


def measure_case(key: Key, index: int, values: list[Value]) -> dict[str, Value]:
    assert key.measure
    returned = [None if isinstance(value, str) else value for value in values]
    args, hidden = unpack(key.plan.calls[index].args), unpack(key.cases[index].hidden)
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        found = key.measure.function.compiled(np=np)(returned, *args, **hidden)
    return {name: np.asarray(value, dtype=np.float64) for name, value in found.items()}


def measured(key: Key, run: Run) -> Run:
    assert key.measure
    calls: list[list[Value]] = [[] for _ in key.cases]
    misfits = dict(run.misfits)
    for index, values in enumerate(run.values()):
        if not values:
            continue
        shape, expected = run.layouts[index][0], key.measure.shapes[index]
        if shape != expected:
            came = shape if isinstance(shape, str) else f"shape {shape}"
            misfits[index] = f"{came} where shape {expected} is expected"
            continue
        try:
            found = measure_case(key, index, values)
            calls[index] = [found[name] for name in key.cases[index].outputs]
        except Exception:  # a measure is written for sound results, and these may be anything
            misfits[index] = "values that do not have the shapes or kinds that the docstring states"
    return run_of(
        calls, failures=run.failures, misfits=misfits, tables=run.tables, printed=run.printed
    )


@dataclass(frozen=True)
class RubricMark:
    """The share is the mean over the cases. All else is of the worst."""

    share: float
    least: float
    mistake: str | None
    remark: str


def by_rubric(key: Key, measures: Run) -> RubricMark:
    assert key.rubric
    rubric = key.rubric.compiled()
    verdicts = [
        rubric({name: float(value) for name, value in zip(case.outputs, values, strict=True)})
        for case, values in zip(key.cases, measures.values(), strict=True)
    ]
    share = sum(verdict[0] for verdict in verdicts) / len(verdicts)
    return RubricMark(share, *min(verdicts, key=lambda verdict: verdict[0]))
