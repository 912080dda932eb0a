"""Chooses how workers run here, and owns their folder."""

import glob
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Protocol, Self

from . import scratch
from .contract import Lane, SandboxError, Worker
from .libraries import secret_packages
from .support import protection


class Backend(Protocol):
    @property
    def lane(self) -> Lane: ...
    def prepare(self, message: bytes) -> None: ...
    def hide(self, paths: Iterable[Path]) -> None: ...
    def close(self) -> None: ...


class Sandbox:
    """Serves the module named `entry`, which is imported in the background.

    Workers are confined wherever they can be. Elsewhere, `file_permissions` lets root rely on a
    dropped user id, provided that this hides the hidden paths, and `trust` runs them unconfined.
    Workers that see the `gpu` are never confined: its driver needs calls that confinement forbids.
    """

    def __init__(
        self, entry: str, *, trust: bool = False, file_permissions: bool = False, gpu: bool = False
    ) -> None:
        available = protection()
        if gpu and not trust:
            raise SandboxError(
                "Code that uses a GPU cannot be confined: it could read, change or send any of "
                "your files, including the answers. Nothing was run. Remove `gpu = true` from the "
                "assignment to grade on the CPU or, if you trust the code, pass --trust."
            )
        if not gpu and (available.confined or (file_permissions and available.drops_root)):
            from .forked import WarmProcess

            backend: Callable[[str, Path], Backend] = WarmProcess
        elif trust:
            from .plain import PlainProcesses

            backend = partial(PlainProcesses, gpu=gpu)
        else:
            raise SandboxError(f"Students' code cannot be confined here: {available.shortfall}.")
        self._folder = Path(tempfile.mkdtemp(prefix="lis640-"))
        self._backend: Backend = backend(entry, self._folder)
        self.hide(*secret_packages())

    def prepare(self, message: bytes) -> None:
        """Passes a message to the entry's `prepare`. Every later worker can read it."""
        self._backend.prepare(message)

    def hide(self, *paths: str | os.PathLike[str]) -> None:
        """Keeps these from later workers, even if they lie among the installed libraries."""
        self._backend.hide(found for path in paths for found in _with_bytecode(Path(path)))

    def spawn(self) -> Worker:
        return self.lane().spawn()

    def lane(self) -> Lane:
        return self._backend.lane

    def close(self) -> None:
        self._backend.close()
        scratch.remove(self._folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _with_bytecode(path: Path) -> Iterator[Path]:
    path = path.resolve()
    yield path
    if path.suffix == ".py":
        yield from path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*.pyc")
