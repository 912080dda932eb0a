"""The table that `lis640 progress` prints."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from lis640.student.quiz.planning import TopicProgress

_BAR_WIDTH = 20
_FIGURES_WIDTH = 55  # In a narrower window, the figures matter more than the bar.


def print_progress(topics: Sequence[TopicProgress]) -> None:
    console = Console(highlight=False)
    full, empty = "#." if console.options.ascii_only else "█░"
    width = min(_BAR_WIDTH, max(0, console.width - _FIGURES_WIDTH))
    counts = [Column(name, justify="right") for name in ("Mastery", "Seen", "Right", "Due")]
    padding = (0, 1 if width else 0)
    table = Table("Topic", *counts, box=box.SIMPLE_HEAD, pad_edge=False, padding=padding)
    for row in topics:
        filled = round(row.mastery * width)
        bar = (full * filled, "green"), (empty * (width - filled), "dim")
        table.add_row(
            Text(row.topic),
            Text.assemble(*bar, f"{row.mastery:5.0%}"),
            f"{row.seen}/{row.questions}",
            f"{row.correct}/{row.answers}" if row.answers else "",
            str(row.due or ""),
        )
    console.print(table)
    if due := sum(row.due for row in topics):
        console.print(f"{due} due for review: run lis640 quiz")
    elif topics:
        weakest = min(topics, key=lambda row: row.mastery)
        console.print(Text(f"Nothing is due. Next, try: lis640 quiz {weakest.topic}"))
