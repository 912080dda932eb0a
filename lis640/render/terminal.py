"""Results in the terminal. Students' text is only ever passed as `Text`, never as markup."""

import itertools
import sys
from collections.abc import Collection, Iterator, Sequence

from rich.columns import Columns
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from lis640.render.words import points_text, with_controls_shown
from lis640_grader.result import Example, ExerciseResult, Shown, SubmissionResult

STYLES = {
    "passed": "green",
    "failed": "red",
    "error": "red",
    "timeout": "yellow",
    "forbidden": "magenta",
    "missing": "dim",
    "pending": "cyan",
    "marked": "blue",
}


def plain(text: str, style: str = "") -> Text:
    """Text in which escape codes show, rather than act."""
    return Text(with_controls_shown(text), style)


def open_console() -> Console:
    """One that survives a terminal which cannot show every character."""
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="replace")
    return Console(highlight=False)


def show_submission(console: Console, result: SubmissionResult) -> None:
    console.print(plain(result.id, "bold") + plain(f", graded on {result.basis}"))
    for note in result.notes:
        console.print(plain(f"Note: {note}", "yellow"))
    if not result.exercises:
        console.print("It defines no exercise. `lis640 list` shows their names.")
    console.print()
    show_exercises(console, result.exercises)
    console.print(Text(f"\nScore: {result.score:g} / {result.max_score:g}", "bold"))
    if pending := sum(each.max_score for each in result.exercises if each.status == "pending"):
        console.print(f"Still to be marked by hand: {points_text(pending)}.")


def show_exercises(console: Console, exercises: Sequence[ExerciseResult]) -> None:
    width = max((len(exercise.name) for exercise in exercises), default=0)
    for exercise in exercises:
        console.print(_headline(exercise, width))
        if exercise.status not in ("passed", "missing"):
            console.print(Padding(Group(*_feedback(exercise)), (0, 0, 1, 4), expand=False))


def as_text(exercises: Sequence[ExerciseResult]) -> str:
    console = Console(color_system=None, force_jupyter=False, highlight=False, width=100)
    with console.capture() as captured:
        show_exercises(console, exercises)
    return "\n".join(line.rstrip() for line in captured.get().rstrip().splitlines())


def _headline(exercise: ExerciseResult, width: int) -> Text:
    score = "?" if exercise.status == "pending" else f"{exercise.score:g}"
    return Text.assemble(
        (f"{exercise.status:<10}", STYLES[exercise.status]),
        (f"{exercise.name:<{width}}", "bold" if exercise.status != "passed" else ""),
        f"  {score:>4} / {exercise.max_score:g}",
        (f"  {exercise.mistake}" if exercise.mistake else "", "bold yellow"),
        (f"  {exercise.message}" if exercise.status == "missing" else "", "dim"),
    )


def _feedback(exercise: ExerciseResult) -> Iterator[RenderableType]:
    yield plain(exercise.message)
    if exercise.edit:
        yield Text("\nFor graders, an edit that mends it:", "bold")
        for line in exercise.edit.splitlines():
            yield plain(line, {"-": "red", "+": "green"}.get(line[0], "dim"))
    if exercise.table:
        header, *rows = exercise.table
        table = Table(*(Column(plain(title)) for title in header), box=None, pad_edge=False)
        for row in rows:
            table.add_row(*map(plain, row), style="red" if row[0].endswith("yours") else "")
        yield Padding(table, (1, 0, 0, 0), expand=False)
    if exercise.example:
        yield from _example(exercise.example)
    if exercise.printed.strip():
        lines = exercise.printed.strip().splitlines()
        yield plain(
            "\n".join(["It printed:", *lines[:5], *(["..."] if len(lines) > 5 else [])]), "dim"
        )


def _example(example: Example) -> Iterator[RenderableType]:
    yield Text.assemble("\n", ("Smallest failing case: ", "bold"), plain(example.label))
    yield plain(example.call, "cyan")
    yield Columns([_value(shown, shown.name) for shown in example.inputs], padding=(0, 4))
    for difference in example.differences:
        pair = (
            _value(difference.yours, f"your {difference.yours.name}", difference.wrong, "red"),
            _value(difference.expected, "expected", difference.wrong, "green"),
        )
        yield Columns(pair, padding=(0, 4))


def _value(
    shown: Shown, title: str, marked: Collection[tuple[int, int]] = (), style: str = ""
) -> Text:
    text = plain(title, "bold") if shown.grid else plain(f"{title} = ", "bold")
    text = Text.assemble(
        text, plain(f", {shown.text}", "dim") if shown.grid else plain(shown.text, style)
    )
    width = max(map(len, itertools.chain(*shown.grid)), default=0)
    for row, cells in enumerate(shown.grid):
        text.append("\n")
        for column, cell in enumerate(cells):
            text.append(f" {cell:>{width}} ", style if (row, column) in marked else "")
    return text
