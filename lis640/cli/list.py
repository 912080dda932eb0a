import json
from pathlib import Path

import click

from ._options import assignment_option, json_option


@click.command()
@assignment_option
@json_option
def command(assignment: Path | None, as_json: bool) -> None:
    """Show the topics, exercises and quiz questions."""
    from lis640.assessment.source import Assignment
    from lis640.cli._contents import contents, show_contents

    topics = contents(Assignment(assignment))
    if as_json:
        click.echo(json.dumps({"topics": topics}))
    else:
        show_contents(topics)
