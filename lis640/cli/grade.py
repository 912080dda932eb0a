from pathlib import Path

import click

from ._class_options import out_option, regrade_option, roster_option
from ._options import assignment_option, json_option, only_option, submission_path, trust_option


@click.command()
@submission_path
@click.option(
    "--class",
    "whole_class",
    is_flag=True,
    help="PATH holds many students: an LMS download, or a file or folder each.",
)
@assignment_option
@only_option
@click.option("--seed", type=int, help="Use this seed in place of the private one.")
@out_option
@roster_option
@regrade_option
@click.option("--jobs", type=click.IntRange(1, 1024), help="How many to grade at once.")
@click.option("--cluster", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
@json_option
@trust_option
def command(
    path: Path,
    whole_class: bool,
    assignment: Path | None,
    only: list[str],
    seed: int | None,
    out: Path | None,
    roster: Path | None,
    regrade: bool,
    jobs: int | None,
    cluster: str | None,
    as_json: bool,
    trust: bool,
) -> None:
    """Grade a submission, or a whole class.

    PATH is a .py file, a notebook, a folder or a zip. Without --assignment or --only, the
    exercises that it defines are graded.
    """
    if not (whole_class or out or roster or cluster):
        _grade_one(path, assignment, only, seed, as_json, trust)
        return
    from lis640.marking.submission import asks_for_gpu
    from lis640.marking.workers import on_cluster, on_this_machine

    gpu = asks_for_gpu(assignment)
    place = on_cluster(cluster, trust, gpu) if cluster else on_this_machine(jobs, trust, gpu)
    with place as graders:
        from lis640.assessment.source import Assignment
        from lis640.cli._summary import show, show_feedback
        from lis640.marking.homework import Request, grade_class

        request = Request(
            path, whole_class, Assignment(assignment), only, seed, out, roster, regrade
        )
        published, marked = grade_class(request, graders)
    if not (whole_class or as_json):
        show_feedback(published, path)
    show(published, as_json, marked)


def _grade_one(
    path: Path,
    assignment: Path | None,
    only: list[str],
    seed: int | None,
    as_json: bool,
    trust: bool,
) -> None:
    from lis640.assessment.source import Assignment
    from lis640.marking.submission import asks_for_gpu, grade_submission, start_sandbox

    with start_sandbox(trust, asks_for_gpu(assignment)) as sandbox:
        graded = grade_submission(path, Assignment(assignment), only, seed, sandbox)
    if as_json:
        from lis640.render.as_json import results_json

        click.echo(results_json([graded.result], graded_on=graded.basis))
    else:
        from lis640.render.terminal import open_console, show_submission

        show_submission(open_console(), graded.result, graded.basis)
