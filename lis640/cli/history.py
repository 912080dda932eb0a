import json
from pathlib import Path

import click

from ._options import graded_folder, json_option


@click.command()
@graded_folder
@click.argument("student", required=False)
@json_option
def command(folder: Path, student: str | None, as_json: bool) -> None:
    """Show every decision about marks, oldest first.

    FOLDER is a graded class's or an exam's. With a STUDENT, it shows theirs, and the rulings.
    """
    from lis640.gradebook.opening import open_grades
    from lis640.gradebook.standings import Standings

    from ._summary import entry_data, entry_line, print_sections

    with open_grades(folder) as book:
        standings = Standings(book)
    keys = {"", *standings.one(student, dropped_first=True).keys} if student else None
    entries = [e for e in standings.ledger.entries if keys is None or e.student in keys]
    if as_json:
        click.echo(json.dumps({"entries": [entry_data(e, standings.ledger) for e in entries]}))
    else:
        lines = [entry_line(entry, standings.ledger) for entry in entries]
        print_sections([("History", lines or ["Nobody has decided anything yet."])])
