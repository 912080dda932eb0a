"""The grader's side of confined workers, which are forks of one warm process. Linux only."""

import os
import select
import signal
import socket
import subprocess
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import messages, scratch
from .contract import MB, Lane, Limits, SandboxError, Stopped, Worker, ended
from .launch import failure, launch
from .meter import TICK, Allowance, Meter


class WarmProcess:
    def __init__(self, entry: str, folder: Path) -> None:
        folder.chmod(0o711)  # workers with a user id of their own must reach their scratch
        home = folder / "warm"
        home.mkdir(mode=0o700)
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.setblocking(True)
        self.lane = ForkingLane(self._control, home / "log")
        with theirs:
            theirs.setblocking(True)
            self._process = launch(
                "warm", entry, home, self.lane.log, theirs.fileno(), subprocess.DEVNULL
            )

    def prepare(self, message: bytes) -> None:
        self._send(messages.PREPARE, message)

    def hide(self, paths: Iterable[Path]) -> None:
        if names := b"\0".join(map(os.fsencode, paths)):
            self._send(messages.HIDE, names)

    def close(self) -> None:
        if self._control.fileno() < 0:
            return
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)  # the warm process and its forks
        self._control.close()
        threading.Thread(target=self._process.wait, daemon=True).start()

    def _send(self, order: bytes, content: bytes) -> None:
        try:
            messages.send_enclosed(self._control, order, content)
        except ConnectionError:
            raise failure(self.lane.log) from None


@dataclass(frozen=True)
class ForkingLane(Lane):
    control: socket.socket
    log: Path

    def spawn(self) -> Worker:
        (line, their_line), (channel, their_channel) = socket.socketpair(), socket.socketpair()
        for end in line, their_line, channel, their_channel:
            end.setblocking(True)  # whatever socket.setdefaulttimeout was given
        greeting = b""
        with suppress(ConnectionError):
            with their_line, their_channel:
                ends = [their_line.fileno(), their_channel.fileno()]
                socket.send_fds(self.control, [messages.SPAWN], ends)
            greeting = channel.recv(8192)
        pid, _, folder = os.fsdecode(greeting).partition(" ")
        if pid.isdigit():
            return Fork(Meter(int(pid), Path(folder)), line, channel, self.log)
        line.close()
        channel.close()
        raise SandboxError(os.fsdecode(greeting)) if greeting else failure(self.log)


class Fork(Worker):
    def __init__(
        self, meter: Meter, line: socket.socket, channel: socket.socket, log: Path
    ) -> None:
        self._meter, self._line, self._channel, self._log = meter, line, channel, log
        self._serial = 0
        self._poll = select.poll()
        channel.setblocking(False)

    @property
    def worn(self) -> bool:
        try:
            return self._line.fileno() < 0 or self._meter.worn()
        except OSError:
            return True

    def close(self) -> None:
        if self._line.fileno() >= 0:
            with self._line, self._channel, suppress(OSError):
                self._meter.close()
                self._line.send(messages.END)

    def _exchange(self, request: bytes, limits: Limits) -> bytes:
        if self._line.fileno() < 0:
            raise ValueError("This worker has ended. Spawn another.")
        self._serial += 1
        try:
            allowance = Allowance(self._meter, limits)
            header = messages.REQUEST.pack(self._serial, len(request), allowance.max_reserved)
            self._write(header + request, allowance)
            reply = messages.read_reply(
                self._serial, lambda size: self._read(size, allowance), limits
            )
        except (EOFError, OSError):
            raise self._explain() from None
        if self._meter.overfull():  # or the warm process would notice during the next ask
            raise scratch.too_full()
        return reply

    def _write(self, message: bytes, allowance: Allowance) -> None:
        rest = memoryview(message)
        while rest:
            try:
                rest = rest[self._channel.send(rest, socket.MSG_NOSIGNAL) :]
            except BlockingIOError:
                self._wait(select.POLLOUT, allowance)

    def _read(self, size: int, allowance: Allowance) -> bytes:
        parts = []
        while size:
            self._wait(select.POLLIN, allowance)
            parts.append(self._channel.recv(min(size, MB)))
            if not parts[-1]:
                raise EOFError
            size -= len(parts[-1])
        return b"".join(parts)

    def _wait(self, event: int, allowance: Allowance) -> None:
        self._poll.register(self._channel, event)
        while not self._poll.poll(TICK * 1000):
            allowance.check()
        allowance.check()

    def _explain(self) -> Stopped | SandboxError:
        """Asks the warm process how the worker ended."""
        try:
            self._line.send(messages.EXPLAIN)
            ending = self._line.recv(messages.ENDING.size)
        except OSError:
            ending = b""
        if not ending:
            return failure(self._log)
        exit_code, overfilled = messages.ENDING.unpack(ending)
        if overfilled:
            return scratch.too_full()
        if exit_code == -signal.SIGKILL:
            detail = "Your code was killed, as happens when the machine runs out of memory."
            return Stopped("memory", detail)
        return ended(exit_code)
