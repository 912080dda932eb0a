"""Unconfined workers, for systems that cannot confine: a new interpreter each, on a timer."""

import gc
import importlib
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NoReturn

from . import messages, scratch
from .contract import Lane, Limits, Worker, ended, too_slow
from .launch import failure, launch, silence

GRACE = 2  # times the CPU limit, because only the wall clock is watched here
READY = b"!"


class PlainProcesses:
    def __init__(self, entry: str, folder: Path, gpu: bool) -> None:
        self.lane = PlainLane(entry, folder, gpu)
        self._prepared = 0

    def prepare(self, message: bytes) -> None:
        draft = self.lane.folder / "draft"
        draft.write_bytes(message)
        draft.rename(draft.with_name(f"{self._prepared:09}.message"))
        self._prepared += 1

    def hide(self, paths: Iterable[Path]) -> None:
        """Nothing can be hidden from an unconfined process."""

    def close(self) -> None:
        """Each worker ends when it is closed, or else with the process that spawned it."""


@dataclass(frozen=True)
class PlainLane(Lane):
    entry: str
    folder: Path
    gpu: bool

    def spawn(self) -> Worker:
        return PlainWorker(self.entry, self.folder, self.gpu)


class PlainWorker(Worker):
    def __init__(self, entry: str, folder: Path, gpu: bool) -> None:
        self._home = Path(tempfile.mkdtemp(prefix="scratch-", dir=folder))
        log, pipe = folder / "log", subprocess.PIPE
        self._process = launch("plain", entry, self._home, log, pipe, pipe, gpu)
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._serial = 0
        if self._replies.read(1) != READY:
            self.close()
            raise failure(log)

    def close(self) -> None:
        self._kill()
        self._process.wait()
        for pipe in self._requests, self._replies:
            with suppress(OSError):
                pipe.close()
        scratch.remove(self._home)

    def _exchange(self, request: bytes, limits: Limits) -> bytes:
        self._serial += 1
        late = threading.Event()

        def stop() -> None:
            late.set()
            self._kill()

        timer = threading.Timer(GRACE * limits.cpu_seconds, stop)
        timer.start()
        try:
            self._requests.write(messages.REQUEST.pack(self._serial, len(request), 0) + request)
            self._requests.flush()
            return messages.read_reply(self._serial, self._read, limits)
        except (EOFError, OSError):
            self._kill()
            exit_code = self._process.wait()
            raise (too_slow(limits) if late.is_set() else ended(exit_code)) from None
        finally:
            timer.cancel()

    def _kill(self) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            elif self._process.returncode is None:
                os.killpg(self._process.pid, signal.SIGKILL)  # with whatever it started

    def _read(self, size: int) -> bytes:
        data = self._replies.read(size)
        if len(data) < size:
            raise EOFError
        return data


def _listen(requests: IO[bytes], inbox: "queue.SimpleQueue[tuple[int, bytes]]") -> NoReturn:
    """Ends the worker as soon as the grader has gone, even during an endless loop."""
    while header := requests.read(messages.REQUEST.size):
        serial, size, _ = messages.REQUEST.unpack(header)
        inbox.put((serial, requests.read(size)))
    os._exit(0)


def main(entry: str) -> NoReturn:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence(0, 1)
    module = importlib.import_module(entry)
    for message in sorted(Path.cwd().parent.glob("*.message")):
        module.prepare(message.read_bytes())
    silence(2)
    gc.freeze()
    gc.enable()
    inbox: queue.SimpleQueue[tuple[int, bytes]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    message_out = READY
    while True:
        replies.write(message_out)
        replies.flush()
        message_out = messages.reply_to(*inbox.get(), module.handle)
