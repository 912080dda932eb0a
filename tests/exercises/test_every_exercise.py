"""What must hold for every exercise. A new declaration is picked up without a change here."""

import json

import numpy as np
import pytest

from lis640.course.exercises import Course
from lis640_grader.audit.auditing import audit
from lis640_grader.judge.standard import Standard
from lis640_grader.judge.verdict import judge
from lis640_grader.wire import leaves, run_of

SEED = 1
DECLARATIONS = Course().declarations


@pytest.fixture(scope="module")
def course():
    return Course()


@pytest.mark.parametrize("name", DECLARATIONS)
def test_the_solution_passes_and_each_mistake_is_diagnosed_as_itself(name):
    found = audit(DECLARATIONS[name], seeds=[2], mutate=False)
    assert found.problems == ()
    assert found.mistakes > 0
    assert found.cases >= 10 or DECLARATIONS[name].topic in ("architectures", "training")


@pytest.mark.parametrize("name", DECLARATIONS)
def test_the_stub_is_missing(name, course, grade):
    result = grade(course.listings[name].stub, name, seed=SEED)
    assert (result.status, result.score) == ("missing", 0)
    assert len(course.listings[name].lesson) > 40


@pytest.mark.parametrize("name", [name for name, e in DECLARATIONS.items() if not e.measure])
def test_zeros_ones_and_inputs_earn_nothing(name, course):
    standard = Standard(course.key(name, SEED))

    def idle_answers(expected, args):
        shape = np.shape(expected)
        alike = [a for a in leaves(args) if not isinstance(a, str | None) and np.shape(a) == shape]
        given = [np.asarray(a, dtype=float) for a in alike] or [np.zeros(shape)]
        return np.zeros(shape), np.ones(shape), given[0], given[-1]

    for kind in range(4):
        cases = zip(standard.targets[0].values, standard.arguments, strict=True)
        run = run_of([[idle_answers(v, args)[kind] for v in values] for values, args in cases])
        assert judge(standard, run).score == 0


def test_the_course_is_large_enough():
    assert len(DECLARATIONS) >= 50
    assert len({(e.name, m.id) for e in DECLARATIONS.values() for m in e.mistakes}) >= 120


def test_the_reference_library_scores_full_marks(lis640, repo):
    done = lis640("grade", repo / "solutions", "--json", "--seed", SEED)
    (graded,) = json.loads(done.stdout)["submissions"]
    assert {e["name"]: e["status"] for e in graded["exercises"]} == dict.fromkeys(
        DECLARATIONS, "passed"
    )
    assert graded["score"] == graded["max_score"]
