import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ._class_options import graded_folder, roster_option
from ._options import json_option, trust_option

if TYPE_CHECKING:
    from lis640.gradebook.rulings import Kind

reason_option = click.option("--reason", default="", help="Why, for the record in the report.")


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
@json_option
@trust_option
def grade(
    folder: Path, answers: tuple[Path, ...], roster: Path | None, as_json: bool, trust: bool
) -> None:
    """Mark notebooks or an answer sheet.

    FOLDER is what `exam build` wrote. ANSWERS are folders or LMS zips of notebooks, or filled
    answer sheets. Runs add up.
    """
    from lis640.cli._summary import show
    from lis640.marking.exam import grade_exam

    show(grade_exam(folder, answers, roster, trust), as_json)


@command.command()
@graded_folder
@click.argument("question")
@click.option("--drop", is_flag=True, help="Take it out of everyone's total.")
@click.option("--full-marks", is_flag=True, help="Give everyone its points.")
@click.option("--points", type=float, help="Make it worth this much.")
@click.option("--accept", metavar="ANSWER", help="Count this answer, or named mistake, as right.")
@click.option("--version", default="", help="The paper, or student id, that ANSWER is for.")
@click.option("--undo", is_flag=True, help="Mark it as it was built again.")
@reason_option
@json_option
@trust_option
def regrade(
    folder: Path,
    question: str,
    drop: bool,
    full_marks: bool,
    points: float | None,
    accept: str | None,
    version: str,
    undo: bool,
    reason: str,
    as_json: bool,
    trust: bool,
) -> None:
    """Change how a question is marked for everyone.

    Give the QUESTION's name or number. It shows whose marks move.
    """
    from lis640.cli._summary import show
    from lis640.gradebook.rulings import Ruling
    from lis640.marking import rulings as regrading

    given: dict[Kind, bool] = {"drop": drop, "full marks": full_marks, "undo": undo}
    given |= {"points": points is not None, "accept answer": accept is not None}
    kinds = [kind for kind, chosen in given.items() if chosen]
    if len(kinds) != 1:
        raise click.UsageError("Give one of --drop, --full-marks, --points, --accept and --undo.")
    if version and accept is None:
        raise click.UsageError("--version goes with --accept. Other rulings are for every paper.")
    ruling = Ruling(kinds[0], question, accept or "", version, points or 0, reason)
    show(regrading.regrade(folder, ruling, trust), as_json)


@command.command()
@graded_folder
@click.argument("student")
@click.argument("version")
@reason_option
@json_option
@trust_option
def assign(
    folder: Path, student: str, version: str, reason: str, as_json: bool, trust: bool
) -> None:
    """Say which paper a student really sat.

    What STUDENT handed in is marked as this VERSION, which may be another student's paper.
    """
    from lis640.cli._summary import show
    from lis640.gradebook.rulings import Ruling
    from lis640.marking import rulings as regrading

    ruling = Ruling("assign", student, version=version, reason=reason)
    show(regrading.regrade(folder, ruling, trust), as_json)
