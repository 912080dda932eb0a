"""Options of the commands that work on a whole class."""

from pathlib import Path

import click

graded_folder = click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
out_option = click.option(
    "--out",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the gradebook, feedback pages, report and spreadsheets.",
)
roster_option = click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A class list (CSV or xlsx), a Canvas gradebook export or a Moodle grading worksheet.",
)
regrade_option = click.option(
    "--regrade", is_flag=True, help="Grade everyone in the gradebook again. Adjustments stay."
)
