"""Starts a fresh interpreter that knows nothing of this one's arguments, folder or secrets."""

import os
import subprocess
import sys
from pathlib import Path
from typing import IO

from .contract import SandboxError
from .libraries import import_path

NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT")
ONE_THREAD = ("OMP", "MKL", "OPENBLAS", "NUMEXPR")
BOOT = (
    "import gc, sys; gc.disable(); "  # collecting during `import torch` only slows it
    "sys.path[:] = sys.argv.pop().split({separator!r}); "
    "from {module} import main; main(sys.argv.pop())"
)


def launch(
    module: str,
    entry: str,
    home: Path,
    log: Path,
    stdin: int,
    stdout: int | IO[bytes],
    gpu: bool = False,
) -> "subprocess.Popen[bytes]":
    """Runs `main(entry)` of a module of this package, in the folder `home`."""
    boot = BOOT.format(separator=os.pathsep, module=f"{__package__}.{module}")
    with log.open("ab") as errors:
        return subprocess.Popen(
            [sys.executable, "-P", "-s", "-c", boot, entry, os.pathsep.join(import_path(entry))],
            stdin=stdin,
            stdout=stdout,
            stderr=errors,
            cwd=home,
            env=_environment(home, gpu),
            start_new_session=True,
        )


def home_variables(home: Path) -> dict[str, str]:
    return dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(home))


def _environment(home: Path, gpu: bool) -> dict[str, str]:
    cards = os.environ.get("CUDA_VISIBLE_DEVICES") if gpu else ""
    return {
        **{name: os.environ[name] for name in NEEDED_TO_START if name in os.environ},
        **{f"{library}_NUM_THREADS": "1" for library in ONE_THREAD},
        **home_variables(home),
        "VECLIB_MAXIMUM_THREADS": "1",
        **({} if cards is None else {"CUDA_VISIBLE_DEVICES": cards}),
        "PATH": os.environ["PATH"] if os.name == "nt" else os.defpath,  # for Windows' DLLs
        "USER": "student",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # a heap of huge pages is quicker to fork
        "MPLBACKEND": "agg",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
    }


def failure(log: Path) -> SandboxError:
    """The error for an interpreter that ended before it could run any student's code."""
    said = log.read_text(encoding="utf-8", errors="replace")[-3000:] if log.exists() else ""
    return SandboxError(f"The process that runs students' code has stopped.\n{said}".strip())


def silence(*descriptors: int) -> None:
    """Makes these descriptors lead nowhere."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
