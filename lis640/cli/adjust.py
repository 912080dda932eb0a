from datetime import UTC, datetime
from pathlib import Path

import click

from ._options import by_option, graded_folder, json_option


def _numbers(_context: click.Context, _option: click.Parameter, typed: str) -> list[int]:
    return [click.INT(number) for number in typed.replace(",", " ").split()]


@click.command()
@graded_folder
@click.argument("students", nargs=-1)
@click.option(
    "--task", "--exercise", "--question", default="", help="Adjust this, and not the total."
)
@click.option(
    "--group", default="", help="Adjust a group of wrong answers, as the report names it."
)
@click.option("--score", type=float, help="Give this score, whatever grading says.")
@click.option(
    "--rubric",
    metavar="N,...",
    default="",
    callback=_numbers,
    help="Give a written task the points of these items of its rubric.",
)
@click.option("--add", type=float, help="Add these points, or take them off.")
@click.option(
    "--comment", default="", help="For the feedback page. With --seen alone, for the record."
)
@click.option(
    "--seen",
    is_flag=True,
    help="Settle the review entries. With a score: replace other people's marks.",
)
@click.option("--submitted", metavar="TIME", default="", help="Say when it was handed in.")
@click.option("--is", "person", metavar="ROSTER_ID", default="", help="Say whose work it is.")
@click.option(
    "--undo", is_flag=True, help="Take back your adjustments, or else others', or a drop."
)
@click.option("--drop", is_flag=True, help="Take the submission out of the grades.")
@by_option
@json_option
def command(
    folder: Path,
    students: tuple[str, ...],
    task: str,
    group: str,
    score: float | None,
    rubric: list[int],
    add: float | None,
    comment: str,
    seen: bool,
    submitted: str,
    person: str,
    undo: bool,
    drop: bool,
    by: str,
    as_json: bool,
) -> None:
    """Give marks by hand, change them, or comment on them.

    FOLDER is a graded class's or an exam's. Name STUDENTS, or else a --group of wrong answers.
    A student is named by an id, a login, an email address or a name.
    """
    began = datetime.now(UTC)
    from lis640.gradebook.adjusting import Adjuster
    from lis640.gradebook.opening import open_grades
    from lis640.publish.grades import publish

    from ._summary import show_adjusted

    overrules = seen and (score is not None or bool(rubric))
    others = [given for given in (seen and not overrules, submitted, person) if given]
    is_mark = (score, add) != (None, None) or bool(rubric or (comment and not others))
    if bool(students) == bool(group) or (group and task):
        raise click.UsageError("Name some students, or else a --group.")
    if is_mark + len(others) + undo + drop != 1:
        raise click.UsageError(
            "Give --score, --rubric, --add or --comment; or else one of the other changes."
        )
    if rubric and score is not None:
        raise click.UsageError("--rubric gives the score. Leave out --score.")
    if (drop or submitted or person) and (group or task):
        raise click.UsageError("That is about a whole submission: name only the student.")
    adjuster = Adjuster(by, began, students, task, group)
    with open_grades(folder) as book:
        if undo:
            made = adjuster.undo(book)
        elif drop:
            made = adjuster.drop(book)
        elif submitted:
            made = adjuster.set_time(book, submitted, comment)
        elif person:
            made = adjuster.identify(book, person, comment)
        elif seen and not overrules:
            made = adjuster.see(book, comment)
        else:
            made = adjuster.mark(book, score, add or 0, comment, rubric, seen)
        show_adjusted(publish(book, every_page=False), made, as_json)
