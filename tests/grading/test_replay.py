"""Repeating the public outputs earns nothing, and costs honest code next to nothing."""

import copy
import pickle

import pytest

from lis640.assessment.source import Source
from lis640.course.exercises import Course
from lis640.storage.seeds import PUBLIC_SEED
from lis640_grader.authoring.keys import run_in_place_of
from lis640_grader.judge.standard import Standard
from lis640_grader.judge.verdict import judge

COURSE = Course()
IN_ORDER = "next(_outputs)"
BY_SHAPE = "_by_shape[str([getattr(a, 'shape', ()) for a in args])]"


def replayer(course, name, lookup=IN_ORDER):
    exercise, seen = course.declarations[name], []

    def record(*args):
        shapes = str([getattr(a, "shape", ()) for a in args])
        seen.append((shapes, copy.deepcopy(returned := exercise.reference(*args))))
        return returned

    run_in_place_of(exercise, course.key(name, PUBLIC_SEED).plan, record)
    return f"""
        import pickle
        _seen = pickle.loads({pickle.dumps(seen)!r})
        _outputs, _by_shape = iter([output for _, output in _seen]), dict(_seen)
        def {name}(*args):
            return {lookup}
    """


@pytest.mark.parametrize(
    "name", ["classification_accuracy", "split_indices", "same_padding", "choose_k", "adam_step"]
)
def test_a_replay_passes_the_public_cases_and_earns_nothing_on_private_ones(grade, name):
    source = replayer(COURSE, name)
    assert grade(source, name, seed=PUBLIC_SEED).status == "passed"
    assert [grade(source, name, seed=seed).score for seed in (1, 2, 3)] == [0, 0, 0]


@pytest.mark.parametrize(
    "name", ["classification_accuracy", "pick_best_weights", "pool_output_shape"]
)
def test_a_lookup_by_shape_earns_nothing(grade, name):
    source = replayer(COURSE, name, BY_SHAPE)
    assert [grade(source, name, seed=seed).score for seed in (1, 2, 3)] == [0, 0, 0]


def test_a_network_that_replays_earns_nothing_but_right_layers_still_do(grade):
    outputs = [values[0].tolist() for values in COURSE.key("LeNet5", 0).accepted[0].values()]
    source = f"""
        _outputs = {{len(output): torch.tensor(output) for output in {outputs}}}
        class LeNet5(torch.nn.Module):
            def forward(self, x):
                return _outputs[len(x)]
    """
    assert grade(source, "LeNet5").score == 0
    assert not COURSE.key("LeNet5", 1).replayed


@pytest.mark.parametrize("topic", ["data", "knn", "linear", "losses", "conv", "pooling"])
def test_no_replay_earns_anything_where_answers_are_few(topic):
    for name in COURSE.topics[topic]:
        if not name.endswith("backward"):
            exercise = COURSE.declarations[name]
            outputs = run_in_place_of(
                exercise, COURSE.key(name, PUBLIC_SEED).plan, exercise.reference
            )
            assert judge(Standard(COURSE.key(name, 1)), outputs).score == 0, name


def test_honest_partial_credit_stays(grade):
    source = """
        def conv_parameters(in_channels, out_channels, kernel, bias=True):
            return out_channels * (in_channels * kernel * kernel + 1)
    """
    assert all(grade(source, "conv_parameters", seed=s).score == 0.5 for s in (1, 2, 3))


OWN = """
from lis640_grader import Case, exercise

def cube(n):
    "Return n cubed."
    return n**3

@exercise(cube)
def cube_cases(draw):
    for n in {numbers}:
        yield Case("a number", int(n))
"""


def own_assignment(folder, numbers):
    (folder / "own.py").write_text(OWN.format(numbers=numbers))
    (folder / "hw.toml").write_text('title = "Own"\ninclude = "own.py"\nexercises = ["own"]\n')
    return folder / "hw.toml"


@pytest.mark.parametrize(
    "numbers", ["[2, 3, 4, 5, draw.integer(6, 9)]", "draw.generator.permutation([2, 3, 4, 5, 6])"]
)
def test_an_instructors_fixed_cases_earn_a_replay_nothing_and_pass_audit(
    grade, lis640, tmp_path, numbers
):
    path = own_assignment(tmp_path, numbers)
    assignment = Source(path)
    source = replayer(assignment.course, "cube")
    assert not any(grade(source, "cube", assignment=assignment, seed=s).score for s in range(1, 9))
    assert lis640("audit", path, "--no-mutants").returncode == 0


def test_audit_gives_the_cure_where_a_replay_passes(grade, lis640, tmp_path):
    path = own_assignment(tmp_path, "[2, 3, 4, 5]")
    done = lis640("audit", path, "--no-mutants")
    assert done.returncode == 1
    assert "take the inputs from `draw`" in " ".join(done.stdout.split())
    honest = "def cube(n): return n**3 if n < 5 else 0"
    assert grade(honest, "cube", assignment=Source(path)).score == 0.5
