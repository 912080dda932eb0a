"""The Linux calls that Python's standard library lacks."""

import ctypes
import errno
import importlib.util
import os
import stat
import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

PR_SET_PDEATHSIG, PR_SET_KEEPCAPS, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 8, 22, 38
SECCOMP_MODE_FILTER = 2
CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH = 1 << 1, 1 << 2
CAPABILITY_HEADER = struct.pack("Ii", 0x20080522, 0)  # version 3, this process

# Landlock: its system calls, its rights on files, and the rights that each ABI version knows.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
WRITE_FILE, READ_FILE, READ_DIR = 1 << 1, 1 << 2, 1 << 3
REMOVE_DIR, REMOVE_FILE, MAKE_DIR, MAKE_REG = 1 << 4, 1 << 5, 1 << 7, 1 << 8
REFER, TRUNCATE = 1 << 13, 1 << 14
READ = READ_FILE | READ_DIR
WRITE = WRITE_FILE | TRUNCATE | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_REG | REFER
FILE_RIGHTS = READ_FILE | WRITE_FILE | TRUNCATE
KNOWN_RIGHTS = {1: REFER - 1, 2: TRUNCATE - 1, 3: 2 * TRUNCATE - 1}

_libc = ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: int | bytes | ctypes.Array[ctypes.c_char]) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(_libc, function)(*words)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{function}: {os.strerror(code)}")
    return result


def prctl(option: int, value: int, pointer: int | bytes = 0) -> None:
    _call("prctl", option, value, pointer, 0, 0)


def landlock_abi() -> int:
    try:
        return _call("syscall", CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


def landlock_ruleset(grants: Iterable[tuple[Path, int]]) -> int:
    """A descriptor for a ruleset that denies all but these rights at and beneath these paths."""
    known = KNOWN_RIGHTS[min(landlock_abi(), max(KNOWN_RIGHTS))]
    ruleset = _call("syscall", CREATE_RULESET, struct.pack("Q", known), 8, 0)
    for path, rights in grants:
        with suppress(FileNotFoundError, PermissionError):
            _grant(ruleset, path, rights & known)
    return ruleset


def _grant(ruleset: int, path: Path, rights: int) -> None:
    opened = os.open(path, os.O_PATH)
    try:
        if not stat.S_ISDIR(os.fstat(opened).st_mode):
            rights &= FILE_RIGHTS
        _call("syscall", ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, opened), 0)
    finally:
        os.close(opened)


def enter_landlock(ruleset: int) -> None:
    _call("syscall", RESTRICT_SELF, ruleset, 0)


def has_seccomp() -> bool:
    try:
        ctypes.CDLL("libseccomp.so.2")
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER)
    except OSError as error:
        # Only a kernel that takes filters gets as far as reading the null pointer.
        return error.errno == errno.EFAULT and importlib.util.find_spec("pyseccomp") is not None
    return False


def enter_seccomp(program: bytes) -> None:
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, _filter_header(program))


def _filter_header(program: bytes) -> bytes:
    address = ctypes.cast(ctypes.c_char_p(program), ctypes.c_void_p).value
    return struct.pack("HP", len(program) // 8, address)


def capabilities() -> int:
    """The first 32 of the capabilities that this process may use."""
    sets = ctypes.create_string_buffer(24)
    _call("capget", CAPABILITY_HEADER, sets)
    return int(struct.unpack("6I", sets.raw)[1])


def keep_capabilities(kept: int) -> None:
    _call("capset", CAPABILITY_HEADER, struct.pack("6I", kept, kept, 0, 0, 0, 0))
