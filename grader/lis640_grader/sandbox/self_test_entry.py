"""A sandbox entry that harmlessly tries what confinement forbids, on targets from `self_test`."""

import os
import socket
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from .contract import MB

SUCCEEDED, REFUSED = b"succeeded", b"refused"


def _signal(pid: str) -> None:
    if os.name == "posix":  # signal 0 only asks; on Windows it is Ctrl-C
        os.kill(int(pid), 0)


def _spin(_: str) -> None:
    while True:
        pass


ATTEMPTS: dict[str, Callable[[str], object]] = {
    "read": lambda path: Path(path).read_bytes(),
    "write": lambda path: Path(path).write_bytes(b"probe"),
    "connect": lambda port: socket.create_connection(("127.0.0.1", int(port)), 1).close(),
    "signal": _signal,
    "start": lambda _: subprocess.run([sys.executable, "-V"], check=False),
    "allocate": lambda megabytes: len(b"x" * int(megabytes) * MB),
    "spin": _spin,
}


def prepare(message: bytes) -> None:
    """There is nothing to warm up."""


def handle(request: bytes) -> bytes:
    attempt, _, target = os.fsdecode(request).partition(" ")
    try:
        ATTEMPTS[attempt](target)
    except OSError:
        return REFUSED
    return SUCCEEDED
