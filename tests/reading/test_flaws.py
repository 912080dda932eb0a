"""Exports, broken methods, and which flaws of a file put a mark in doubt."""

import nbconvert
import nbformat
import pytest

from lis640_grader.reading.loader import load

COLAB = "# Commented out IPython magic to ensure Python compatibility.\n"
F = "def f(x):\n    return g(x)\n"
G = "def g(x):\n    return x + 1\n"
STUB = "def f(x):\n    raise NotImplementedError\n"
CONFLICT = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> main\n"


def test_jupyters_export_keeps_its_magic_cells(code_of):
    cells = [
        "%%writefile helpers.py\ndef g(x):\n    '''a\\n'''\n    return x + 1",
        "%%capture out\n%%time\n!ls\nfrom helpers import g",
        "%time SCALE = 10",
        "%%time\ndef f(x):\n    return h(g(x))",
        "def h(x):\n    !ls\n    %time y = x * SCALE\n    return y",
        "%%bash\ndef f(x): return 0",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    code = code_of(nbconvert.PythonExporter().from_notebook_node(notebook)[0])
    assert load(code.program(["f"]))[0](1) == 20
    found = code.find("f")
    assert code.line(found.place, found.line) == "def f(x):" and not code.notes


def test_colabs_export_keeps_its_magic_cells(code_of):
    code = code_of(
        f'"""hw.ipynb"""\n\n{COLAB}# %%writefile helpers.py\n# def g(x):\n#     return x + 1\n\n'
        f"{COLAB}# # Mine\n# %%time\n# from helpers import g\n# \n# def f(x):\n#\n"
        "#     return h(g(x))\n\n# def f(x):\n#     return 0\n\n"
        f"{COLAB}# %time SCALE = 10\ndef h(x):\n#     %time y = x * SCALE\n"
        "    return int('%d'\n#        % (y))\n\n"
        '"""Text"""\n\n# %time SCALE = 0\n'
        "'''\nget_ipython().run_cell_magic('time', '', 'SCALE = 0')\n'''\ndef broken(:\n"
    )
    assert load(code.program(["f"]))[0](1) == 20
    [note] = code.notes
    assert note.startswith("hw.py, line 33 ") and note.endswith("def broken(:")


@pytest.mark.parametrize(
    "broken",
    [
        "    def b(self)\n        return 2",
        "    def b(self):\n        return max(2, 3",
        "    @staticmethod\n    def b():\n        def inner(): return 1\n        return 2 +",
        '    def b(self):\n        """Open\n        return 2',
        "    def b(self):\n        x = 1\n       return x",
        "    def b(self):\n        x = 1\nreturn x",
        "    def b(self):\n        # nothing yet",
        "     def b(self):\n        return 2",
        "    def b(self):\n        break",
        "    def b(self, x, x):\n        return 2",
    ],
)
@pytest.mark.parametrize("is_last", [False, True])
def test_a_broken_method_fails_alone(code_of, broken, is_last):
    a = "    def __init__(self):\n        super().__init__()\n    def a(self):\n        return K"
    c = "    @classmethod\n    def c(cls):\n        return cls.N"
    methods = "\n\n".join([a, c, broken] if is_last else [a, broken, c])
    code = code_of([f"A = 0\nclass L:\n    N = 3\n{methods}\n\nprint(1)\nK = 1"])
    [made] = load(code.program(["L"]))
    assert (made().a(), made.c()) == (1, 3)
    assert not code.find("L.a").syntax_error and not code.find("L.c").syntax_error
    assert code.find("L.c").source == c
    assert "cell 1, line" in code.find("L.b").syntax_error
    assert not any(flaw.doubt for flaw in code.flaws(["L.b", "L"], ["L.a", "L.b"]))
    with pytest.raises(SyntaxError):
        made().b()


@pytest.mark.parametrize(
    ("files", "doubt"),
    [
        ([("markdown", F)], "cell 1 is a Markdown or raw cell"),
        ([STUB, ("raw", F)], "cell 2 is a Markdown or raw cell"),
        ([("markdown", "# " + F)], "cell 1 is a Markdown"),
        ([("markdown", G), F], "cell 1 is a Markdown"),
        ([("markdown", "import math as g"), F], "cell 1 is a Markdown"),
        ([G, F, G + "    pass\n"], "g is defined in hw.ipynb, cell 1, line 1 and again"),
        (["def g(x:\n    return 1", F], "cell 1, line 1, which has a syntax error"),
        ([G, "def g(x:\n    return 1", F], "cell 2, line 1, which has a syntax error"),
        (["from math import sin as g,", F], "cell 1, line 1, which has a syntax error"),
        (["class g:\n    def __init__(s, x)\n        pass", F], "cell 1, line 2, which has"),
        (["if True\n    def e(): pass\n    def f(x): return x"], "cell 1, line 1, which has"),
        ({"a.py": F, "b.py": F + "    pass"}, "b.py was graded, but a.py has another version"),
        ("from layers_of_mine import f", "layers_of_mine, which is not in the submission"),
        ("def f(x):\n    y = 1\n" + CONFLICT.format("    return 1", "    return 2"), "conflict"),
        ("def f(x):\n    '''Doc'''\n" + CONFLICT.format("    return 1", "    y = 2"), "conflict"),
        (CONFLICT.format(F, "def f(x): return 2"), "conflict"),
    ],
)
def test_flaws_that_may_cost_marks(code_of, files, doubt):
    flaws = code_of(files).flaws(["f"], ["f"])
    assert len(flaws) == 1 and doubt in flaws[0].doubt


@pytest.mark.parametrize(
    "files",
    [
        ["def f(x:\n    return 1"],
        [G, F, "def f(x:\n    return 1"],
        ["def e(x:\n    return 1", "def f(x):\n    return e(x)"],
        [G, F, "print 'loss'"],
        [G, F, "def plot(:\n    g = 2", "print f(3)"],
        [STUB, "print f(3)", "def plot(:\n    f = 2"],
        ["def g(x:\n    return 1", G, F],
        ["import math", "import math,", "def f(x):\n    return math.e"],
        [("markdown", f"Write this:\n```python\n{F}```"), ("markdown", "    " + F), STUB],
        [("markdown", F + "    pass"), G, F],
        [G, F, G, "def h(): return 1", "def h(): return 2"],
        {"hw.py": F + G, "old/plots.py": "print 'x'\ndef g(:"},
        F + G + CONFLICT.format("A = 1", "A = 2"),
    ],
)
def test_flaws_that_cannot(code_of, files):
    assert not code_of(files).flaws(["f"], ["e", "f"])


def test_a_helper_that_is_replaced_before_its_use_is_only_a_note(code_of):
    [flaw] = code_of([G, G + "    pass", F]).flaws(["f"], ["f"])
    assert "Only the last one counts" in flaw.note and not flaw.doubt


def test_a_later_class_that_was_passed_over_is_a_doubt_about_its_sound_methods(code_of):
    first = "class L:\n    def a(s):\n        return 1\n    def b(s):\n        return 1"
    code = code_of([first, first.replace("1", "2") + " +"])
    assert code.find("L.b").place.endswith("cell 1")
    assert not code.flaws(["L.b"], ["L.a", "L.b"])
    assert "cell 2" in code.flaws(["L.a"], ["L.a", "L.b"])[0].doubt
