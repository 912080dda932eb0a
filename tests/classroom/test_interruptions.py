"""Processes die: the command itself, one of its pool, and a worker of a cluster."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

STUDENTS = 12
OPTIONS = ["--class", "--only", "relu_forward,sgd_step", "--seed", "5", "--json"]


@pytest.fixture(scope="module")
def download(pack, right, tmp_path_factory):
    """Each student's code waits a little, so that a run can be caught halfway."""
    slow = right.replace("    return x *", "    import time; time.sleep(0.01)\n    return x *")
    files = {
        f"s{n:02}.py": slow.replace("lr * grad", f"lr * grad * {n % 3}") for n in range(STUDENTS)
    }
    return pack(tmp_path_factory.mktemp("download"), files)


@pytest.fixture(scope="module")
def expected(lis640, download):
    submissions = json.loads(lis640("grade", download, *OPTIONS).stdout)["submissions"]
    assert [s["score"] == 2 for s in submissions] == [n % 3 == 1 for n in range(STUDENTS)]
    return submissions


@contextmanager
def started(*args):
    command = [Path(sys.executable).with_name("lis640"), "grade", *args, *OPTIONS]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def recorded(out):
    """Roughly how many results there are, seen without opening the locked gradebook."""
    log = out / "gradebook.sqlite-wal"
    data = log.read_bytes() if log.exists() else b""
    return sum(f"s{n:02}sgd_step".encode() in data for n in range(STUDENTS))


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_run_resumes(lis640, download, expected, tmp_path):
    with started(download, "--out", tmp_path, "--jobs", "1") as process:
        wait_until(lambda: recorded(tmp_path) >= 3)
        children = psutil.Process(process.pid).children(recursive=True)
    wait_until(lambda: all(map(is_gone, children)))
    resumed = json.loads(lis640("grade", download, "--out", tmp_path, *OPTIONS).stdout)
    assert 0 < resumed["marked"] <= STUDENTS - 2
    assert resumed["submissions"] == expected


def test_a_process_of_the_pool_that_dies_costs_no_grade(download, expected, tmp_path):
    with started(download, "--out", tmp_path, "--jobs", "2") as process:
        wait_until(lambda: recorded(tmp_path) >= 2)
        parent = psutil.Process(process.pid)
        next(child for child in parent.children() if "--class" in child.cmdline()).kill()
        assert json.loads(process.communicate()[0])["submissions"] == expected


def test_a_cluster_that_loses_a_worker_gives_the_same_grades(
    download, expected, tmp_path, monkeypatch
):
    """Over TLS, set up as in docs/cluster.md."""
    distributed, pem = pytest.importorskip("distributed"), str(tmp_path / "dask.pem")
    make = (
        "openssl req -x509 -newkey rsa:3072 -nodes -subj /CN=lis640 -keyout dask.pem -out dask.pem"
    )
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION", "true")
    for file in ("CA_FILE", "SCHEDULER__CERT", "WORKER__CERT", "CLIENT__CERT"):
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{file}", pem)
    certificates = {f"tls_{side}_cert": pem for side in ("scheduler", "worker", "client")}
    security = distributed.Security(require_encryption=True, tls_ca_file=pem, **certificates)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(
            n_workers=2, local_directory=tmp_path, security=security, **options
        ) as cluster,
        distributed.Client(cluster) as client,
        started(download, "--cluster", cluster.scheduler_address) as process,
    ):
        address, pid = client.run(os.getpid).popitem()
        worker = cluster.scheduler.workers[address]
        wait_until(lambda: worker.processing and cluster.scheduler.n_tasks >= STUDENTS)
        wait_until(lambda: psutil.Process(pid).children())
        assert worker.processing
        os.kill(pid, signal.SIGKILL)
        assert json.loads(process.communicate()[0])["submissions"] == expected
        assert address not in cluster.scheduler.workers
        assert not [name for name in cluster.scheduler.worker_plugins if "lis640" in name]
