import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lis640.intake.whose import read_one_student
from lis640_grader.reading import Code
from lis640_grader.reading.loader import load


@pytest.mark.parametrize(
    ("source", "is_stub"),
    [
        ('def f(x):\n    """Doc."""', True),
        ("def f(x):\n    ...", True),
        ("def f(x):\n    raise NotImplementedError('todo')\n    return x", True),
        ("def f(x):\n    out = None\n    pass\n    return out", True),
        ("def f(x):\n    a, b = None, ...\n    cache = (x,)\n    return a, cache", True),
        ("class f(nn.Module):\n    def __init__(s):\n        super().__init__()", True),
        ("class f(nn.Module):\n    pass", True),
        ("def g(x):\n    pass\nf = g", True),
        ("def f(x):\n    return x", False),
        ("def f(x):\n    return 0", False),
        ("def f(x):\n    x += 1", False),
        ("def f(x):\n    y = x + 1\n    raise NotImplementedError", False),
        ("class f(Base):\n    pass", False),
        ("class f(Base):\n    def __init__(s):\n        super().__init__()", False),
        ("class f:\n    def a(s): pass\n    def b(s): return 1", False),
        ("class f:\n    def a(s): pass\nf.a = lambda s: 1", False),
    ],
)
def test_stubs(code_of, source, is_stub):
    assert code_of(source).find("f").is_stub is is_stub


@pytest.mark.parametrize(
    "source",
    [
        "",
        "f = 0.5",
        "f = evaluate(model)",
        "f = history['f']",
        "f = stats.mean",
        "from torch.nn import f",
        "from math import *",
        "def g():\n    def f(): return 1",
        "'''\ndef f(): return 1\n'''",
    ],
)
def test_what_is_not_a_definition(code_of, source):
    assert code_of([source]).find("f") is None


def test_place_source_and_reach(code_of):
    cells = ["def h(): return 1\ndef g(): return h()", "def relu(): return 2"]
    code = code_of([*cells, "%ls\n@wrap\ndef f(x):\n    return g() + x.relu()\nf(1)"])
    found = code.find("f")
    assert (found.place, found.line, found.reaches) == ("hw.ipynb, cell 3", 3, {"g", "h"})
    assert found.source == "@wrap\ndef f(x):\n    return g() + x.relu()"
    assert code.line(found.place, 1) == "%ls"
    assert code.line(found.place, 0) is code.line("torch/nn.py", 1) is None
    assert code.cells()[1] == ("hw.ipynb, cell 2", cells[1])
    assert code.notes == ()


def test_methods_by_dotted_name(code_of):
    code = code_of(
        "class A:\n    @staticmethod\n    def go(): return 1\n    def back(): pass\n"
        "class B(A): pass"
    )
    assert [code.find(name).is_stub for name in ("A.go", "A.back", "B.go")] == [False, True, False]
    assert code.find("A.absent") is None
    assert [go() for go in load(code.program(["A.go", "B.go"]))] == [1, 1]


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("    y = x +\n    return y", 3),
        ("    y = (x\n    return y", 3),
        ("    y = x\nreturn y", 4),
        ("    y = x\nz = 1\n    return y", 5),
        ("    y = x\nz = 1\nreturn y", 5),
        ("    y = x\n      return y", 4),
        ("    y = x\n    break", 4),
        ("    return " + "(" * 500 + ")" * 500, 3),
    ],
)
def test_a_syntax_error_belongs_to_its_function(code_of, body, line):
    code = code_of(["def f(x): pass", f"K = 1\ndef f(x):\n{body}\ndef g(): return K"])
    assert f"hw.ipynb, cell 2, line {line} has a syntax error" in code.find("f").syntax_error
    assert not code.find("f").is_stub
    assert load(code.program(["g"]))[0]() == 1


def test_notes_name_broken_cells_and_rival_files(code_of):
    code = code_of({"a.ipynb": ["def f(): return 1", "\nprint 'x'"], "a.py": "def f(): return 2"})
    code.find("f")
    broken, rival = code.notes
    assert "a.ipynb, cell 2, line 2" in broken and "print 'x'" in broken
    assert "differently, in a.py. The one in a.ipynb, cell 1 was graded" in rival


def test_prose_gives_one_note_per_cell_and_hides_no_broken_function(code_of):
    prose = "I think that it works.\nx = the input here\nIt didn't at first.\n" * 10
    code = code_of([prose, prose + "def f(:\n    pass\ndef g(:\n    pass"])
    assert [note.partition(" has")[0] for note in code.notes] == [
        f"hw.ipynb, cell {cell}, line {line}" for cell, line in [(1, 1), (2, 1), (2, 31), (2, 33)]
    ]


def test_an_exercise_imported_from_a_file_that_was_not_handed_in(code_of):
    code = code_of(["from my_layers import f"])
    assert code.find("f") is None
    assert "my_layers" in code.notes[0]


@pytest.mark.parametrize(
    "noise",
    [
        "x = " + "+".join(["1"] * 20_000),
        "if a: pass\n" + "elif a: K = 2\n" * 900,
        "def g(:\n" * 600,
        "K = 0\n" + "K = K\n" * 600,
        "K = 0\n" + "K += 1\n" * 600,
        "x = " + "a." * 20_000 + "a",
        "'" * 50_001 + "\\",
    ],
    ids=range(7),
)
def test_extreme_code_does_not_upset_the_reader(code_of, noise):
    code = code_of([noise, "def f(debug=False):\n    return (x, K) if debug else 1"])
    assert not code.find("f").is_stub
    assert load(code.program(["f"]))[0]() == 1


PIECES = ["def f(", "):", "\n", "\n    ", "f", " = ", "'", '"""', "(", "]", "\\", "%", "!", "@"]
PIECES += ["if f:", "try:", "except:", "class f:", "return", "from . import ", "*", "%%time", "\0"]


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=15).map("".join))
def test_no_cell_spoils_another(code_of, noise):
    code = code_of([noise, "def g(): return 1"])
    if code.find("f"):
        code.program(["f"])
    assert load(code.program(["g"]))[0]() == 1


def test_the_solutions_load_from_their_text(repo):
    tree = ast.parse((repo / "solutions/lis640_solutions/conv.py").read_text())
    names = [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
    code = Code(read_one_student(repo / "solutions", names))
    found = load(code.program(["conv2d_forward"]))[0]
    assert found.__code__.co_filename == "lis640_solutions/conv.py"
