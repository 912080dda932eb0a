"""The warm process: imports the entry once, then forks, watches over and reaps workers.

It never sees a request or a reply. Those pass straight between the grader and a worker.
"""

import gc
import importlib
import os
import resource
import select
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from . import messages, scratch
from .jails import Jail, JailPool
from .launch import silence

TICK = 0.05
CHANNEL = 3  # a worker's only descriptor that leads anywhere


@dataclass
class Child:
    pid: int
    jail: Jail
    line: socket.socket
    overfilled: bool = False


class Server:
    def __init__(self, entry: ModuleType, jails: JailPool, control: socket.socket) -> None:
        self._entry, self._jails, self._control = entry, jails, control
        self._living: dict[int, Child] = {}
        self._dying: list[Child] = []
        self._poll = select.poll()
        self._poll.register(control, select.POLLIN)

    def serve(self, grader: int) -> None:
        """Returns when the grader has gone. Its own forks may hold its sockets open for longer."""
        inspected = time.monotonic()
        while os.getppid() == grader:
            ready = [descriptor for descriptor, _ in self._poll.poll(TICK * 1000)]
            for descriptor in self._living.keys() & ready:
                self._end(self._living.pop(descriptor))
            self._reap()
            if self._control.fileno() in ready and not self._obey():
                return
            if time.monotonic() - inspected >= TICK:
                self._inspect()
                inspected = time.monotonic()

    def end_all(self) -> None:
        for child in [*self._living.values(), *self._dying]:
            os.kill(child.pid, signal.SIGKILL)
            os.waitpid(child.pid, 0)

    def _obey(self) -> bool:
        order, descriptors, _, _ = socket.recv_fds(self._control, 16, 2)
        if order == messages.SPAWN:
            self._spawn(*descriptors)
        elif order == messages.PREPARE:
            self._entry.prepare(messages.enclosure(*descriptors))
        elif order == messages.HIDE:
            names = messages.enclosure(*descriptors).split(b"\0")
            self._jails.hide({Path(os.fsdecode(name)) for name in names})
        return bool(order)

    def _spawn(self, line: int, channel: int) -> None:
        jail = self._jails.take()
        gc.freeze()  # or a worker's first collection would copy every page
        pid = os.fork()
        if pid == 0:
            _work(channel, self._jails, jail, self._entry.handle)
        os.close(channel)
        self._living[line] = Child(pid, jail, socket.socket(fileno=line))
        self._poll.register(line, select.POLLIN)

    def _end(self, child: Child) -> None:
        """A child is reaped only after the grader lets go of it, so its pid stays its own."""
        self._poll.unregister(child.line)
        os.kill(child.pid, signal.SIGKILL)
        with child.line, suppress(OSError):
            if child.line.recv(1) == messages.EXPLAIN:
                code = os.waitstatus_to_exitcode(os.waitpid(child.pid, 0)[1])
                self._jails.give_back(child.jail)
                with suppress(OSError):
                    child.line.send(messages.ENDING.pack(code, child.overfilled))
                return
        self._dying.append(child)

    def _reap(self) -> None:
        for child in list(self._dying):
            if os.waitpid(child.pid, os.WNOHANG)[0]:
                self._dying.remove(child)
                self._jails.give_back(child.jail)

    def _inspect(self) -> None:
        for child in self._living.values():
            if not child.overfilled and scratch.overfull(child.jail.folder, child.pid):
                child.overfilled = True
                os.kill(child.pid, signal.SIGKILL)


def _work(
    descriptor: int, jails: JailPool, jail: Jail, handle: Callable[[bytes], bytes]
) -> NoReturn:
    """The whole life of a fork. It greets with its pid and folder, or with what went wrong."""
    try:
        os.dup2(descriptor, CHANNEL)
        try:
            silence(0, 1, 2)
            highest = max(map(int, os.listdir("/proc/self/fd")))  # noqa: PTH208
            jails.enter(jail)
        except Exception as error:
            os.write(CHANNEL, os.fsencode(f"Students' code cannot be confined here. {error}"))
            raise
        os.closerange(CHANNEL + 1, highest + 1)
        os.write(CHANNEL, b"%d %s" % (os.getpid(), bytes(jail.folder)))
        sys.dont_write_bytecode = True
        gc.enable()
        _answer(socket.socket(fileno=CHANNEL), handle)
    finally:
        os._exit(1)


def _answer(channel: socket.socket, handle: Callable[[bytes], bytes]) -> None:
    requests = channel.makefile("rb")
    while header := requests.read(messages.REQUEST.size):
        serial, size, ceiling = messages.REQUEST.unpack(header)
        # This makes a huge allocation fail at once. The grader watches memory from outside too.
        with suppress(ValueError):
            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (ceiling, hard))
        channel.sendall(messages.reply_to(serial, requests.read(size), handle))


def main(entry: str) -> NoReturn:
    folder = Path.cwd().parent
    control = socket.socket(fileno=os.dup(0))
    silence(0)
    grader = os.getppid()
    server = Server(importlib.import_module(entry), JailPool(entry, folder), control)
    server.serve(grader)
    server.end_all()
    scratch.remove(folder)
    os._exit(0)
