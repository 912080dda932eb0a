"""The table that `lis640 progress` prints."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from .planning import TopicProgress

_BAR_WIDTH = 20


def print_progress(topics: Sequence[TopicProgress]) -> None:
    console = Console(highlight=False)
    full, empty = "#." if console.options.ascii_only else "█░"
    counts = [Column(name, justify="right") for name in ("", "Seen", "Right", "Due")]
    table = Table("Topic", "Mastery", *counts, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in topics:
        filled = round(row.mastery * _BAR_WIDTH)
        table.add_row(
            Text(row.topic),
            Text.assemble((full * filled, "green"), (empty * (_BAR_WIDTH - filled), "dim")),
            f"{row.mastery:.0%}",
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
