"""Describes how a run fails, whatever the cause: what it raised, and on which cases."""

import hashlib
from collections import Counter
from collections.abc import Callable

import numpy as np

from ..key import Key
from ..wire import Failure, Run
from .mistakes import failing_trait
from .old_names import modern_spelling
from .standard import Check

LineText = Callable[[str, int], str | None]

_ADVICE = {
    "EOFError": "Nobody is there to answer input() during grading.",
    "SystemExit": "Return the result instead of calling exit.",
    "ModuleNotFoundError": "That module is neither in the submission nor installed for grading.",
    "MemoryError": "It asked for more memory than an exercise may use.",
}


def incidents(key: Key, run: Run, shown: int, line: LineText) -> list[str]:
    """The first exception and the first misfit, those of the shown case if it has them."""
    found = []
    if run.failures:
        case = shown if shown in run.failures else min(run.failures)
        when = "It" if case == shown else f"In the case “{key.cases[case].label}” it"
        found.append(f"{when} {_raised(run.failures[case], line)}")
    if run.misfits:
        found.append(f"It returned {run.misfits.get(shown) or run.misfits[min(run.misfits)]}.")
    return found


def _raised(failure: Failure, line: LineText) -> str:
    place, source = _place(failure, line)
    spelling = modern_spelling(failure, source)
    # NumPy follows an old name with a page of its history.
    said = failure.text.partition("\n")[0] if spelling else failure.text
    text = f"raised {failure.kind}" + (f": {said}" if said else "")
    at = f"  at {place}: {source.strip()[:200]}" if place else ""
    return "\n".join(filter(None, [text, at, spelling or _ADVICE.get(failure.kind)]))


def _place(failure: Failure, line: LineText) -> tuple[str, str]:
    """The last of the student's own lines on the way to it: where it is, and its text."""
    for place, number in reversed(failure.frames):
        if (source := line(place, number)) is not None:
            return f"{place}, line {number}", source
    return "", ""


def extent(key: Key, checks: list[Check]) -> str:
    failing, total = {check.case for check in checks if not check.right}, len(key.cases)
    if trait := failing_trait(key, failing):
        return f"It fails only when {trait} ({len(failing)} of {total} cases)."
    passes = Counter(check.name for check in checks if check.right)
    right = [name for name, count in passes.items() if count == total]
    count = f"It fails {len(failing)} of {total} cases."
    if right and not key.measure:
        return f"{count} Right in all of them: {', '.join(right)}."
    return count


def behaviour(key: Key, run: Run, wrong: list[Check]) -> str:
    """A digest that is equal for answers that are wrong in the same way.

    A random function never repeats its numbers, so only which checks fail counts there.
    """
    digest = hashlib.sha256()
    for check in wrong:
        failure = run.failures.get(check.case)
        digest.update(repr((check.case, check.position, failure and failure.kind)).encode())
        if isinstance(check.yours, np.ndarray) and not key.measure:
            rounded = np.nan_to_num(check.yours.round(3) + 0)
            digest.update(repr(rounded.shape).encode() + rounded.tobytes())
        elif isinstance(check.yours, str):
            digest.update(check.yours.encode())
    return digest.hexdigest()[:12]
