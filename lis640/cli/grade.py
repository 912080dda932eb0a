from pathlib import Path

import click

from ._options import assignment_option, json_option, only_option, submission_path, trust_option


@click.command()
@submission_path
@assignment_option
@only_option
@click.option("--seed", type=int, help="Use this seed in place of the private one.")
@json_option
@trust_option
def command(
    path: Path,
    assignment: Path | None,
    only: list[str],
    seed: int | None,
    as_json: bool,
    trust: bool,
) -> None:
    """Grade a submission: a .py file, a notebook, a folder or a zip."""
    from lis640.assignment import Assignment
    from lis640.grading import grade_submission, start_sandbox

    with start_sandbox(trust) as sandbox:
        graded = grade_submission(path, Assignment(assignment), only, seed, sandbox)
    if as_json:
        from lis640.feedback.as_json import results_json

        click.echo(results_json([graded.result], graded_on=graded.basis))
    else:
        from lis640.feedback.terminal import open_console, show_submission

        show_submission(open_console(), graded.result, graded.basis)
