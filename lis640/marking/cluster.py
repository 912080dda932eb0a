"""Grades on a Dask cluster. Each of its workers confines code just as a local run does."""

import functools
import sys
import threading
import uuid
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path

from distributed import Client, KilledWorker, Worker, WorkerPlugin, as_completed, get_worker

from lis640.marking.jobs import Job, Outcome, Outcomes, grade_job
from lis640.marking.versions import judging_files, text_of
from lis640.student.sandbox import start_sandbox
from lis640.student.scheme import Scheme
from lis640_grader.errors import InputError
from lis640_grader.sandbox import Lane, Sandbox, SandboxError

CONNECT_SECONDS = 5


class _Grading(WorkerPlugin):
    """Carries the scheme to every worker, also to one that joins later, and owns its sandbox."""

    def __init__(self, scheme: Scheme, hidden: list[Path], trust: bool, gpu: bool) -> None:
        self.scheme, self.hidden, self.trust, self.gpu = scheme, hidden, trust, gpu
        self.version = _version()
        self.sandbox: Sandbox | None = None

    def setup(self, worker: Worker) -> None:
        self.lock = threading.Lock()

    def lane(self) -> Lane:
        with self.lock:
            if self.version != _version():
                raise SandboxError("A worker has another version of lis640. Install the same one.")
            if self.sandbox is None:
                self.sandbox = start_sandbox(self.trust, self.gpu)
                self.sandbox.hide(*self.hidden)
                self.sandbox.prepare(self.scheme.grader.plans())
            return self.sandbox.lane()

    def teardown(self, worker: Worker) -> None:
        with self.lock:
            if self.sandbox:
                self.sandbox.close()
            self.sandbox = None


@functools.cache
def _version() -> str:
    return text_of(judging_files())


def connect(address: str) -> Client:
    """`address` is a scheduler's, or the path of its scheduler file."""
    where = {"scheduler_file" if Path(address).is_file() else "address": address}
    try:
        return Client(**where, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, KeyError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None


def grade_there(
    client: Client, jobs: list[Job], scheme: Scheme, hidden: list[Path], trust: bool, gpu: bool
) -> Outcomes:
    """Dask gives the jobs of a worker that dies to another."""
    name = f"lis640-{uuid.uuid4().hex}"
    if not client.nthreads():
        print("Waiting for the cluster's first worker.", file=sys.stderr)
    try:
        plugin = _Grading(scheme, [p.resolve() for p in hidden], trust, gpu)
        client.register_plugin(plugin, name=name)
    except (ImportError, AttributeError) as error:
        raise InputError(f"The scheduler and workers need this lis640 too: {error}.") from None
    # A worker that is being shut down loses its sandbox first, which fails the job under way.
    futures = {client.submit(_grade, name, job, pure=False, retries=3): job for job in jobs}
    try:
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = "Several workers died while grading it. Run the same command again."
            yield futures.pop(future), outcome
    except (OSError, CancelledError) as error:
        raise InputError(f"The cluster was lost ({error}). Run again to grade the rest.") from None
    finally:
        if client.status == "running" and client.scheduler:
            with suppress(OSError):
                client.cancel(list(futures))
                client.unregister_worker_plugin(name)


def _grade(name: str, job: Job) -> Outcome:
    plugin = get_worker().plugins[name]
    assert isinstance(plugin, _Grading)
    try:
        return grade_job(job, plugin.scheme, plugin.lane())
    except SandboxError:
        plugin.teardown(get_worker())  # so that the next try starts a new one
        raise
