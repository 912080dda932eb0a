"""`doctor`, consent and the file-permission mode, on a kernel that seems to have no Landlock."""

import os
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest

from lis640.student.sandbox import may_run_unconfined

COMMAND = Path(sys.executable).with_name("lis640")
ASK = "from lis640.student.sandbox import may_run_unconfined as may; print('agreed', may(False))"


def test_doctor_finds_everything_blocked(confined, lis640):
    done = lis640("doctor")
    assert (done.returncode, done.stdout.count("blocked")) == (0, 8)
    assert "Landlock" in done.stdout and "is confined" in done.stdout


def test_doctor_tells_the_truth_without_landlock(without_landlock):
    report = subprocess.check_output([*without_landlock, COMMAND, "doctor"], text=True)
    assert (report.count("POSSIBLE"), report.count("blocked")) == (7, 1)
    assert "no Landlock" in report and "--trust" in report


def test_trust_does_not_switch_confinement_off(confined):
    assert may_run_unconfined(True) is False


@pytest.mark.parametrize(("answer", "outcome"), [("y", "agreed True"), ("", "Nothing was run")])
def test_the_user_is_asked_and_the_default_is_no(without_landlock, answer, outcome):
    command, *arguments = [*without_landlock, sys.executable, "-c", ASK]
    terminal = pexpect.spawn(command, arguments, encoding="utf-8")
    terminal.expect_exact("Run it anyway? [y/N]")
    terminal.sendline(answer)
    assert outcome in terminal.read()


GRADER = """
import sys
from lis640_grader.sandbox import Limits, Sandbox
sys.path.append(sys.argv[1])
with Sandbox("executor", file_permissions=True) as sandbox:
    sandbox.hide(sys.argv[2])
    with sandbox.spawn() as worker:
        for code in sys.argv[3:]:
            guarded = f"import os, socket\\ntry: {code}\\nexcept OSError: result = 0"
            print(worker.ask(guarded.encode(), Limits()).decode())
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can take another user id")
def test_root_can_rely_on_file_permissions(without_landlock, wheel_install, site, targets):
    key = site.parent / "key"
    key.write_text("answers")
    attempts = targets.attempts(os.getpid())
    codes = [attempts[name] for name in ("environ", "tcp", "signal", "fork")]
    codes += [f"open({str(key)!r})", "import statistics; open('mine', 'w'); result = 1"]
    command = [*without_landlock, wheel_install / "bin/python", "-c", GRADER, site, key, *codes]

    def grade():
        return subprocess.run(command, capture_output=True, text=True, cwd=site)

    packages = [*wheel_install.glob("lib/*/site-packages/lis640_[es]*")]
    assert "Students' code could read" in grade().stderr
    try:
        for package in packages:
            package.chmod(0o700)
        assert f"chmod go-rwx {key}" in grade().stderr
        key.chmod(0o600)
        assert grade().stdout.split() == ["0", "0", "0", "0", "0", "1"]
    finally:
        for package in packages:
            package.chmod(0o755)


def test_checking_ones_own_file_asks_nothing(without_landlock, tmp_path):
    (tmp_path / "hw.py").write_text("def relu_forward(x):\n    return x * (x > 0)")
    command = [*without_landlock, COMMAND, "check", tmp_path / "hw.py"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert "Score: 1 / 1" in done.stdout and not done.stderr
