from pathlib import Path

import click

from ._options import graded_folder, json_option, roster_option


@click.command()
@graded_folder
@roster_option
@click.option(
    "--solutions/--no-solutions",
    default=None,
    help="Whether students' pages show right answers, worked solutions and whole rubrics. "
    "Off at first, and then remembered.",
)
@json_option
def command(folder: Path, roster: Path | None, solutions: bool | None, as_json: bool) -> None:
    """Write a graded class's pages and spreadsheets again.

    FOLDER is a graded class's or an exam's. Nothing is graded.
    """
    from lis640.gradebook.opening import open_grades
    from lis640.intake.rosters import roster_after
    from lis640.publish.grades import publish

    from ._summary import show

    with open_grades(folder) as book:
        if roster:
            book.set_fact("roster", roster_after(book.roster, roster))
            book.set_fact("roster given", True)
        if solutions is not None:
            book.set_fact("solutions", solutions)
        show(publish(book), as_json)
