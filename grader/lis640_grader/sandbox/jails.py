"""A jail confines one worker at a time: a scratch folder, a ruleset and a user id."""

import itertools
import os
import resource
import signal
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import kernel, libraries, scratch, syscalls
from .contract import MB, SandboxError
from .launch import home_variables
from .support import protection

FIRST_UID, UIDS = 60578, 600  # a range that neither distributions nor systemd hand out
MAX_OPEN_FILES = 128
MAX_ADDRESSES = 64 * 1024 * MB  # beyond the warm process's; this bounds page tables
OOM_SCORE, STATM = Path("/proc/self/oom_score_adj"), Path("/proc/self/statm")


@dataclass(frozen=True)
class Jail:
    folder: Path
    ruleset: int | None
    uid: int
    hidden: frozenset[Path]


class JailPool:
    """Builds jails, and lends clean ones again, because a ruleset takes milliseconds to build."""

    def __init__(self, entry: str, folder: Path) -> None:
        self._entry, self._folder = entry, folder
        self._protection = protection()
        self._filter = syscalls.compile_filter() if self._protection.seccomp else None
        self._pid = os.getpid()
        self._hidden: frozenset[Path] = frozenset()
        self._free: list[Jail] = []
        self._numbers = itertools.count()

    def hide(self, paths: set[Path]) -> None:
        self._hidden |= paths
        while self._free:
            self._remove(self._free.pop())

    def take(self) -> Jail:
        return self._free.pop() if self._free else self._build()

    def give_back(self, jail: Jail) -> None:
        with suppress(OSError):
            if jail.hidden is self._hidden and not any(jail.folder.iterdir()):
                self._free.append(jail)
                return
        self._remove(jail)

    def _build(self) -> Jail:
        folder = Path(tempfile.mkdtemp(prefix="scratch-", dir=self._folder))
        uid = FIRST_UID + next(self._numbers) % UIDS
        if self._protection.drops_root:
            with suppress(OSError):  # `_leave_root` decides whether this matters
                os.chown(folder, uid, uid)
        ruleset = self._ruleset(folder) if self._protection.landlock_abi else None
        return Jail(folder, ruleset, uid, self._hidden)

    def _ruleset(self, folder: Path) -> int:
        grants = [
            (path, kernel.READ if contents else kernel.READ_DIR)
            for path, contents in libraries.readable(self._entry, set(self._hidden))
        ]
        own = [(path, kernel.READ | kernel.WRITE) for path in (folder, Path(os.devnull))]
        return kernel.landlock_ruleset(grants + own)

    def _remove(self, jail: Jail) -> None:
        scratch.remove(jail.folder)
        if jail.ruleset is not None:
            os.close(jail.ruleset)

    def enter(self, jail: Jail) -> None:
        """In a fresh fork: gives up, for good, everything that the jail does not allow."""
        os.chdir(jail.folder)
        os.environ.update(home_variables(jail.folder))
        tempfile.tempdir = None
        _limit_resources()
        if self._protection.drops_root:
            _leave_root(jail)
        else:
            kernel.keep_capabilities(0)
        kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGKILL)  # a change of user would clear it
        if os.getppid() != self._pid:
            raise SandboxError("The warm process has ended.")
        kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
        if jail.ruleset is None:
            _check_permissions(jail, libraries.python_code(self._entry))
        else:
            kernel.enter_landlock(jail.ruleset)
        if self._filter is None:
            _lower(resource.RLIMIT_NPROC, 0)
        else:
            kernel.enter_seccomp(syscalls.for_process(self._filter, os.getpid()))


def _limit_resources() -> None:
    with suppress(OSError):  # if the machine runs out of memory, the worker goes first
        OOM_SCORE.write_bytes(b"1000")
    mapped = int(STATM.read_bytes().split()[0])
    _lower(resource.RLIMIT_AS, mapped * resource.getpagesize() + MAX_ADDRESSES)
    _lower(resource.RLIMIT_FSIZE, scratch.MAX_BYTES)
    _lower(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
    _lower(resource.RLIMIT_CORE, 1)  # unlike 0, this also stops dumps to a crash reporter


def _lower(kind: int, limit: int) -> None:
    with suppress(ValueError):  # it is lower already
        resource.setrlimit(kind, (limit, limit))


def _leave_root(jail: Jail) -> None:
    """Under Landlock one capability stays, to reach a Python that lies in a private folder."""
    kept = 0
    if jail.ruleset is not None:
        held = kernel.capabilities()
        kept = held & kernel.CAP_DAC_READ_SEARCH or held & kernel.CAP_DAC_OVERRIDE
        kernel.prctl(kernel.PR_SET_KEEPCAPS, 1)
    try:
        os.setgroups([])
        os.setresgid(jail.uid, jail.uid, jail.uid)
        os.setresuid(jail.uid, jail.uid, jail.uid)
    except OSError:  # a container with no other users; Landlock holds for root too
        if jail.ruleset is None:
            raise
    kernel.keep_capabilities(kept)


def _check_permissions(jail: Jail, needed: list[Path]) -> None:
    """Without Landlock only file permissions keep secrets, so each worker tries them first."""
    for path in sorted(jail.hidden):
        if os.access(path, os.R_OK) or (os.access(path, os.X_OK) and path.is_dir()):
            raise SandboxError(f"Students' code could read {path}. Run: chmod go-rwx {path}")
    for path in [*needed, Path(os.__file__), jail.folder]:
        if path not in jail.hidden and not os.access(path, os.R_OK):
            raise SandboxError(
                f"Students' code needs {path}, which only root can reach. "
                "Keep Python and the temporary folder where every user can read, such as /opt."
            )
