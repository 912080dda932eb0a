import os
from pathlib import Path

import click

from . import regrade
from ._options import (
    by_option,
    cluster_option,
    graded_folder,
    json_option,
    reason_option,
    roster_option,
    trust_option,
)


@click.group()
def command() -> None:
    """Build and mark an exam with a paper for each student."""


@command.command()
@click.argument("exam", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@roster_option
@click.option(
    "--out",
    "-o",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The exam's folder. Building into it again adds papers for new students.",
)
@click.option("--seed", type=int, help="Use this seed in place of the private one.")
@click.option("--replace", is_flag=True, help="Discard a draft that nobody has sat.")
def build(exam: Path, roster: Path | None, out: Path, seed: int | None, replace: bool) -> None:
    """Make the papers of an exam file.

    It writes notebooks, PDFs, keys, an answer sheet and LMS quizzes.
    """
    # Every core gets a process, and a fork can hang once torch or Typst has started threads.
    os.environ.update(OMP_NUM_THREADS="1", RAYON_NUM_THREADS="1")
    from lis640.cli._built import show_built
    from lis640.publish.exam import build_exam

    show_built(build_exam(exam, roster, out, seed, replace))


@command.command()
@graded_folder
@click.argument("answers", nargs=-1, type=click.Path(exists=True, path_type=Path))
@roster_option
@click.option("--by", metavar="NAME", default="", help="Who filled in the sheets, for the record.")
@cluster_option
@json_option
@trust_option
def grade(
    folder: Path,
    answers: tuple[Path, ...],
    roster: Path | None,
    by: str,
    cluster: str | None,
    as_json: bool,
    trust: bool,
) -> None:
    """Mark notebooks or an answer sheet.

    FOLDER is what `exam build` wrote. ANSWERS are folders or LMS zips of notebooks, or filled
    answer sheets. Runs add up.
    """
    from lis640.assessment.model import GRADES
    from lis640.gradebook.opening import open_gradebook
    from lis640.marking.exam import exam_to_grade, grade_exam
    from lis640.marking.workers import Workers
    from lis640.publish.grades import publish

    from ._summary import show

    exam, on_times = exam_to_grade(folder, answers)
    with open_gradebook(folder / GRADES) as book, Workers(trust, cluster=cluster) as workers:
        marked, doubts = grade_exam(book, exam, answers, roster, by, workers)
        show(publish(book, [*on_times, *doubts]), as_json, marked)


command.add_command(regrade.command)


@command.command()
@graded_folder
@click.argument("student")
@click.argument("version")
@reason_option
@by_option
@json_option
@trust_option
def assign(
    folder: Path, student: str, version: str, reason: str, by: str, as_json: bool, trust: bool
) -> None:
    """Say which paper a student really sat.

    What STUDENT handed in is marked as this VERSION, which may be another student's paper.
    """
    from lis640.gradebook.ledger import PaperVersion
    from lis640.gradebook.opening import open_grades
    from lis640.marking import rulings
    from lis640.marking.workers import Workers
    from lis640.publish.grades import publish

    from ._summary import show

    with open_grades(folder) as book, Workers(trust) as workers:
        rulings.assign(book, PaperVersion(version, student=student, comment=reason, by=by), workers)
        show(publish(book), as_json)
