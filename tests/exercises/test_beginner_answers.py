"""Answers written from the stubs alone, without sight of the reference, must earn full marks."""

import json
from pathlib import Path

from lis640.course.exercises import Course


def test_a_beginner_passes_every_exercise(lis640):
    done = lis640("grade", Path(__file__).with_name("beginner_answers"), "--json", "--seed", 1)
    (graded,) = json.loads(done.stdout)["submissions"]
    outcomes = {e["name"]: e["status"] for e in graded["exercises"]}
    assert outcomes == dict.fromkeys(Course().listings, "passed")
    assert graded["score"] == graded["max_score"]
