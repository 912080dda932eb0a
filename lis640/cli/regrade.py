from pathlib import Path
from typing import TYPE_CHECKING

import click

from ._options import (
    by_option,
    cluster_option,
    graded_folder,
    json_option,
    reason_option,
    trust_option,
)

if TYPE_CHECKING:
    from lis640.gradebook.ledger import Rule


@click.command("regrade")
@graded_folder
@click.argument("task")
@click.option("--drop", is_flag=True, help="Take it out of everyone's total.")
@click.option("--full-marks", is_flag=True, help="Give everyone its points.")
@click.option("--points", type=float, help="Make it worth this much.")
@click.option("--accept", metavar="ANSWER", help="Count this answer, or named mistake, as right.")
@click.option("--version", default="", help="The paper, or student id, that ANSWER is for.")
@click.option("--undo", is_flag=True, help="Take back every ruling on it.")
@reason_option
@by_option
@cluster_option
@json_option
@trust_option
def command(
    folder: Path,
    task: str,
    drop: bool,
    full_marks: bool,
    points: float | None,
    accept: str | None,
    version: str,
    undo: bool,
    reason: str,
    by: str,
    cluster: str | None,
    as_json: bool,
    trust: bool,
) -> None:
    """Change how a task is marked for everyone.

    FOLDER is a graded class's or an exam's. Give the TASK's name or number. It shows whose
    marks move.
    """
    from lis640.gradebook.ledger import Ruling
    from lis640.gradebook.opening import open_grades
    from lis640.marking.rulings import rule, undo_rulings
    from lis640.marking.workers import Workers
    from lis640.publish.grades import publish

    from ._summary import show

    given: dict[Rule, bool] = {"drop": drop, "full marks": full_marks}
    given |= {"points": points is not None, "accept answer": accept is not None}
    rules = [name for name, chosen in given.items() if chosen]
    if len(rules) + undo != 1:
        raise click.UsageError("Give one of --drop, --full-marks, --points, --accept and --undo.")
    if version and accept is None:
        raise click.UsageError("--version goes with --accept. Other rulings are for every paper.")
    with open_grades(folder) as book, Workers(trust, cluster=cluster) as workers:
        if undo:
            undo_rulings(book, task, by, reason, workers)
        else:
            ruling = Ruling(
                rules[0], accept or "", version, points or 0, task=task, comment=reason, by=by
            )
            rule(book, ruling, workers)
        show(publish(book), as_json)
