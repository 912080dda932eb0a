"""Runs the code and commands of the authoring guide."""

import json
import re

import pytest


@pytest.fixture(scope="module")
def folder(repo, tmp_path_factory):
    guide = (repo / "docs/authoring.md").read_text()
    folder = tmp_path_factory.mktemp("guide")
    for language, name in (("python", "my_course.py"), ("toml", "hw.toml")):
        blocks = re.findall(rf"```{language}\n(.*?)```", guide, re.DOTALL)
        (folder / name).write_text("\n\n".join(blocks))
    return folder


def test_its_exercises_pass_their_audit(lis640, folder):
    done = lis640("audit", "my_course.py", cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("ok  ") == 6


def test_its_references_score_full_marks(lis640, folder):
    done = lis640("grade", "my_course.py", "--assignment", "hw.toml", "--json", cwd=folder)
    (graded,) = json.loads(done.stdout)["submissions"]
    assert [e["status"] for e in graded["exercises"]] == ["passed"] * 6 + ["missing"]
