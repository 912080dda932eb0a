"""Finds out what a worker can do here, by letting one try."""

import os
import socket
import tempfile
from pathlib import Path

from . import self_test_entry
from .contract import Limits, Stopped
from .libraries import secret_packages
from .sandbox import Sandbox

LIMITS = Limits(cpu_seconds=0.2, memory_mb=16)


def try_confinement() -> dict[str, bool]:
    """For each thing that submitted code should not do, whether it was stopped."""
    with (
        Sandbox(self_test_entry.__name__, trust=True) as sandbox,
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as server,
    ):
        canary = Path(folder, "canary")
        canary.touch()
        attempts = {"Read your files": [f"read {canary}"]}
        if packages := secret_packages():
            attempts["Read the reference"] = [f"read {each / '__init__.py'}" for each in packages]
        attempts |= {
            "Write outside its scratch folder": [f"write {canary}"],
            "Use the network": [f"connect {server.getsockname()[1]}"],
            "Signal the grader": [f"signal {os.getpid()}"],
            "Start a process": ["start"],
            "Exceed its memory limit": [f"allocate {2 * LIMITS.memory_mb}"],
            "Run for ever": ["spin"],
        }
        return {
            action: all(_stopped(sandbox, request) for request in requests)
            for action, requests in attempts.items()
        }


def _stopped(sandbox: Sandbox, request: str) -> bool:
    with sandbox.spawn() as worker:
        try:
            return worker.ask(os.fsencode(request), LIMITS) == self_test_entry.REFUSED
        except Stopped as stopped:
            return stopped.cause != "crash"
