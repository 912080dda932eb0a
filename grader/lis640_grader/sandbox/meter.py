"""Measures a worker from outside, and holds each ask to its limits."""

import mmap
import os
import time
from contextlib import suppress
from pathlib import Path

from . import scratch
from .contract import MB, Limits, Stopped, crashed, too_large, too_slow

TICK = 0.02
MAX_THREADS = 256
MAX_CARRIED = 2  # times the memory limit: how much of earlier asks' leaks is forgiven
WORN_BYTES = 256 * MB
PATIENCE = 100  # times the CPU limit: how long even a starved worker is waited for


class Meter:
    def __init__(self, pid: int, folder: Path) -> None:
        self._pid, self._folder = pid, folder
        self._tasks = Path(f"/proc/{pid}/task")
        self._clock = (~pid << 3) | 2  # clock_getcpuclockid: the CPU time of all its threads
        self._statm = os.open(f"/proc/{pid}/statm", os.O_RDONLY)
        self.at_birth = self.memory()

    def close(self) -> None:
        os.close(self._statm)

    def cpu_seconds(self) -> float:
        return time.clock_gettime(self._clock)

    def memory(self) -> tuple[int, int]:
        """Bytes of private memory: in use, and reserved."""
        _, resident, shared, _, _, data, _ = map(int, os.pread(self._statm, 200, 0).split())
        return (resident - shared) * mmap.PAGESIZE, data * mmap.PAGESIZE

    def threads(self) -> int:
        return self._tasks.stat().st_nlink - 2

    def asleep(self) -> bool:
        """Whether no thread runs, or waits for a core or a disk."""
        with suppress(OSError):  # a thread has just ended
            stats = ((task / "stat").read_bytes() for task in self._tasks.iterdir())
            return not any(stat.rpartition(b") ")[2][:1] in b"RD" for stat in stats)
        return False

    def overfull(self) -> bool:
        return scratch.overfull(self._folder, self._pid)

    def worn(self) -> bool:
        return self.threads() > 1 or self.memory()[1] - self.at_birth[1] > WORN_BYTES


class Allowance:
    """What is left of one ask's limits."""

    def __init__(self, meter: Meter, limits: Limits) -> None:
        self._meter, self._limits = meter, limits
        budget = limits.memory_mb * MB
        self._max_in_use, self.max_reserved = (
            min(now, born + MAX_CARRIED * budget) + budget
            for now, born in zip(meter.memory(), meter.at_birth, strict=True)
        )
        self._max_cpu = meter.cpu_seconds() + limits.cpu_seconds
        self._checked = time.monotonic()
        self._waited = self._slept = 0.0

    def check(self) -> None:
        """Raises Stopped at a limit. Cheap enough to call at every turn."""
        if self._meter.cpu_seconds() > self._max_cpu:
            raise too_slow(self._limits)
        elapsed = time.monotonic() - self._checked
        if elapsed >= TICK:
            self._checked += elapsed
            self._check_size()
            self._check_waiting(min(elapsed, 2 * TICK))  # a pause of ours is not the worker's

    def _check_size(self) -> None:
        if self._meter.memory()[0] > self._max_in_use:
            raise too_large(self._limits)
        if self._meter.threads() > MAX_THREADS:
            raise crashed(f"started more than {MAX_THREADS} threads")

    def _check_waiting(self, elapsed: float) -> None:
        limit = self._limits.cpu_seconds
        self._waited += elapsed
        self._slept += elapsed * self._meter.asleep()
        if self._slept > limit:
            detail = f"Your code spent more than {limit:g} s waiting, as time.sleep() does."
            raise Stopped("timeout", detail)
        if self._waited > PATIENCE * max(limit, 1):
            raise too_slow(self._limits)
