from functools import partial
from pathlib import Path

import click

from ._options import (
    assignment_option,
    cluster_option,
    json_option,
    only_option,
    out_option,
    regrade_option,
    roster_option,
    submission_path,
    trust_option,
)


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
@click.option(
    "--all-lines",
    is_flag=True,
    help="Find the line of a named mistake in a class of over 100 too. No mark changes.",
)
@cluster_option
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
    all_lines: bool,
    cluster: str | None,
    as_json: bool,
    trust: bool,
) -> None:
    """Grade a submission, or a whole class.

    PATH is a .py file, a notebook, a folder or a zip. Without --assignment or --only, the
    exercises that it defines are graded.
    """
    from lis640.marking.workers import Workers, asks_for_gpu

    gpu = asks_for_gpu(assignment)
    if not (whole_class or out or roster or cluster):
        _grade_one(path, assignment, only, seed, as_json, trust, gpu)
        return
    with Workers(trust, jobs, cluster, hurry=not all_lines) as workers:
        workers.start(gpu)
        from lis640.assessment.source import Source
        from lis640.gradebook.opening import open_gradebook
        from lis640.marking.homework import Request, grade_homework
        from lis640.publish.grades import publish

        from ._summary import show, show_feedback

        request = Request(path, whole_class, Source(assignment), only, seed, roster, regrade)
        with open_gradebook(out) as book:
            marked, doubts = grade_homework(book, request, workers)
            published = publish(book, doubts)
            if not (whole_class or as_json):
                show_feedback(published, book.name_for(path))
            show(published, as_json, marked)


def _grade_one(
    path: Path,
    assignment: Path | None,
    only: list[str],
    seed: int | None,
    as_json: bool,
    trust: bool,
    gpu: bool,
) -> None:
    from lis640.student.sandbox import start_sandbox

    with start_sandbox(trust, gpu) as sandbox:
        from lis640.assessment.source import Source
        from lis640.intake.whose import read_one_student
        from lis640.student.checking import grade_chosen, show_result

        source = Source(assignment)
        known, chosen = source.course.listings, source.chosen(only)
        sandbox.hide(path, *source.private_paths)
        scheme_for = partial(source.scheme, seed=seed, for_graders=True)
        result = grade_chosen(read_one_student(path, known), known, chosen, scheme_for, sandbox)
    show_result(result, as_json)
