"""What callers see of a sandbox, whichever way its workers run."""

import signal
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal, Self

from ..errors import InputError

MB = 1 << 20
Cause = Literal["timeout", "memory", "crash"]


@dataclass(frozen=True)
class Limits:
    """What one ask may use. Memory counts from what the worker holds when it is asked."""

    cpu_seconds: float = 5
    memory_mb: int = 1024


class SandboxError(InputError):
    """The sandbox itself cannot run here. Never a student's fault, and never a grade."""


class Stopped(Exception):
    """The worker gave no reply, and is dead.

    `detail` is in our words alone. `trace` is the worker's own traceback, if any: untrusted.
    """

    def __init__(self, cause: Cause, detail: str, trace: str = "") -> None:
        super().__init__(cause, detail, trace)
        self.cause, self.detail, self.trace = cause, detail, trace

    def __str__(self) -> str:
        return f"{self.detail}\n{self.trace}".strip()


class Worker(ABC):
    """One process with a scratch folder of its own, for one student."""

    def ask(self, request: bytes, limits: Limits) -> bytes:
        """The entry's reply to `request`, which is untrusted. Raises Stopped if there is none."""
        try:
            return self._exchange(request, limits)
        except BaseException:
            self.close()
            raise

    @property
    def worn(self) -> bool:
        """Whether earlier asks left threads or much memory behind: a new worker would be fairer."""
        return False

    @abstractmethod
    def _exchange(self, request: bytes, limits: Limits) -> bytes: ...

    @abstractmethod
    def close(self) -> None:
        """Ends the process and removes its scratch folder."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Lane(ABC):
    """Spawns workers from any thread, or from a multiprocessing child that is handed it."""

    @abstractmethod
    def spawn(self) -> Worker: ...


def too_slow(limits: Limits) -> Stopped:
    return Stopped(
        "timeout",
        f"Your code was still running after {limits.cpu_seconds:g} s. "
        "Look for a loop that never ends, or one that does far more work than it needs.",
    )


def too_large(limits: Limits) -> Stopped:
    return Stopped(
        "memory",
        f"Your code needed more than {limits.memory_mb} MB of memory. "
        "Look for a huge tensor, or a list that keeps growing.",
    )


def crashed(what: str, trace: str = "") -> Stopped:
    return Stopped("crash", f"Your code {what}.", trace)


def ended(exit_code: int) -> Stopped:
    """Explains a process's end. A negative code is the signal that ended it."""
    if 0 <= exit_code < 256:  # Windows reports a crash as a larger code
        return crashed("ended Python, as exit() and os._exit() do, instead of returning a result")
    if exit_code == -signal.SIGSEGV:
        return crashed("crashed Python with a segmentation fault (an invalid use of memory)")
    return crashed("crashed Python before it returned a result")
