"""What this system can do to confine a process."""

import functools
import os
import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Protection:
    landlock_abi: int = 0
    """0 without Landlock."""
    seccomp: bool = False
    drops_root: bool = False

    @property
    def confined(self) -> bool:
        return self.landlock_abi > 0 and self.seccomp

    @property
    def shortfall(self) -> str:
        """Why this does not count as confined, or nothing if it does."""
        if sys.platform != "linux":
            return "confinement needs Linux"
        if not self.landlock_abi:
            return "the kernel has no Landlock (it needs Linux 5.13 or later, with Landlock on)"
        return "" if self.seccomp else "seccomp is not available (is libseccomp installed?)"


@functools.cache
def protection() -> Protection:
    if sys.platform != "linux":
        return Protection()
    from . import kernel

    return Protection(kernel.landlock_abi(), kernel.has_seccomp(), os.geteuid() == 0)
