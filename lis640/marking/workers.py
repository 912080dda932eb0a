"""Where a class's code runs: on this machine, or on a cluster. Light, so that it can go first."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lis640.marking.submission import start_sandbox
from lis640_grader.errors import InputError

if TYPE_CHECKING:
    from lis640.marking.homework import Graders
    from lis640.marking.jobs import Job, Outcomes
    from lis640.student.scheme import Scheme


@contextmanager
def on_this_machine(processes: int | None, trust: bool, gpu: bool = False) -> Iterator["Graders"]:
    with start_sandbox(trust, gpu) as sandbox:

        def grade(jobs: list["Job"], scheme: "Scheme", hidden: list[Path]) -> "Outcomes":
            from lis640.marking.jobs import grade_here

            sandbox.hide(*hidden)
            sandbox.prepare(scheme.grader.plans())
            return grade_here(jobs, scheme, sandbox.lane(), processes)

        yield grade


@contextmanager
def on_cluster(address: str, trust: bool, gpu: bool) -> Iterator["Graders"]:
    try:
        from lis640.marking.cluster import connect, grade_there
    except ModuleNotFoundError as error:
        raise InputError("--cluster needs Dask: pip install 'lis640[cluster]'") from error
    with connect(address) as client:
        yield lambda jobs, scheme, hidden: grade_there(client, jobs, scheme, hidden, trust, gpu)
