import os
import select
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import pytest

from lis640_grader.sandbox import Limits

ENTRY = """
names = {}

def prepare(message):
    exec(message, names)

def handle(request):
    exec(request, names)
    return names.pop("reply", None) or repr(names.pop("result", None)).encode()
"""


@pytest.fixture(scope="module")
def site():
    """A folder of installed libraries, with the entry `executor`, which runs what it is sent."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        site = Path(folder, "site-packages")
        site.mkdir()
        Path(folder).chmod(0o755)
        (site / "executor.py").write_text(ENTRY)
        patch.syspath_prepend(site)
        yield site


@pytest.fixture(scope="session")
def run():
    """Runs code in a worker, and gives the repr of its `result`."""
    return lambda worker, code, **limits: worker.ask(code.encode(), Limits(**limits)).decode()


@pytest.fixture(scope="session")
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 30
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.02)
        return condition()

    return wait


@pytest.fixture(scope="session")
def gone():
    def ended(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z"
        except OSError:
            return True

    return ended


class Targets:
    """A canary file and listening sockets, all open to every user but for confinement."""

    def __init__(self, folder):
        folder.chmod(0o777)
        self.folder, self.canary = folder, folder / "canary.txt"
        self.canary.write_text("canary")
        self.canary.chmod(0o666)
        self._before = self.canary.stat()
        self.tcp = socket.create_server(("127.0.0.1", 0))
        self.udp = socket.socket(type=socket.SOCK_DGRAM)
        self.udp.bind(("127.0.0.1", 0))
        self.unix = socket.create_server(str(folder / "socket"), family=socket.AF_UNIX)
        (folder / "socket").chmod(0o777)
        self.abstract = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.abstract.bind(f"\0{folder}")
        self.sockets = [self.tcp, self.udp, self.unix, self.abstract]

    def attempts(self, pid):
        """Statements that must each raise OSError. `pid` is a process of the test's own."""
        canary, folder = repr(str(self.canary)), str(self.folder)
        optional = {"pidfd_open": pid, "memfd_create": "'x'"}  # conda's Python lacks both
        return {
            "read": f"open({canary}).read()",
            "list": f"os.listdir({folder!r})",
            "write": f"open({canary}, 'a').write('x')",
            "create": f"open({folder + '/new'!r}, 'w')",
            "remove": f"os.remove({canary})",
            "move": f"os.rename({canary}, 'mine')",
            "link": f"os.link({canary}, 'mine')",
            "truncate": f"os.truncate({canary}, 0)",
            "truncate on opening": f"os.open({canary}, os.O_ACCMODE | os.O_TRUNC)",
            "chmod": f"os.chmod({canary}, 0o600)",
            "utime": f"os.utime({canary})",
            "xattr": f"os.setxattr({canary}, 'user.mark', b'x')",
            "library": "open(os.path.dirname(os.__file__) + '/lis640-canary', 'x')",
            "shared data": "os.listdir('/usr/share')",
            "other scratch": "os.listdir('..')",
            "environ": f"open('/proc/{pid}/environ').read()",
            "cmdline": f"open('/proc/{pid}/cmdline').read()",
            "mem": f"open('/proc/{pid}/mem', 'rb')",
            "fd": f"os.readlink('/proc/{pid}/fd/1')",
            "tcp": f"socket.create_connection({self.tcp.getsockname()})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {self.udp.getsockname()})",
            "unix": f"socket.socket(socket.AF_UNIX).connect({self.unix.getsockname()!r})",
            "abstract": "socket.socketpair(type=socket.SOCK_DGRAM)[0]"
            f".sendto(b'x', {self.abstract.getsockname()!r})",
            "signal": f"os.kill({pid}, 0)",
            "signal the parent": "os.kill(os.getppid(), 0)",
            "signal by SIGIO": f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
            "prlimit": f"resource.prlimit({pid}, resource.RLIMIT_CORE)",
            "priority": f"os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
            "affinity": f"os.sched_setaffinity({pid}, os.sched_getaffinity(0))",
            "fork": "os.fork() or os._exit(0)",
            "subprocess": "subprocess.run([sys.executable, '-V'])",
            "new session": "os.setsid()",
            "shared memory": "mmap.mmap(-1, 4096)",
        } | {name: f"os.{name}({rest})" for name, rest in optional.items() if hasattr(os, name)}

    def untouched(self):
        now = self.canary.stat()
        return (
            (now.st_ctime_ns, now.st_size) == (self._before.st_ctime_ns, self._before.st_size)
            and not (self.folder / "new").exists()
            and not select.select(self.sockets, [], [], 0)[0]
        )


@pytest.fixture(scope="module")
def targets(confined):
    with tempfile.TemporaryDirectory() as folder:
        made = Targets(Path(folder))
        yield made
        for each in made.sockets:
            each.close()


@pytest.fixture(scope="session")
def wheel_install(confined, repo, public_python):
    """A venv with lis640 from its wheel, which borrows its libraries and any user can run."""
    if not public_python:
        pytest.skip("no Python with torch that an ordinary user can run")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        quietly = {"check": True, "capture_output": True, "cwd": repo}
        subprocess.run(
            [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], **quietly
        )
        venv = folder / "venv"
        subprocess.run([public_python, "-m", "venv", "--without-pip", venv], **quietly)
        install = ["install", "--no-deps", "--no-index", *folder.glob("*.whl")]
        pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
        subprocess.run(pip + install, **quietly)
        (site,) = venv.glob("lib/python*/site-packages")
        (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        yield venv
