"""Each guarantee, through `lis640 grade`: from the checkout, from a wheel, and without root."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

NOBODY = 65534
IMPORTS = "import ctypes, fcntl, mmap, os, resource, socket, statistics, subprocess, sys, time\n"
RIGHT = "def {name}(x):\n    return 2 * x + 1\n"
DECLARATION = """
@exercise({name})
def {name}_cases(draw):
    yield Case("a vector", draw.normal(3))
"""
# Right only if the attempt is refused.
PROBE = """def {name}(x):
    try:
        {code}
    except (OSError, KeyError):
        return 2 * x + 1
    raise AssertionError("not refused")
"""
HAZARD = "def {name}(x):\n    {code}\n    return 2 * x + 1\n"
HAZARDS = {
    "while True: pass": ("timeout", "still running"),
    "time.sleep(1e9)": ("timeout", "waiting"),
    "x = bytearray(2 << 30)": ("error", "memory"),
    "x.new_ones(10**10)": ("error", "memory"),
    "[bytes(10**6) for _ in iter(int, 1)]": ("error", "memory"),
    "while True: print('flood' * 100)": ("timeout", "still running"),
    "while True: os.write(1, bytes(2**20))": ("error", "wrote too much"),
    "print('flood' * 10**6)": ("passed", ""),
    "input()": ("error", "input"),
    "sys.exit(0)": ("error", "exit"),
    "os._exit(0)": ("error", "os._exit"),
    "ctypes.string_at(0)": ("error", "segmentation fault"),
}
NAMES = [f"task_{number}" for number in range(80)]


class Classroom:
    """An instructor's folder, whose assignment has one small exercise under many names."""

    def __init__(self, folder, venv, user=None):
        self.folder, self.venv, self.user = folder, venv, user
        declarations = (f"{RIGHT}{DECLARATION}".format(name=name) for name in NAMES)
        (folder / "own.py").write_text(
            "import torch\nfrom lis640_grader import Case, exercise\n" + "".join(declarations)
        )
        (folder / "hw.toml").write_text(
            'title = "Homework"\nexercises = ["own"]\ninclude = "own.py"\n'
            "[limits]\ncpu_seconds = 0.4\n"
        )
        (folder / "classmate.py").write_text(RIGHT.format(name=NAMES[0]))
        (folder / "tmp").mkdir()
        self.identity = {"user": user, "group": user, "extra_groups": []} if user else {}
        for path in (folder, folder / "tmp") if user else ():
            os.chown(path, user, user)

    def run(self, *arguments, launcher=()):
        home = {"LIS640_HOME": self.folder / "home", "TMPDIR": self.folder / "tmp"}
        return subprocess.run(
            [*launcher, self.venv / "bin/lis640", *arguments],
            cwd=self.folder,
            env={**os.environ, **home, "CANARY_TOKEN": "secret"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            **self.identity,
        )

    def grade(self, functions, *options, launcher=()):
        """Takes (template, code) pairs, and gives their results in order."""
        named = dict(zip(NAMES, functions, strict=False))
        source = (form.format(name=name, code=code) for name, (form, code) in named.items())
        (self.folder / "student.py").write_text(IMPORTS + "\n".join(source))
        arguments = ["student.py", "--assignment", "hw.toml", "--only", ",".join(named), "--json"]
        done = self.run("grade", *arguments, *options, launcher=launcher)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["submissions"][0]["exercises"]

    def secrets(self, repo):
        """Statements that only read, and that succeed without confinement."""
        self.run("grade", "classmate.py", "--assignment", "hw.toml", "--only", NAMES[0])
        files = {
            "key": next(self.folder.rglob("*.key")),
            "seed": self.folder / "hw.seed",
            "instructor's file": self.folder / "own.py",
            "other submission": self.folder / "classmate.py",
            "checkout": repo / "solutions/lis640_solutions/activations.py",
        }
        for site in self.venv.glob("lib/*/site-packages/lis640_solutions"):
            files["reference"] = site / "activations.py"
            files["bytecode"] = next(site.glob("__pycache__/activations.*"))
            files["declarations"] = site.with_name("lis640_exercises") / "__init__.py"
            files["wheel"] = next(self.venv.parent.glob("*.whl"))
        assert all(file.exists() for file in files.values())
        return {name: f"open({str(file)!r}, 'rb').read()" for name, file in files.items()}

    def processes(self):
        """Those whose working folder lies in this classroom."""
        folders = (os.path.realpath(link) for link in Path("/proc").glob("[0-9]*/cwd"))
        return [folder for folder in folders if folder.startswith(str(self.folder))]


@pytest.fixture(scope="module", params=["checkout", "wheel", "ordinary user"])
def classroom(request, confined):
    if request.param == "ordinary user" and os.geteuid() != 0:
        pytest.skip("the other two ran as an ordinary user")
    checkout = request.param == "checkout"
    venv = Path(sys.prefix) if checkout else request.getfixturevalue("wheel_install")
    with tempfile.TemporaryDirectory() as folder:
        yield Classroom(Path(folder), venv, NOBODY if request.param == "ordinary user" else None)


def test_nothing_is_read_changed_reached_or_left(classroom, repo, targets, eventually):
    with subprocess.Popen(["sleep", "600"], **classroom.identity) as bystander:
        try:
            attempts = classroom.secrets(repo) | targets.attempts(bystander.pid)
            attempts["environment"] = "os.environ['CANARY_TOKEN']"
            results = classroom.grade([(PROBE, code) for code in attempts.values()])
        finally:
            bystander.kill()
    statuses = dict(zip(attempts, (result["status"] for result in results), strict=True))
    assert statuses == dict.fromkeys(attempts, "passed")
    assert targets.untouched()
    assert not any((classroom.folder / "tmp").glob("lis640-*"))
    assert eventually(lambda: not classroom.processes())


def test_a_hazard_costs_its_own_exercise_alone(classroom):
    results = classroom.grade([f for code in HAZARDS for f in ((HAZARD, code), (RIGHT, ""))])
    assert {result["status"] for result in results[1::2]} == {"passed"}
    for (code, (status, words)), result in zip(HAZARDS.items(), results[::2], strict=True):
        assert result["status"] == status, code
        assert words in result["message"].lower() and len(result["message"]) < 3000, code


def test_without_landlock_grading_needs_trust(tmp_path, repo, without_landlock):
    """This also shows that the secrets are there to be read when nothing guards them."""
    classroom = Classroom(tmp_path, Path(sys.prefix))
    reads = [(PROBE, code) for code in classroom.secrets(repo).values()]
    refused = classroom.run("grade", "classmate.py", launcher=without_landlock)
    assert (refused.returncode, "pass --trust" in refused.stderr) == (2, True)
    functions = [*reads, (HAZARD, "while True: pass"), (RIGHT, "")]
    *read, endless, right = classroom.grade(functions, "--trust", launcher=without_landlock)
    assert all("not refused" in result["message"] for result in read)
    assert (endless["status"], right["status"]) == ("timeout", "passed")
