from pathlib import Path

import click


@click.command()
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Start a course folder with samples that work.

    It gets an assignment, an exercise and a question of your own, an exam, a roster and some
    submissions. FOLDER is the current one unless you name another. No file is overwritten.
    """
    from lis640.course.starter import start_course

    click.echo(start_course(folder))
