from pathlib import Path

import click

from ._class_options import graded_folder
from ._options import json_option


@click.command()
@graded_folder
@click.argument("students", nargs=-1)
@click.option("--exercise", "--question", default="", help="Adjust this, and not the total.")
@click.option(
    "--group", default="", help="Adjust a group of wrong answers, as the report names it."
)
@click.option("--score", type=float, help="Give this score, whatever grading says.")
@click.option("--add", type=float, help="Add these points, or take them off.")
@click.option("--comment", help="Put this on the feedback page.")
@click.option("--undo", is_flag=True, help="Remove the adjustment and its comment.")
@click.option("--drop", is_flag=True, help="Take the submission out of the gradebook.")
@json_option
def command(
    folder: Path,
    students: tuple[str, ...],
    exercise: str,
    group: str,
    score: float | None,
    add: float | None,
    comment: str | None,
    undo: bool,
    drop: bool,
    as_json: bool,
) -> None:
    """Change marks by hand, or comment on them.

    FOLDER is a graded class's or an exam's. Name STUDENTS, or else a --group of wrong answers.
    A student is named by an id, a login, an email address or a name.
    """
    from lis640.cli._summary import show_changes
    from lis640.gradebook import adjusting

    from ._grades import open_grades

    if bool(students) == bool(group) or (group and exercise):
        raise click.UsageError("Name some students, or else a --group.")
    if ((score, add, comment) != (None, None, None)) + undo + drop != 1:
        raise click.UsageError("Give --score, --add or --comment; or else --undo or --drop.")
    if drop and (group or exercise):
        raise click.UsageError("--drop takes out a whole submission: name only the student.")
    with open_grades(folder) as (book, publish):
        chosen = adjusting.select(book, students, exercise, group)
        if undo:
            adjusting.undo(book, chosen)
        elif drop:
            adjusting.drop(book, chosen)
        else:
            adjusting.adjust(book, chosen, score, add, comment)
        show_changes(publish(), as_json, len(chosen.students))
