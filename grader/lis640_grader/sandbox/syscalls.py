"""The system calls that a worker may make. Every other one fails with "not permitted"."""

import errno
import fcntl
import mmap
import os
import socket
import struct
import tempfile
import termios
from collections.abc import Iterator

# Landlock, or else file permissions, decides which paths these may touch. It has no say in
# chmod, chown, utime, xattr or (before Linux 6.2) truncate, so none of those is here.
FILES = """read readv pread64 preadv preadv2 write writev pwrite64 pwritev lseek close close_range
    dup dup2 dup3 stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 ftruncate fsync fdatasync fadvise64 umask"""
MEMORY = "brk munmap mremap mprotect madvise mincore msync membarrier get_mempolicy"
THREADS = """futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    sched_getparam sched_getscheduler sched_get_priority_min sched_get_priority_max
    exit exit_group restart_syscall rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending
    rt_sigsuspend rt_sigtimedwait sigaltstack"""
WAITING = """pipe pipe2 eventfd2 poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait
    epoll_pwait sendto recvfrom getsockname getsockopt nanosleep clock_nanosleep pause alarm
    setitimer getitimer"""
FACTS = """getpid gettid getppid getuid geteuid getgid getegid getresuid getresgid getgroups
    getrlimit setrlimit getrusage times sysinfo uname getrandom time gettimeofday clock_gettime
    clock_getres"""
# A filter cannot see their arguments. Told that they do not exist, libc uses the older calls.
ABSENT = "clone3 openat2"

CLONE_THREAD = 0x10000
PR_SET_NAME, PR_GET_NAME = 15, 16
OWN_PID = 0x7E57AB1E  # stands in for the worker's pid in the compiled filter
WORD = 0xFFFFFFFF

Condition = tuple[int, int, int]  # an argument's position, a mask, and its value under the mask


def _conditional() -> Iterator[tuple[str, list[Condition]]]:
    yield "clone", [(0, CLONE_THREAD, CLONE_THREAD)]
    yield "kill", [(0, WORD, OWN_PID)]
    yield "tgkill", [(0, WORD, OWN_PID)]
    yield "prlimit64", [(0, WORD, 0)]
    # Shared mappings would escape the limits on memory and on writing.
    yield "mmap", [(3, mmap.MAP_SHARED, 0)]
    # asyncio needs a pair. Unlike a datagram socket, a stream can reach nothing but its twin.
    yield "socketpair", [(0, WORD, socket.AF_UNIX), (1, 0xF, socket.SOCK_STREAM)]
    for name, flags in ("open", 1), ("openat", 2):
        yield name, [(flags, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY)]
        yield name, [(flags, os.O_ACCMODE, os.O_WRONLY)]
        yield name, [(flags, os.O_ACCMODE, os.O_RDWR)]
    for option in PR_SET_NAME, PR_GET_NAME:
        yield "prctl", [(0, WORD, option)]
    for request in termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO:
        yield "ioctl", [(1, WORD, request)]
    for command in "DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL":
        yield "fcntl", [(1, WORD, getattr(fcntl, f"F_{command}"))]


def compile_filter() -> bytes:
    """The filter as a BPF program, still to be passed through `for_process`."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def add(action: int, name: str, conditions: list[Condition]) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # not every CPU has each
            tests = [seccomp.Arg(at, seccomp.MASKED_EQ, mask, to) for at, mask, to in conditions]
            rules.add_rule(action, name, *tests)

    for name in f"{FILES} {MEMORY} {THREADS} {WAITING} {FACTS}".split():
        add(seccomp.ALLOW, name, [])
    for name, conditions in _conditional():
        add(seccomp.ALLOW, name, conditions)
    for name in ABSENT.split():
        add(seccomp.ERRNO(errno.ENOSYS), name, [])
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def for_process(program: bytes, pid: int) -> bytes:
    return program.replace(struct.pack("I", OWN_PID), struct.pack("I", pid))
