from functools import partial
from pathlib import Path

import click

from ._options import assignment_option, json_option, only_option, submission_path


@click.command()
@submission_path
@assignment_option
@only_option
@click.option("--watch", is_flag=True, help="Check again at every save, until Ctrl-C.")
@json_option
@click.option("--trust", is_flag=True, hidden=True, expose_value=False)
def command(
    path: Path, assignment: Path | None, only: list[str], watch: bool, as_json: bool
) -> None:
    """Check your saved work on the public cases.

    PATH is a notebook, a .py file, a folder or a zip. It is read exactly as grading will read it.
    """
    from lis640.student.sandbox import start_sandbox

    with start_sandbox(trust=True) as sandbox:  # the code is the user's own
        from lis640.live.start import open_assignment
        from lis640.student import checking

        public = open_assignment(assignment).public if assignment else None
        check = partial(checking.check_file, path, public, only, sandbox)
        if watch:
            checking.watch(check, path, as_json)
        else:
            checking.show_result(check(), as_json)
