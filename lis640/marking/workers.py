"""Where a class's code runs: on this machine, or on a cluster. Light, so that it can go first."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lis640.storage.files import read_toml
from lis640.student.sandbox import start_sandbox
from lis640_grader.errors import InputError
from lis640_grader.sandbox import Sandbox

if TYPE_CHECKING:
    from distributed import Client

    from lis640.marking.jobs import Job, Outcomes
    from lis640.student.scheme import Scheme


@dataclass(frozen=True)
class _Hardware:
    gpu: bool = False


def asks_for_gpu(assignment: Path | None) -> bool:
    """Reads this one key, because the sandbox starts before the rest is read."""
    return read_toml(assignment, _Hardware).gpu if assignment else False


class Workers(ExitStack):
    """Nothing starts until there is code to run, unless `start` is called to load torch early."""

    def __init__(
        self,
        trust: bool,
        processes: int | None = None,
        cluster: str | None = None,
        hurry: bool = False,
    ) -> None:
        super().__init__()
        self.hurry = hurry  # whether a large class may lack the lines of named mistakes
        self.trust, self.processes, self.address = trust, processes, cluster
        self._started: Sandbox | Client | None = None

    def start(self, gpu: bool) -> "Sandbox | Client":
        if self._started is None and self.address is None:
            self._started = self.enter_context(start_sandbox(self.trust, gpu))
        elif self._started is None:
            try:
                from lis640.marking.cluster import connect
            except ModuleNotFoundError as error:
                raise InputError("--cluster needs Dask: pip install 'lis640[cluster]'") from error
            self._started = self.enter_context(connect(self.address or ""))
        return self._started

    def grade(
        self, jobs: list["Job"], scheme: "Scheme", hidden: list[Path], gpu: bool
    ) -> "Outcomes":
        """In any order, while keeping the `hidden` paths from students' code."""
        if isinstance(place := self.start(gpu), Sandbox):
            from lis640.marking.jobs import grade_here

            place.hide(*hidden)
            place.prepare(scheme.grader.plans())
            return grade_here(jobs, scheme, place.lane(), self.processes)
        from lis640.marking.cluster import grade_there

        return grade_there(place, jobs, scheme, hidden, self.trust, gpu)
