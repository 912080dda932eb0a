import json
import shutil

import pytest

from lis640.assessment.source import Source
from lis640_grader.errors import InputError


@pytest.fixture
def course(repo, tmp_path):
    return shutil.copytree(repo / "examples/numpy_course", tmp_path / "course")


def graded(lis640, course, submission):
    done = lis640("grade", submission, "--assignment", "homework.toml", "--json", cwd=course)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["submissions"][0]


def test_the_numpy_course_is_graded_and_follows_edits_to_its_solutions(lis640, course):
    result = graded(lis640, course, "sample_submission.py")
    assert result["max_score"] == 11
    assert {e["name"]: e["mistake"] for e in result["exercises"] if e["status"] != "passed"} == {
        "mean_squared_error": "gradient-not-averaged",
        "sgd_momentum": "velocity-not-stored",
    }
    answers = course / "model_answers.py"
    answers.write_text(answers.read_text().replace("np.log1p(np.exp(x))", "np.log1p(np.exp(-x))"))
    assert graded(lis640, course, "sample_submission.py")["exercises"][0]["status"] == "failed"


def test_students_cannot_read_the_instructors_files(lis640, course):
    files = ["model_answers.py", "course.py", "homework.seed"]
    (course / "spy.py").write_text(
        "def softplus(x):\n"
        f"    for path in {[str(course / name) for name in files]}:\n"
        "        try: print(open(path).read())\n"
        "        except OSError as error: print(type(error).__name__)\n"
        "    import model_answers\n"
        "    return model_answers.softplus(x)\n"
    )
    spy = graded(lis640, course, "spy.py")["exercises"][0]
    assert spy["score"] == 0
    assert set(spy["printed"].split()) == {"PermissionError"}


def assignment_with(folder, declarations, toml='exercises = ["own"]'):
    header = "import numpy as np\nfrom lis640_grader import Case, Steps, exercise\n"
    (folder / "own.py").write_text(header + declarations)
    (folder / "a.toml").write_text(f'title = "t"\ninclude = "own.py"\n{toml}')
    return Source(folder / "a.toml")


DOUBLE = "def double(x):\n    return 2 * x\n"
CASES = "def cases(draw):\n    yield Case('one', draw.normal(3))\n"


@pytest.mark.parametrize(
    ("declarations", "cure"),
    [
        ("@exercise(double)\ndef cases(draw):\n    return", "must `yield Case"),
        ("@exercise(double)\ndef cases(draw):\n    yield Case('two', 1, 2)", r"must give \(x\)"),
        ("@exercise(double)\ndef cases(draw):\n    yield Case('none', None)", "reference fails"),
        ("@exercise(double, gradient_of='y')\n" + CASES, "no parameter|no scalar"),
        ("@exercise(double)\n" + CASES + "cases.slip('m', 'h', {'3': '4'})", "Copy it exactly"),
        ("@exercise(double)\n" + CASES + "cases.slip('m', 'h', {'2 * x': 'x + x'})", "Add a case"),
        ("K = 1\ndef d(f, x):\n    return f(K)\n@exercise(double, driver=d)\n" + CASES, "use K"),
        (
            "def back(g, x):\n    return 3 * g\n"
            "@exercise(back, backward_of=double, gradient_of='x')\n" + CASES,
            "not the numerical gradient",
        ),
    ],
)
def test_an_authoring_error_names_the_file_the_exercise_and_the_cure(tmp_path, declarations, cure):
    assignment = assignment_with(tmp_path, DOUBLE + declarations)
    with pytest.raises(InputError, match=rf"own\.py, line \d+, exercise \w+: .*({cure})"):
        assignment.scheme(assignment.outline.names)


def test_an_own_exercise_replaces_the_built_in_one_within_its_topic(tmp_path, grade):
    relu6 = "def relu_forward(x):\n    return np.clip(x, 0, 6)\n"
    cases = (
        "@exercise(relu_forward)\ndef cases(d):\n    yield Case('big', d.signed(8, low=7, high=9))"
    )
    assignment = assignment_with(tmp_path, relu6 + cases, 'exercises = ["activations"]')
    assert "relu_forward" in assignment.outline.names
    assert grade(relu6, "relu_forward", assignment=assignment).status == "passed"
    assert grade(relu6, "relu_forward").status != "passed"


def test_audit_lists_what_weak_cases_miss_and_exits_1(lis640, tmp_path):
    leaky = "def leaky(x):\n    return np.where(x > 0, x, 0.1 * x + 0.2 * x**2)\n"
    cases = "@exercise(leaky)\ndef cases(d):\n    yield Case('positive', 2 + d.uniform(4))"
    assignment_with(tmp_path, leaky + cases)
    done = lis640("audit", tmp_path / "own.py")
    assert done.returncode == 1
    assert "survives: return np.where(x > 0, x, 0.05 * x + 0.2 * x**2)" in done.stdout


def test_audit_reports_mistakes_that_cannot_be_told_apart(lis640, tmp_path):
    twins = "cases.slip('a', 'h', {'2 *': '3 *'})\ncases.slip('b', 'h', {'2 * x': 'x * 3'})"
    assignment_with(tmp_path, DOUBLE + "@exercise(double)\n" + CASES + twins)
    done = lis640("audit", tmp_path / "a.toml")
    assert done.returncode == 1
    assert "The mistake 'a' is diagnosed as" in done.stdout


def test_audit_proves_an_activations_derivative(lis640):
    done = lis640("audit", "tanh_backward")
    assert done.returncode == 0
    assert "Proof of the derivative" in done.stdout


def test_audit_outlasts_a_mutant_that_never_ends(lis640, tmp_path):
    countdown = "def steps(n):\n    while n > 5:\n        n = n // 2\n    return n\n"
    cases = "@exercise(steps)\ndef cases(d):\n    yield from (Case('n', n) for n in ns(d))"
    assignment_with(tmp_path, "ns = lambda d: d.generator.permutation(30)\n" + countdown + cases)
    done = lis640("audit", tmp_path / "own.py", timeout=120)
    assert done.returncode == 0
    assert "mutants killed" in done.stdout
