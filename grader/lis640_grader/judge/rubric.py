"""Judges by an author's own thresholds, where there is no one right answer to compare with."""

from ..key import Key
from ..result import ExerciseResult
from ..wire import Run


def by_rubric(key: Key, measured: Run) -> ExerciseResult:
    """The score is the mean share over the cases. The feedback is that of the worst."""
    assert key.rubric
    rubric = key.rubric.compiled()
    verdicts = [
        rubric({name: float(value) for name, value in zip(case.outputs, values, strict=True)})
        for case, values in zip(key.cases, measured.values(), strict=True)
    ]
    least, mistake, remark = min(verdicts, key=lambda verdict: verdict[0])
    if least >= 1:
        return ExerciseResult(key.name, "passed", key.points, key.points, message=remark)
    hint = next((known.hint for known in key.mistakes if known.id == mistake), "")
    share = sum(verdict[0] for verdict in verdicts) / len(verdicts)
    return ExerciseResult(
        key.name,
        "failed",
        round(share * key.points, 4),
        key.points,
        mistake,
        f"{hint}\n{remark}".strip(),
        printed=measured.printed,
        behaviour=f"{mistake} {least}",
    )
