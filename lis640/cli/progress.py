from pathlib import Path

import click

from .quiz import own_questions


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
@own_questions
def command(as_json: bool, files: tuple[Path, ...]) -> None:
    """Show how well you know each topic, from your quiz answers."""
    import msgspec

    from lis640.practice.progress import print_progress
    from lis640.practice.start import own_progress

    topics = own_progress(files)
    if as_json:
        click.echo(msgspec.json.encode({"topics": topics}))
    else:
        print_progress(topics)
