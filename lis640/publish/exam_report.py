"""Publishes an exam's gradebook, with item analysis of the marks as they stand."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.model import Exam, Paper
from lis640.gradebook.book import Gradebook
from lis640.gradebook.rulings import rulings_of
from lis640.gradebook.standings import Standing, class_standings
from lis640.intake.filing import sitting_of
from lis640.marking.typed import Marker
from lis640.publish.analysis import report_tables
from lis640.publish.grades import Published, publish


def publish_exam(
    folder: Path, exam: Exam, book: Gradebook, doubts: Sequence[str] = ()
) -> Published:
    marker = Marker(exam, rulings_of(book))
    tables = report_tables(exam.outline, list(_sat(marker, book)), marker.rulings)
    book.begin(replace(book.setup, tables=tables))
    published = publish(book, doubts)
    published.remarks.extend(_next_steps(shlex.quote(str(folder)), published.standings))
    return published


def _sat(marker: Marker, book: Gradebook) -> Iterator[tuple[Standing, Paper]]:
    for standing in class_standings(book):
        if standing.receipt and standing.status == "graded":
            paper = marker.paper_of(standing.id, sitting_of(book, standing.receipt))
            if isinstance(paper, Paper):
                yield standing, paper


def _next_steps(folder: str, standings: Sequence[Standing]) -> Iterator[str]:
    if any(standing.pending for standing in standings):
        yield "Give the marks that are awaited in the answer sheet, or with:"
        yield f"  lis640 adjust {folder} ID --question NUMBER --score N"
    if any(standing.status == "ungraded" for standing in standings):
        yield "Where the version is in doubt, say which one to mark it as:"
        yield f"  lis640 exam assign {folder} ID VERSION"
