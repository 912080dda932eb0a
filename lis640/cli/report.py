from pathlib import Path

import click

from ._options import graded_folder, json_option, roster_option


@click.command()
@graded_folder
@roster_option
@json_option
def command(folder: Path, roster: Path | None, as_json: bool) -> None:
    """Write a graded class's pages and spreadsheets again.

    FOLDER is a graded class's or an exam's. Nothing is graded.
    """
    from lis640.gradebook.opening import open_grades
    from lis640.intake.rosters import read_roster
    from lis640.publish.grades import publish

    from ._summary import show

    with open_grades(folder) as book:
        if roster:
            book.set_fact("roster", read_roster(roster))
            book.set_fact("roster given", True)
        show(publish(book), as_json)
