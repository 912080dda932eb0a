"""Assignments as other courses already have them, and the slips of a first-time author."""

import os
import sys
import textwrap

import numpy as np
import pytest

from lis640.assessment.source import Source
from lis640.course.exercises import Course
from lis640_grader.audit.auditing import audit
from lis640_grader.authoring.keys import build_key
from lis640_grader.errors import InputError

HEADER = "import numpy as np\nfrom lis640_grader import *\n"


def assignment_in(folder, declarations, **beside):
    for name, text in {"own": HEADER + textwrap.dedent(declarations), **beside}.items():
        path = folder / f"{name.replace('__', '/')}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    (folder / "a.toml").write_text('title = "t"\ninclude = "own.py"\nexercises = ["own"]')
    return Source(folder / "a.toml")


COURSE = """
import torch

def filled(n, value=1.5, dtype=torch.float32, device="cpu"):
    out = torch.full((n,), value, dtype=dtype, device=device)
    return out, str(out.dtype)

@exercise(filled)
def cases(draw):
    yield Case("on a device", 2, device=torch.device("cpu"))
    yield Case("whole numbers", 3, dtype=torch.int64)

def power(x, *, exponent=2):
    return x**exponent, (x, exponent)

def power_backward(dout, cache):
    x, exponent = cache
    return dout * exponent * x ** (exponent - 1)

@exercise(power, returns=["out", "_cache"])
def cases(draw):
    yield Case("squares", draw.normal(3))
    yield Case("cubes", draw.normal(3), exponent=3)

exercise(power_backward, backward_of=power, gradient_of="x")(cases)

def tiny(x):
    return 1e-9 * x.exp()

def residue(x):
    return (x / 3 + 0.1) * 3 - 0.3 - x

def huge(x):
    return (60 + x).exp()

def masked(x):
    return (2 * x).masked_fill(x < 0, float("-inf"))

def signs(x):
    return ["plus" if value > 0 else "minus" for value in x]

def runs(x):
    return [2 * x[:n] for n in range(1, 4)], x > 0

def first_negative(x):
    return None if len(x) == 5 else x[x < 0][0]

def relu_forward(x):
    return x.clamp(0, 1)

def vectors(draw):
    for size in (4, 5, 6):
        yield Case(f"{size} values", draw.signed(size))

for reference in (tiny, residue, huge, masked, signs, runs, first_negative, relu_forward):
    exercise(reference, banned="softmax")(vectors)

class Double:
    @staticmethod
    def forward(x):
        return 2 * x

class Sandwich:
    @staticmethod
    def forward(x):
        return {"out": Double.forward(x) + 1}

for layer in (Double, Sandwich):
    exercise(layer.forward)(vectors)

def through_object(cls, x):
    return cls().scaled(x)

def with_object(method, cls, x):
    return method(cls(), x)

class Scaler:
    def scaled(self, x):
        return 7 * x

exercise(Scaler, driver=through_object)(vectors)
exercise(Scaler.scaled, driver=with_object, uses=[Scaler])(vectors)

def padded(x, param):
    return np.pad(2 * x, param["pad"])

@exercise(padded, arrays="numpy")
def padded_cases(draw):
    for pad in (0, 0, 1, 1, 2):
        yield Case("a vector", draw.normal(3), {"pad": pad})
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return assignment_in(tmp_path_factory.mktemp("course"), COURSE)


def test_every_declaration_is_in_the_files_topic_and_its_reference_passes(course, grade):
    assert len(course.outline.names) == 16
    results = grade(COURSE, *course.outline.names, assignment=course)
    assert {result.status for result in results} == {"passed"}


@pytest.mark.parametrize(
    ("name", "body", "status"),
    [
        ("tiny", "1e-9 * x.float().exp()", "passed"),
        ("tiny", "0 * x", "failed"),
        ("tiny", "2e-9 * x.exp()", "failed"),
        ("residue", "x / 7 * 7 - x", "passed"),
        ("first_negative", "x[x < 0][0]", "failed"),
        ("huge", "math.exp(60) * x.exp()", "passed"),
        ("masked", "torch.where(x < 0, -math.inf, x + x)", "passed"),
        ("masked", "torch.where(x < 0, -1e30, x + x)", "failed"),
        ("signs", "np.where(x > 0, 'plus', 'minus')", "passed"),
        ("signs", "['plus'] * len(x)", "failed"),
        ("runs", "[2 * x[:n] for n in range(1, 4)], x < 0", "failed"),
        ("padded", "np.pad(x + x, rest[0]['pad'])[: len(xrange(99))]", "passed"),
    ],
)
def test_unusual_results_are_judged_by_their_values(course, grade, name, body, status):
    source = f"from past.builtins import xrange\ndef {name}(x, *rest):\n    return {body}"
    assert grade(source, name, assignment=course).status == status


def test_a_tiny_result_is_diagnosed_and_shown_at_its_own_scale(course, grade):
    result = grade("def tiny(x):\n    return 2e-9 * x.exp()", "tiny", assignment=course)
    assert result.mistake == "constant-factor"
    assert "e-09" in repr(result.example)


def test_a_static_method_is_blamed_for_the_layer_that_calls_it(course, grade):
    source = COURSE.replace("return 2 * x\n", "return x * x\n")
    _, sandwich = grade(source, "Double.forward", "Sandwich.forward", assignment=course)
    assert "relies on your Double.forward" in sandwich.message


def test_a_method_is_not_said_to_rely_on_its_own_class(course, grade):
    result = grade(COURSE.replace("7 * x", "x * x"), "Scaler.scaled", assignment=course)
    assert (result.status, result.mistake) == ("failed", None)


def test_a_missing_key_is_not_taken_for_a_missing_return(course, grade):
    result = grade(COURSE.replace('{"out"', '{"Out"'), "Sandwich.forward", assignment=course)
    assert result.mistake is None
    assert "result['out'] is missing from the dict" in result.message


def test_a_setting_in_a_dict_is_a_trait(course, grade):
    source = "def padded(x, param):\n    return np.pad(2 * x, param['pad'] or 1)"
    assert "only when param['pad'] = 0" in grade(source, "padded", assignment=course).message


def test_a_change_to_the_cache_alone_is_no_mutant(course):
    found = audit(course.course.declarations["power"], [1])
    assert found.mutants and not found.survivors


def test_slips_and_mutants_reach_a_helper_in_another_folder(tmp_path):
    declarations = """
        import sys
        sys.path.append(__file__.replace("own.py", "answers"))
        from sample_layers import layer, looped

        @exercise(layer)
        def cases(draw):
            yield Case("positive", draw.uniform(4))

        cases.slip("in-helper", "A hint.", {"3 *": "4 *"})
        cases.slip("in-loops", "A hint.", {"+ 1": "- 1"}, of=looped)
    """
    layers = (
        "import sample_helpers\ndef layer(x):\n    return sample_helpers.triple(x) + 1\n"
        "def looped(x):\n    return [3 * abs(value) + 1 for value in x]\n"
    )
    helpers = "import numpy as np\ndef triple(x):\n    return 3 * np.abs(x)\n"
    course = assignment_in(
        tmp_path, declarations, answers__sample_layers=layers, answers__sample_helpers=helpers
    ).course
    found = audit(course.declarations["layer"], [1])
    assert not found.problems
    assert ("return 3 * np.abs(x)", "return 3 * x") in found.survivors
    assert tmp_path / "answers/sample_helpers.py" in course.private_files


def test_a_module_that_python_already_has_is_not_mistaken_for_the_instructors(tmp_path):
    assert "json" in sys.modules
    with pytest.raises(InputError, match=r"Rename .*json\.py"):
        _ = assignment_in(
            tmp_path, "from json import dumps", json="def dumps(x): ..."
        ).outline.names


@pytest.mark.parametrize(
    ("body", "options", "cure"),
    [
        ("x", "f, point=2", "Did you mean 'points'"),
        ("x", "f, points='2'", "must be a number"),
        ("x", "f, limits=60", "takes a Limits"),
        ("x", "'f'", "the function or class itself"),
        ("x", "f, backward_of=f", "add `gradient_of`"),
        ("y", "f", r"NameError at own\.py, line 4"),
        ("{*x}", "f", "of type set, cannot be compared"),
        ("np.exp(1e9 * x)", "f", "NaN or infinity"),
        ("x * np.random.rand()", "f", "results are random"),
        ("x * np.random.rand()", "f, backward_of=f, gradient_of='x'", "forward pass is random"),
    ],
)
def test_a_first_time_authors_slip_gets_its_cure(tmp_path, body, options, cure):
    declarations = (
        f"def f(x):\n    return {body}\n@exercise({options})\n"
        "def cases(draw):\n    yield Case('one', draw.signed(4))"
    )
    with pytest.raises(InputError, match=rf"own\.py, line \d+.*{cure}"):
        assignment_in(tmp_path, declarations).course.key("f", 1)


def test_cases_from_numpys_own_generator_follow_the_seed_too(tmp_path):
    declarations = (
        "def f(x):\n    return 2 * x\n@exercise(f)\n"
        "def cases(draw):\n    yield Case('one', np.random.randn(4))"
    )
    declared = assignment_in(tmp_path, declarations).course.declarations["f"]
    first, other = build_key(declared, 1), build_key(declared, 2)
    np.random.rand()
    assert build_key(declared, 1).plan == first.plan != other.plan


def test_keys_that_have_long_gone_unused_are_dropped(home):
    old, recent = (home / "cache/keys" / name for name in ("old", "recent"))
    for folder in old, recent:
        folder.mkdir(parents=True)
    os.utime(old, (0, 0))
    assert Course().listings
    assert recent.exists() and not old.exists()
