from pathlib import Path

import click

from ._options import json_option
from .quiz import own_questions


@click.command()
@json_option
@own_questions
def command(as_json: bool, files: tuple[Path, ...]) -> None:
    """Show how well you know each topic, from your quizzes."""
    import msgspec

    from lis640.student.quiz.progress import print_progress
    from lis640.student.quiz.start import own_progress

    topics = own_progress(files)
    if as_json:
        click.echo(msgspec.json.encode({"topics": topics}))
    else:
        print_progress(topics)
