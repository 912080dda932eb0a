from pathlib import Path

import click

from ._class_options import graded_folder, roster_option
from ._options import json_option


@click.command()
@graded_folder
@roster_option
@json_option
def command(folder: Path, roster: Path | None, as_json: bool) -> None:
    """Write a graded class's pages and spreadsheets again.

    FOLDER is a graded class's or an exam's. Nothing is graded.
    """
    from lis640.cli._summary import show
    from lis640.intake.rosters import read_roster

    from ._grades import open_grades

    with open_grades(folder) as (book, publish):
        book.begin(book.setup, read_roster(roster) if roster else None)
        show(publish(), as_json)
