"""A copy of a notebook's process, in which edited code can run without changing the real one."""

import os
import signal
import sys
import warnings
from collections.abc import Callable
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, NoReturn

import torch

from lis640_grader.sandbox import Limits, Stopped
from lis640_grader.sandbox.contract import crashed, too_slow
from lis640_grader.worker.timer import cpu_limit, limit_memory

PATIENCE = 10  # times the CPU limit: how long a copy that hangs is waited for
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_CHANGES_THE_WORLD = (
    *("os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.truncate", "os.link", "os.symlink"),
    *("os.chmod", "os.system", "os.exec", "os.posix_spawn", "os.kill", "subprocess.", "socket."),
)


class KernelCopy:
    """Answers requests in a fork, which is made when the first comes."""

    def __init__(self, answer: Callable[..., Any]) -> None:
        self._answer = answer
        self._child: tuple[int, Connection] | None = None

    def ask(self, limits: Limits, *request: Any) -> Any:
        """Raises Stopped if no answer comes, as on Windows, which cannot fork."""
        if not hasattr(os, "fork"):
            raise crashed("cannot be run in a copy of this process")
        _, line = self._child = self._child or self._forked(limits)
        try:
            line.send((limits, request))
            if line.poll(PATIENCE * limits.cpu_seconds):
                return line.recv()
            stopped: Stopped = too_slow(limits)
        except (EOFError, OSError):
            stopped = crashed("ended the process that ran it")
        self.close()
        raise stopped

    def close(self) -> None:
        if self._child:
            (pid, line), self._child = self._child, None
            line.close()
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)

    def _forked(self, limits: Limits) -> tuple[int, Connection]:
        ours, theirs = Pipe()
        with warnings.catch_warnings(
            action="ignore"
        ):  # of a kernel's threads, which it never needs
            pid = os.fork()
        if pid == 0:
            ours.close()
            self._serve(theirs, limits)
        theirs.close()
        return pid, ours

    def _serve(self, line: Connection, limits: Limits) -> NoReturn:
        try:
            _keep_from_the_world(line)
            limit_memory(limits)
            while True:
                limits, request = line.recv()
                with cpu_limit(limits):
                    answer = self._answer(*request)
                line.send(answer)
        finally:
            os._exit(0)


def _keep_from_the_world(line: Connection) -> None:
    """An edit may reach a line that saves a file or logs. This guards against accidents only."""

    def refuse(event: str, args: tuple[Any, ...]) -> None:
        if event.startswith(_CHANGES_THE_WORLD) or (event == "open" and args[2] & _WRITES):
            raise PermissionError(event)

    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in {*map(int, os.listdir("/dev/fd"))} - {line.fileno(), nowhere}:  # noqa: PTH208
        os.dup2(nowhere, descriptor)
    vars(torch)["save"] = lambda *args, **options: None  # it opens its file from C++
    sys.dont_write_bytecode = True
    sys.addaudithook(refuse)
