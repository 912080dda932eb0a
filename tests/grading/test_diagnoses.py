"""Diagnoses that need no authoring, on exercises that declare no mistake."""

import pytest

from lis640.assessment.source import Source

DECLARATIONS = '''
import torch
from lis640_grader import Case, exercise

def dense(x, w, stride=1):
    """Return (scores, totals)."""
    return x[::stride] @ w, x.sum(dim=0)

def cube(x):
    """Return x cubed."""
    return x**3

def cube_backward(grad_out, x):
    """Return dx."""
    return 3 * x**2 * grad_out

def energy(x):
    """Return (value, dx)."""
    return (x**2).sum() + x.sum(), 2 * x + 1

def volume(side):
    """Return the cells of a cube."""
    return side**3 + 1

@exercise(dense, returns="scores totals")
def a(draw):
    for n, d, m, stride in [(5, 3, 4, 1), (2, 2, 3, 1), (3, 4, 2, 1), (4, 3, 2, 2), (5, 2, 3, 3)]:
        yield Case(f"N={n}, stride {stride}", draw.normal(n, d), draw.normal(d, m), stride)

@exercise(cube)
def b(draw):
    for size in range(1, 5):
        yield Case("positive", draw.uniform(size, low=1.1, high=2))
        yield Case("mixed", draw.signed(size, 2))

@exercise(cube_backward, backward_of=cube, gradient_of="x")
def c(draw):
    yield from b.cases(draw)

@exercise(energy, gradient_of="x", returns="value dx")
def d(draw):
    yield from b.cases(draw)

@exercise(volume)
def e(draw):
    for side in (100, 200, 300, 400):
        yield Case("large", side)
'''


@pytest.fixture(scope="module")
def plain(grade, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    (folder / "plain.py").write_text(DECLARATIONS)
    (folder / "a.toml").write_text('title = "t"\ninclude = "plain.py"\nexercises = ["plain"]')
    assignment = Source(folder / "a.toml")
    return lambda source, *names: grade(source, *names, assignment=assignment)


@pytest.mark.parametrize(
    ("body", "mistake", "words", "score"),
    [
        ("return -s, t", "sign-flipped", "scores has the right size with the sign flipped", 0.66),
        ("return s, 2 * t", "constant-factor", "totals is off by a constant factor", 0.83),
        ("return s * 1.01, t", "constant-factor", "times 1.01", 0.66),
        ("return s, t / len(x)", "constant-factor", "divided by N = x.shape[0]", 0.83),
        ("return s.T, t", "transposed", "scores is transposed", 0.66),
        ("return t, s", "wrong-order", "you return (totals, scores)", 0.5),
        ("return s, t[None]", "extra-axis", "extra axis of length 1", 0.91),
        ("return s.flatten(), t", "wrong-shape", "right values in the wrong shape", 0.66),
        ("return s[:, 1:], t", None, "scores has the wrong shape", 0.66),
        ("return s / 0, t", None, "NaN or infinity", 0.33),
        ("return s, None", "returns-none", "totals is None", 0.83),
        ("print(s)", "returns-none", "None", 0),
        ("return s", None, "a single value where 2 values are expected", 0.5),
        ("return x @ w, t", None, "fails only when stride > 1", 0.66),
        ("return s.abs() + s.sin(), t", None, "Right in all of them: totals", 0.66),
        ("return torch.zeros(s.shape), torch.zeros(t.shape)", None, "are all zeros", 0),
    ],
)
def test_general_diagnosis(plain, body, mistake, words, score):
    source = f"def dense(x, w, k=1):\n    s, t = x[::k] @ w, x.sum(0)\n    {body}"
    result = plain(source, "dense")
    assert (result.status, result.mistake, result.score) == ("failed", mistake, score)
    assert words in result.message


def test_the_smallest_failing_case_is_shown_beside_the_expected(plain):
    example = plain("def dense(x, w, k=1): return x @ w, x.sum(0)", "dense").example
    assert (example.label, example.call) == ("N=5, stride 3", "dense(x, w, stride=3)")
    (difference,) = example.differences
    assert (difference.yours.text, difference.expected.text) == ("shape (5, 3)", "shape (2, 3)")


def test_an_exception_points_at_the_students_line(plain):
    result = plain("def cube(x):\n    y = x * x\n    return y.cubed()", "cube")
    assert (result.status, result.score) == ("error", 0)
    assert "AttributeError" in result.message
    assert "answers.py, line 7: return y.cubed()" in result.message
    assert "lis640" not in result.message


def test_whole_numbers_are_exact_however_large(plain):
    result = plain("def volume(side): return side**3", "volume")
    assert (result.score, result.mistake) == (0.5, "constant-offset")


HALF_RIGHT_CUBE = "def cube(x): return x.abs() ** 3\n"


def test_a_backward_that_fits_its_own_forward_follows_through(plain):
    source = HALF_RIGHT_CUBE + "def cube_backward(g, x): return 3 * x * x.abs() * g"
    forward, backward = plain(source, "cube", "cube_backward")
    assert (forward.score, backward.score, backward.mistake) == (0.5, 0.75, "follow-through")
    assert "The fault is in cube" in backward.message


def test_follow_through_works_in_float32_and_without_grading_the_forward(plain):
    source = """
        def cube(x): return x.float().abs() ** 3
        def cube_backward(g, x): return (3 * x * x.abs() * g).float()
    """
    assert plain(source, "cube_backward").mistake == "follow-through"


@pytest.mark.parametrize(
    ("forward", "backward", "score"),
    [
        ("x.abs() ** 3", "3 * x**2 * g * torch.where(x > 0, 1, 2)", 0.5),
        ("0 * x", "0 * g", 0),
        ("x", "g", 0),
        ("x.sin()", "x.cos() * g", 0),
    ],
)
def test_no_follow_through_without_a_real_attempt_that_fits(plain, forward, backward, score):
    source = f"def cube(x): return {forward}\ndef cube_backward(g, x): return {backward}"
    result = plain(source, "cube_backward")
    assert result.score == score
    assert result.mistake != "follow-through"


def test_a_right_backward_passes_whatever_the_forward(plain):
    source = HALF_RIGHT_CUBE + "def cube_backward(g, x): return 3 * x * x * g"
    assert plain(source, "cube_backward").status == "passed"


def test_a_loss_gradient_follows_through_too(plain):
    result = plain("def energy(x): return 2 * (x * x + x).sum(), 4 * x + 2", "energy")
    assert (result.mistake, result.score) == ("constant-factor", 0.58)
    assert "follow-through" in result.message


def test_ignoring_the_upstream_gradient_is_named(plain):
    result = plain("def cube_backward(g, x): return 3 * x**2", "cube_backward")
    assert result.mistake == "ignores-upstream-gradient"


def test_feedback_points_at_a_called_exercise_that_is_wrong(plain):
    source = "def cube(x): return x**3 + 1\ndef cube_backward(g, x): return 3 * cube(x) / x * g"
    result = plain(source, "cube_backward")
    assert result.mistake == "relies-on-wrong-exercise"
    assert result.message.startswith("This relies on your cube")


def test_equal_behaviour_has_one_fingerprint(plain):
    bodies = ["x * x", "x.pow(2)", "x**4"]
    first, same, other = (plain(f"def cube(x): return {b}", "cube").behaviour for b in bodies)
    assert first == same != other


def test_a_typo_in_one_branch_is_not_taken_for_that_branchs_mistake(grade):
    source = """
        def conv2d_backward(g, x, w, stride=1, padding=0):
            patches = F.unfold(x, w.shape[2:], 1, padding, stride)
            dpatches = w.flatten(1).T @ g.flatten(2)
            dx = F.fold(dpatches, x.shape[2:], w.shape[2:], 1, padding, stride)
            dw = (g.flatten(2) @ patches.mT).sum(0).view_as(w)
            return dx if padding else dz, dw, g.sum((0, 2, 3))
    """
    result = grade(source, "conv2d_backward")
    assert (result.status, result.mistake) == ("error", None)
    assert "fails only when padding = 0" in result.message
