from pathlib import Path

import click


@click.command()
@click.argument("names", nargs=-1, required=True)
@click.option(
    "--out",
    "-o",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The .ipynb or .py file to write.",
)
@click.option("--solved", is_flag=True, help="Fill in the solutions.")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def command(names: tuple[str, ...], out: Path, solved: bool, force: bool) -> None:
    """Write a notebook of exercises for self-study.

    NAMES are topics and exercises, or one assignment's .toml file.
    It needs the full package. For marked work, hand out what `lis640 release` builds.
    """
    from lis640.publish.self_study import write_notebook

    handout = write_notebook(names, out, solved, force)
    click.echo(f"Wrote {out}: {handout.contents}")
