"""What an author says of credit: edges, weights, prices and mistakes. And the wrong regions."""

import pytest

from lis640.assessment.source import Source
from lis640_grader.authoring.keys import build_key
from lis640_grader.errors import AuthoringError

DECLARATIONS = '''
import torch
from lis640_grader import Case, exercise

def moments(x, shift=1):
    """Return (squares, total)."""
    return (x + shift) ** 2, x.sum(dim=0)

def cube(x):
    """Return x cubed."""
    return x**3

def cube_backward(grad_out, x):
    """Return dx."""
    return 3 * x**2 * grad_out

def wave(x):
    """Return the sine of each pixel."""
    return x.sin()

@exercise(moments, returns="squares total", OPTIONS)
def moments_cases(draw):
    for rows, shift in [(2, 0), (3, 0), (2, 1), (3, 2), (4, 3)]:
        yield Case(f"{rows} rows, shift {shift}", draw.signed(rows, 3), shift)

@exercise(cube)
def cube_cases(draw):
    for size in range(2, 6):
        yield Case("mixed", draw.signed(size, 2))

exercise(cube_backward, backward_of=cube, gradient_of="x")(cube_cases)

@exercise(wave)
def wave_cases(draw):
    for shape in [(2, 2, 3, 4), (3, 3, 4, 4), (2, 3, 5, 3)]:
        yield Case("images", draw.signed(*shape))
'''
MISTAKES = """
moments_cases.slip("negated", "Negated.", {"return (": "return -("})
moments_cases.slip("odd", "Odd.", {"(x + shift) ** 2": "(x.cos() * shift).exp() + x.tan()"})
moments_cases.slip("undefined", "Undefined.", {"** 2": "** 2 / (shift < 2)"})
moments_cases.slip("no-zero", "Zero.", {"x + shift": "x + (shift or 1)"})
cube_cases.slip("absolute", "Absolute.", {"x**3": "x.abs()**3"})
cube_cases.slip("sine", "Sine.", {"x**3": "x.sin()"})
"""
WRONG = {
    "negated": "-(x + k) ** 2",
    "odd": "(x.cos() * k).exp() + x.tan()",
    "undefined": "(x + k) ** 2 / (k < 2)",
    "no-zero": "(x + (k or 1)) ** 2",
}


@pytest.fixture(scope="module")
def declared(tmp_path_factory):
    def assignment(options="", mistakes=""):
        folder = tmp_path_factory.mktemp("own")
        (folder / "own.py").write_text(DECLARATIONS.replace("OPTIONS", options) + mistakes)
        (folder / "a.toml").write_text('title = "t"\ninclude = "own.py"\nexercises = ["own"]')
        return Source(folder / "a.toml")

    return assignment


@pytest.fixture(scope="module")
def plain(declared):
    return declared()


@pytest.fixture(scope="module")
def named(declared):
    return declared(mistakes=MISTAKES)


def score(grade, assignment, squares, total="x.sum(0)"):
    source = f"def moments(x, k=1): return {squares}, {total}"
    return grade(source, "moments", assignment=assignment).score


@pytest.mark.parametrize("edges", ['"shift = 0"', '["2 rows, shift 0", "3 rows, shift 0"]'])
def test_a_value_that_is_wrong_only_on_edges_earns_three_quarters(grade, declared, edges):
    assignment = declared(f"edges={edges}")
    assert score(grade, assignment, "(x + k) ** 2 if k else x.cos()") == 0.83
    assert score(grade, assignment, "(x + k) ** 2", "x.sum(0) * (k / k)") == 0.75  # it raises
    assert score(grade, assignment, "x.cos() if k else x**2") == 0.33


def test_the_first_value_counts_double_unless_weights_say_otherwise(grade, plain, declared):
    assert score(grade, plain, WRONG["odd"]) == 0.33
    assert score(grade, declared('weights={"squares": 4}'), WRONG["odd"]) == 0.2
    assert score(grade, declared('weights={"squares": 1, "total": 3}'), WRONG["odd"]) == 0.75


def test_a_price_is_exact(grade, declared):
    prices = {"negated": 0.1, "odd": 0.9, "undefined": 0.4, "no-zero": 0, "constant-factor": 0.7}
    options = f'weights={{"squares": 1}}, edges=["shift = 0"], prices={prices}'
    assignment = declared(options, MISTAKES)
    scores = [score(grade, assignment, wrong) for wrong in [*WRONG.values(), "3 * (x + k) ** 2"]]
    assert scores == [0.55, 0.95, 0.7, 0.5, 0.85]


def test_naming_a_mistake_never_lowers_a_mark(grade, plain, named, declared):
    marks = [[score(grade, a, wrong) for a in (plain, named)] for wrong in WRONG.values()]
    assert all(before <= after for before, after in marks)
    assert marks[1] == [0.33, 0.66]
    priced = declared('weights={"squares": 1}, prices={"sign-flipped": 0.9}', MISTAKES)
    assert score(grade, priced, WRONG["negated"]) == 0.95


@pytest.mark.parametrize(
    ("forward", "backward", "mark"),
    [
        ("x.abs() ** 3", "3 * x * x.abs() * g", 0.75),
        ("x * x * abs(x)", "g * 3 * x**2 * x.sign()", 0.75),
        ("x.sin()", "x.cos() * g", 0),
    ],
)
def test_follow_through_does_not_depend_on_names(grade, plain, named, forward, backward, mark):
    source = f"def cube(x): return {forward}\ndef cube_backward(g, x): return {backward}"
    assert [grade(source, "cube_backward", assignment=a).score for a in (plain, named)] == [
        mark
    ] * 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ('edges=["shift = 9"]', "the edge 'shift = 9' is no trait or label"),
        ('edges=["shift = 0", "shift > 0"]', "every case is an edge"),
        ("edges=3", "`edges` takes"),
        ("edges=[lambda case: True]", "`edges` takes"),
        ('weights={"square": 2}', "squares"),
        ('weights={"squares": 0}', "`weights` takes numbers above 0"),
        ("weights=[2, 1]", "`weights` takes numbers above 0"),
        ('prices={"sign-fliped": 0.5}', "sign-flipped"),
        ('prices={"sign-flipped": 1}', "`prices` takes shares from 0 to below 1"),
        ('weights={"total": 2}, measure=spread', "takes no `weights`"),
        ('edges="shift = 0", measure=spread, rubric=spread', "takes no `prices` or `edges`"),
    ],
)
def test_a_wrong_option_is_explained(tmp_path, options, words):
    spread = "def spread(returned, *args):\n    return {'spread': returned[0].std()}\n"
    (tmp_path / "own.py").write_text(spread + DECLARATIONS.replace("OPTIONS", options))
    (tmp_path / "a.toml").write_text('title = "t"\ninclude = "own.py"\nexercises = ["own"]')
    with pytest.raises(AuthoringError, match="exercise moments") as caught:
        build_key(Source(tmp_path / "a.toml").course.declarations["moments"], 1)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("right", "words"),
    [
        (":1", "right in the first image, and wrong in every other"),
        (":, -1:", "right in the last channel, and wrong in every other"),
        (":, :, :-1", "wrong only in the last row"),
        ("..., 1:", "wrong only in the first column"),
        ("..., 1:-1, 1:-1", "wrong only on the border"),
        ("..., 1::2, 1::2", None),
    ],
)
def test_the_wrong_part_of_an_output_is_named_where_no_edit_mends_it(grade, plain, right, words):
    source = f"""
        def wave(x):
            out = torch.full(x.shape, 9.0)
            out.__setitem__(np.s_[{right}], x.sin()[{right}])
            return out.clone()
    """
    message = grade(source, "wave", assignment=plain).message
    assert f"it is {words}." in message if words else "Where your" not in message
