"""Options that several commands share."""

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
