"""Recognises a declared mistake by what it returns. A wrong diagnosis is worse than none."""

import re
from dataclasses import dataclass

import numpy as np

from ..key import Key, KeyMistake
from ..wire import Failure, Run, Value
from .standard import Check, Standard, Target, agree, by_output
from .tables import first_differing_row

# A slip of the pen in one branch fails on a trait too, and is not that trait's mistake.
_TYPOS = ("NameError", "AttributeError", "SyntaxError", "NotImplementedError", "AssertionError")
# Where torch and NumPy give NaN or infinity, Python's own numbers raise.
_ARITHMETIC = re.compile(
    r"OverflowError|ZeroDivisionError|ValueError: (math domain|expected a \w+ input)"
)


@dataclass(frozen=True)
class Diagnosis:
    id: str | None
    message: str
    outputs: frozenset[str]  # those that it accounts for
    unproven: frozenset[str] = frozenset()  # of them, those that may only follow another convention


def named_mistakes(standard: Standard, run: Run, checks: list[Check]) -> list[Diagnosis]:
    """The mistakes that the run shares on every case, for each output that they spoil."""
    outputs = by_output(checks)
    matches = [
        (known, shared | other, other - shared)
        for known, target in standard.mistakes
        if (shared := _shared_outputs(standard, target, run, outputs))
        # It also accounts for what it spoils of an output that the student computes another way.
        for other in [
            frozenset(n for n in standard.conventional if _spoilt(target, outputs.get(n, [])))
        ]
    ]
    found: list[Diagnosis] = []
    for known, spoilt, unproven in sorted(matches, key=lambda match: -len(match[1])):
        ambiguous = any(other.id != known.id and same == spoilt for other, same, _ in matches)
        if not ambiguous and not any(spoilt & earlier.outputs for earlier in found):
            found.append(Diagnosis(known.id, known.hint, spoilt, unproven))
    return found


def failing_trait(key: Key, failing: set[int]) -> str | None:
    """The one trait that every failing case has, if most cases with it fail."""
    sizes = {
        trait: len(cases)
        for trait, cases in key.traits.items()
        if failing <= {*cases} and 3 * len(failing) >= 2 * len(cases) <= 2 * len(key.cases) - 4
    }
    best = [trait for trait, size in sizes.items() if size == min(sizes.values())]
    return best[0] if len(best) == 1 and len(failing) > 1 else None


def symptom_of(key: Key, run: Run, trait: str | None) -> KeyMistake | None:
    if any(failure.kind in _TYPOS for failure in run.failures.values()):
        return None
    return next((known for known in key.mistakes if trait and known.trait == trait), None)


def _shared_outputs(
    standard: Standard, mistake: Target, run: Run, outputs: dict[str, list[Check]]
) -> frozenset[str]:
    shared, convincing = set(), False
    for name, checks in outputs.items():
        spoilt = _spoilt(mistake, checks)
        if not spoilt:
            continue
        elsewhere_right = all(check.right for check in checks if check not in spoilt)
        if elsewhere_right and all(_alike(standard, mistake, run, check) for check in spoilt):
            shared.add(name)
            # Any code can raise, so a shared exception needs working cases or the same words.
            convincing |= len(checks) - len(spoilt) > 1 or any(
                _is_telling(standard.key, mistake, run, check) for check in spoilt
            )
        elif any(check.right for check in spoilt) or name not in standard.conventional:
            return frozenset()
    return frozenset(shared if convincing else ())


def _value(target: Target, check: Check) -> Value | None:
    values = target.values[check.case]
    return values[check.position] if values else None


def _spoilt(mistake: Target, checks: list[Check]) -> list[Check]:
    return [check for check in checks if (check.case, check.position) in mistake.spoilt]


def _alike(standard: Standard, mistake: Target, run: Run, check: Check) -> bool:
    theirs, yours = _value(mistake, check), check.yours
    if check.case in mistake.run.failures:
        failure = run.failures.get(check.case)
        return failure is not None and failure.kind == mistake.run.failures[check.case].kind
    if theirs is None:
        return run.misfits.get(check.case) == mistake.run.misfits[check.case]
    if isinstance(theirs, np.ndarray) and not np.isfinite(theirs).all():
        if failure := run.failures.get(check.case):
            return bool(_ARITHMETIC.match(f"{failure.kind}: {failure.text}"))
        # Whether an overflow ends as NaN or infinity depends on the order of the arithmetic.
        return isinstance(yours, np.ndarray) and not np.isfinite(yours).all()
    return agree(yours, theirs, standard.slack(run) * standard.allowed(check.name, theirs))


def _is_telling(key: Key, mistake: Target, run: Run, check: Check) -> bool:
    if check.case in run.failures:
        theirs = mistake.run.failures.get(check.case)
        is_same = theirs is not None and _words(run.failures[check.case]) == _words(theirs)
        return is_same and not _differs_before_raising(key, mistake, run, check.case)
    return not isinstance(check.yours, np.ndarray) or bool(np.isfinite(check.yours).all())


def _differs_before_raising(key: Key, mistake: Target, run: Run, case: int) -> bool:
    """Any wrong size in a network ends in the same exception, at a later layer that is right."""
    yours = run.tables.get(case)
    expected = mistake.run.tables.get(case) or key.accepted[0].tables.get(case)
    row = first_differing_row(yours, expected) if yours and expected else None
    return bool(yours and row and row < len(yours) - 1)


def _words(failure: Failure) -> str:
    return re.sub(r"\d+", "", failure.text)
