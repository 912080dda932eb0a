"""Options that several commands share."""

import getpass
from pathlib import Path

import click

submission_path = click.argument("path", type=click.Path(exists=True, path_type=Path))
assignment_option = click.option(
    "--assignment",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TOML file with the title, exercises, points and limits.",
)
only_option = click.option(
    "--only",
    metavar="NAME,...",
    default="",
    callback=lambda _context, _option, names: names.replace(",", " ").split(),
    help="Only these topics or exercises.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
trust_option = click.option(
    "--trust", is_flag=True, help="Run the code even where this system cannot confine it."
)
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
cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Run code on the workers of this Dask scheduler."
)
reason_option = click.option("--reason", default="", help="Why, for the record.")


def _signature(_context: click.Context, _option: click.Parameter, name: str | None) -> str:
    return " ".join((name or getpass.getuser()).encode(errors="replace").decode().split())


by_option = click.option(
    "--by",
    metavar="NAME",
    callback=_signature,
    help="Who decides, for the record.  [default: your login name]",
)
