from pathlib import Path

import click


@click.command()
@click.argument("assignment", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for student/ and instructor/.",
)
@click.option(
    "--refreeze", is_flag=True, help="Take in exercises and questions changed since the release."
)
def command(assignment: Path, out: Path, refreeze: bool) -> None:
    """Build everything that an assignment hands out.

    From its .toml file come the notebook, the student kit, the solutions, and bundles for
    Gradescope and Otter.
    """
    from lis640.cli._released import show_release
    from lis640.publish.release import release
    from lis640.render.terminal import open_console

    console = open_console()
    with console.status("Auditing and building"):
        released = release(assignment, out, refreeze)
    show_release(console, released, assignment, out)
