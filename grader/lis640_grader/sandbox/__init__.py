"""Runs untrusted code in confined processes. Knows nothing of exercises.

A sandbox serves an *entry module* with two functions: `prepare(message: bytes) -> None` runs in
the warm process, before forks, and `handle(request: bytes) -> bytes` runs in a confined fork.
"""

from .contract import Lane, Limits, SandboxError, Stopped, Worker
from .sandbox import Sandbox
from .support import Protection, protection

__all__ = [
    "Lane",
    "Limits",
    "Protection",
    "Sandbox",
    "SandboxError",
    "Stopped",
    "Worker",
    "protection",
]
