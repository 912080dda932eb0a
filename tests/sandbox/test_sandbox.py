"""The sandbox on its own, with an entry that runs whatever it is sent."""

import multiprocessing
import os
import py_compile
import subprocess
import sys
from ast import literal_eval
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lis640_grader.sandbox import Limits, Protection, Sandbox, SandboxError, Stopped

IMPORTS = b"import ctypes, fcntl, mmap, os, resource, socket, subprocess, sys, threading, time"


@pytest.fixture(scope="module")
def sandbox(confined, site):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CANARY_TOKEN", "secret")
        with Sandbox("executor") as sandbox:
            sandbox.prepare(IMPORTS)
            yield sandbox


@pytest.fixture
def worker(sandbox):
    with sandbox.spawn() as worker:
        yield worker


@pytest.fixture
def plain(site, monkeypatch):
    monkeypatch.setattr("lis640_grader.sandbox.sandbox.protection", Protection)
    with pytest.raises(SandboxError, match="cannot be confined"):
        Sandbox("executor")
    with Sandbox("executor", trust=True) as sandbox:
        sandbox.prepare(b"import ctypes, os, sys, time")
        yield sandbox


@pytest.fixture(params=["sandbox", "plain"])
def either(request):
    return request.getfixturevalue(request.param)


def test_importing_loads_nothing_heavy_or_linux_only():
    code = (
        "import sys, subprocess, lis640_grader.sandbox.plain\n"
        "print({'torch', 'numpy', 'resource', 'lis640_grader.sandbox.kernel'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_worker_keeps_its_state_and_the_next_starts_clean(either, run):
    either.prepare(b"prepared = 1")
    with either.spawn() as worker:
        run(
            worker, "prepared += 1; open('note', 'w').write('x'); print('noise'); os.write(2, b'!')"
        )
        assert run(worker, "result = prepared, os.listdir()") == "(2, ['note'])"
    with either.spawn() as worker:
        assert run(worker, "result = prepared, os.listdir(), sys.stdin.read()") == "(1, [], '')"


def test_large_messages_pass_both_ways(either):
    with either.spawn() as worker:
        request = b"reply = b'y' * 30_000_000 #" + b"x" * 3_000_000
        assert worker.ask(request, Limits()) == b"y" * 30_000_000


@pytest.mark.parametrize(
    ("code", "cause", "words"),
    [
        ("while True: pass", "timeout", "still running after 0.2 s"),
        ("time.sleep(1e9)", "timeout", "0.2 s"),
        ("os._exit(0)", "crash", "os._exit"),
        ("sys.exit()", "crash", "exit()"),
        ("ctypes.string_at(0)", "crash", "segmentation fault"),
        ("raise KeyboardInterrupt('private')", "crash", "broke"),
        ("raise MemoryError", "memory", "1024 MB"),
        ("reply = bytes(65 << 20)", "crash", "more than 64 MB"),
    ],
)
def test_a_failure_is_named_and_ends_the_worker(either, run, gone, eventually, code, cause, words):
    with either.spawn() as worker:
        pid = run(worker, "result = os.getpid()")
        with pytest.raises(Stopped) as stopped:
            run(worker, code, cpu_seconds=0.2 if cause == "timeout" else 5)
        assert (stopped.value.cause, words in stopped.value.detail) == (cause, True)
        assert "private" not in stopped.value.detail
        assert eventually(lambda: gone(pid))


UNLIMIT = "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))\n"
SPIN = "threading.Thread(target=lambda: exec('while True: pass')).start(); time.sleep(1e9)"
MEGABYTE = "b'x' * 2**20"


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (SPIN, "still running"),
        ("while True: time.sleep(0.005)", "waiting"),
        ("os.kill(os.getpid(), 19)", "waiting"),
        ("for _ in range(300): os.write(1, bytes(2**20))", "wrote too much"),
        ("os.abort()", "crashed Python"),
        ("os.write(3, b'x' * 100)", "connection"),
        ("os.close(3); time.sleep(1e9)", "was killed"),
    ],
)
def test_limits_hold_from_outside(worker, run, code, words):
    with pytest.raises(Stopped, match=words):
        run(worker, code, cpu_seconds=0.2)


@pytest.mark.parametrize(
    "code", ["bytearray(80 << 20)", UNLIMIT + "x = []\nwhile 1: x += [1] * 99"]
)
def test_memory_is_limited(worker, run, code):
    with pytest.raises(Stopped, match="more than 50 MB"):
        run(worker, code, memory_mb=50)


def test_limits_start_again_at_each_ask(worker, run):
    work = "start = time.process_time()\nwhile time.process_time() < start + 0.1: pass"
    assert [run(worker, work, cpu_seconds=0.25) for _ in range(3)] == ["None"] * 3
    assert not worker.worn
    run(worker, "leak = bytes(280 << 20)", memory_mb=300)
    assert run(worker, "result = len(bytes(280 << 20)) >> 20", memory_mb=300) == "280"
    assert worker.worn


def test_a_thread_left_running_wears_the_worker(worker, run):
    run(worker, "threading.Thread(target=time.sleep, args=[1e9]).start()")
    assert worker.worn


@pytest.mark.parametrize(
    "code",
    [
        f"for n in range(999): open(str(n), 'wb').write({MEGABYTE})",
        "for n in range(5000): open(str(n), 'w')",
        "os.mkdir('locked', 0); [open(str(n), 'w').close() for n in range(1001)]",
        "import tempfile; files = [tempfile.TemporaryFile() for _ in range(3)]\n"
        f"for file in files * 100: file.write({MEGABYTE})",
    ],
)
def test_scratch_is_bounded_and_removed(worker, run, eventually, code):
    folder = Path(literal_eval(run(worker, "result = os.getcwd()")))
    with pytest.raises(Stopped, match="wrote too much"):
        run(worker, code + "\ntime.sleep(1e9)")
    assert eventually(lambda: not folder.exists() or not any(folder.iterdir()))


def test_nothing_outside_can_be_reached(sandbox, run, targets):
    with subprocess.Popen(["sleep", "600"]) as bystander, sandbox.spawn() as worker:
        guard = "try: {}\nexcept OSError: result = 'refused'".format
        attempts = targets.attempts(bystander.pid)
        try:
            results = {name: run(worker, guard(code)) for name, code in attempts.items()}
            traced = run(
                worker, f"result = ctypes.CDLL(None).ptrace(0x4206, {bystander.pid}, 0, 0)"
            )
        finally:
            bystander.kill()
    assert results == dict.fromkeys(attempts, "'refused'")
    assert traced == "-1"
    assert targets.untouched()


def test_a_worker_inherits_no_secret_and_no_other_worker(sandbox, worker, run):
    theirs = run(worker, "open('work', 'w').close(); result = os.path.abspath('work')")
    with sandbox.spawn() as other:
        assert "secret" not in run(other, "result = dict(os.environ), sys.orig_argv")
        descriptors = "result = [n for n in range(1024) if ctypes.CDLL(None).fcntl(n, 1) >= 0]"
        assert run(other, descriptors) == "[0, 1, 2, 3]"
        assert run(other, "result = os.geteuid()") != "0"
        with pytest.raises(Stopped, match="PermissionError"):
            run(other, f"open({theirs})")


def test_ordinary_code_works(worker, run):
    code = """
import asyncio, concurrent.futures, getpass, sqlite3, ssl, statistics, tempfile, numpy.testing
os.makedirs('a/b'); open('a/b/c', 'w').close(); os.rename('a/b/c', 'c'); getpass.getuser()
with tempfile.TemporaryDirectory(), concurrent.futures.ThreadPoolExecutor(4) as pool:
    result = statistics.mean(pool.map(abs, [-1, -3])), asyncio.run(asyncio.sleep(0, 'woke'))
"""
    assert run(worker, code) == "(2, 'woke')"


def test_a_hidden_file_among_the_libraries_is_unreadable(sandbox, site, run):
    for name in "teacher.py", "library.py":
        (site / name).write_text("value = 7")
    bytecode = py_compile.compile(site / "teacher.py")
    (site / "alias.py").symlink_to(site / "teacher.py")
    sandbox.hide(site / "teacher.py")
    for path in site / "teacher.py", site / "alias.py", bytecode:
        with sandbox.spawn() as worker, pytest.raises(Stopped, match="PermissionError"):
            run(worker, f"open({str(path)!r})")
    with sandbox.spawn() as worker:
        assert run(worker, "from library import value as result") == "7"


def test_the_checkout_is_unreadable(sandbox, repo, run):
    for name in "solutions/lis640_solutions/__init__.py", "pyproject.toml":
        with sandbox.spawn() as worker, pytest.raises(Stopped, match="PermissionError"):
            run(worker, f"open({str(repo / name)!r})")


def test_hiding_a_folder_spares_the_libraries_in_it(confined, site, run):
    (site / "spared.py").write_text("result = 7")
    with Sandbox("executor") as sandbox:
        sandbox.hide(site.parent)
        with sandbox.spawn() as worker:
            assert run(worker, "from spared import result") == "7"


def test_threads_share_a_lane(sandbox, run):
    def square(number):
        with sandbox.lane().spawn() as worker:
            return int(run(worker, f"result = {number} ** 2"))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(square, range(40))) == [number**2 for number in range(40)]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_another_process_can_use_a_lane(either, method):
    code = "from lis640_grader.sandbox import *; assert lane.spawn().ask(b'', Limits()) == b'None'"
    child = multiprocessing.get_context(method).Process(
        target=exec, args=(code, {"lane": either.lane()})
    )
    child.start()
    child.join()
    assert child.exitcode == 0


def test_a_broken_entry_is_our_error_and_no_grade(confined, site):
    with Sandbox("executor") as sandbox, pytest.raises(SandboxError, match="ZeroDivisionError"):
        sandbox.prepare(b"1 / 0")
        sandbox.spawn()


GRADER = """
import sys
from lis640_grader.sandbox import Limits, Protection, Sandbox, sandbox as module
sys.path.append(sys.argv[1])
if sys.argv[2] == "plain":
    module.protection = Protection
sandbox = Sandbox("executor", trust=True)
worker = sandbox.spawn()
print(worker.ask(b"import os; result = os.getpid(), os.getppid()", Limits()).decode(), flush=True)
worker.ask(b"import time; time.sleep(1e9)", Limits(600))
"""


@pytest.mark.parametrize("mode", ["confined", "plain"])
def test_a_killed_grader_leaves_nothing_running(confined, site, tmp_path, gone, eventually, mode):
    command = [sys.executable, "-c", GRADER, site, mode]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as grader:
        pids = literal_eval(grader.stdout.readline())
        grader.kill()
    assert eventually(lambda: all(map(gone, pids)))
    assert mode == "plain" or not any(tmp_path.iterdir())


def test_closing_ends_every_process_and_removes_every_folder(confined, site, run, gone, eventually):
    with Sandbox("executor") as sandbox:
        facts = "import os; result = os.getpid(), os.getppid(), os.path.dirname(os.getcwd())"
        worker = sandbox.spawn()
        *pids, folder = literal_eval(run(worker, facts))
    worker.close()
    assert not Path(folder).exists()
    assert eventually(lambda: all(map(gone, pids)))


def test_a_folder_too_deep_for_python_is_removed(tmp_path):
    top = tmp_path / "top"
    top.joinpath(*"d" * 120).mkdir(parents=True)
    code = "import sys, pathlib, lis640_grader.sandbox.scratch as s; sys.setrecursionlimit(100)\n"
    subprocess.run([sys.executable, "-c", code + "s.remove(pathlib.Path(sys.argv[1]))", top])
    assert not top.exists()
