"""In each sample, `f()` must return 1. `STOP` stands for training, which must never run."""

import sys

import pytest

from lis640_grader.reading.loader import load

STOP = "__import__('sys').exit('this ran')"
TRAIN = f"def train():\n    {STOP}\n"
F = "def f():\n    return 1\n"
USES_K = "def f():\n    return K\n"
USES_G = "def f():\n    return g()\n"
G = "def g():\n    return 1\n"
STUB = 'def f():\n    """Doc."""\n    raise NotImplementedError\n'
MAIN = 'if __name__ == "__main__":\n'

NOTEBOOKS = {
    "training": [F, f"{STOP}\nx = {STOP}\nfor i in range(3):\n    y = {STOP}\nwhile True: pass"],
    "line magics": ["%matplotlib inline\n!pip install a \\\n  b\nx = !ls\nK = 1\nK?\n?K", USES_K],
    "magic with a quote": ["!echo it's (\nK = 1", USES_K],
    "automagic": ["pip install torch\ncd drive/My Drive\nK = 1", USES_K],
    "indented magic": ["def f():\n    !ls\n    %time x = 1\n    return x"],
    "operators": ["%ls\ndef f():\n    return int((7\n      % 4\n!= 0)) \\\n % 2"],
    "magic in a string": ['%ls\nS = """\n!a\n%b"""\ndef f():\n    return int(S == "\\n!a\\n%b")'],
    "variable named as a magic": ["%ls\ncat = 1\nls = 2 if cat else 0\nK = ls - cat", USES_K],
    "python cell magics": ["%%capture out\nK = 1", "# timed\n%%time\n" + USES_K],
    "other cell magics": [F, "%%bash\ndef f():\n    return 2"],
    "indented cell": ["  K = 1\n  def f():\n      return K"],
    "colab": [
        "from google.colab import drive\ndrive.mount('/x')\nimport os, absent, math",
        "def f():\n    return math.floor(1.5)",
    ],
    "later stub": [F, STUB],
    "earlier stub": [STUB, F],
    "last real": ["def f():\n    return 2", F],
    "unfinished copy": [F, "def f():\n    n = 2\n    raise NotImplementedError"],
    "broken copy": [F, "def f():\n    return (2"],
    "uncompilable copy": [F, "def f(a, a):\n    return 2"],
    "helper redefined": ["def g():\n    return 2", USES_G, G],
    "helper's later stub": [G, "def g():\n    pass", USES_G],
    "helper's broken copy": [G, "def g(:\n    pass", USES_G],
    "constant's broken copy": ["K = 1", "K = (2", USES_K],
    "constant redefined": ["K = 5", "K = 1", USES_K, "K = 2", "K += 1"],
    "constant later": [USES_K, "K = 1", "K = 2"],
    "each function its own constant": [
        "K = 3\ndef g():\n    return K",
        "K = 2\ndef f():\n    return g() - K",
    ],
    "import later": ["def f():\n    return m.floor(1.5)", "import math as m", "m = 3"],
    "default from later": ["def f(k=K):\n    return k", "K = 1"],
    "result takes the name": [F, "f = f()", "f = float(f)"],
    "alias of a result takes the name": [F, "out = f()\nf = out", "f = out.real"],
    "result takes a helper's name": [G, "g = g()", USES_G],
    "module shadowed after": ["import math as F", "def f():\n    return F.floor(1.5)", "F = 3"],
    "module shadowed before": ["import math as F", "N, F = 2, 3", "f = lambda: F.floor(1.5)"],
    "constant named as a module": ["import math as K", "K = 1", USES_K],
    "constant named as a function": ["def K():\n    return 5", "K = 1", USES_K],
    "builtin shadowed later": ["def f():\n    return sum([1]) * max(0, 1)", "sum = 0", "max = 3"],
    "builtin shadowed before": ["sum = 0", "def f():\n    return sum([1])"],
    "builtin's name defined later": [
        "def f():\n    return abs(3)",
        "def abs(x):\n    return 1",
    ],
    "local named as a result": [f"loss = {STOP}", "def f():\n    loss = 1\n    return loss"],
    "unused branch": [f"log = {STOP}", "def f(debug=False):\n    return log if debug else 1"],
    "unpacking": [f"K, data = 1, {STOP}", USES_K],
    "swap": ["K, J = 2, 1\nK, J = J, K", USES_K],
    "item": ["C = {'k': 5}\nC['k'] = 1", "def f():\n    return C['k']", "C['k'] = 7"],
    "item set later": ["C = {}", "def f():\n    return C['k']", "C['k'] = 1", "C['k'] = 7"],
    "item that fails": ["C = {'k': 1}\nC['d'] = open('/absent')", "f = lambda: C['k']"],
    "item that trains": [TRAIN, "C = {'k': 1}\nC['acc'] = train()", "f = lambda: C['k']"],
    "augmented": ["K = 0\nK += 1", USES_K],
    "table from a loop": ["T = []\nfor i in range(3):\n    T.append(i)", "f = lambda: T[1]"],
    "loop variable of training": ["K = 1", f"for K in [2]:\n    {STOP}", USES_K],
    "class constant": ["class C:\n    k = 1", "def f():\n    return C.k", "C.k = 2"],
    "class constant from a variable": ["class C:\n    k = 1", "f = lambda: C.k", "j = 2\nC.k = j"],
    "patched methods": [
        "class A: pass\nclass B: pass",
        "def go(self):\n    return 3\nA.go = go",
        "def f():\n    return A().go() - B().go()",
        "def go(self):\n    return 2\nsetattr(B, 'go', go)",
    ],
    "patched base": [
        "class A: pass\nclass B(A): pass",
        "A.go = lambda s: 1",
        "f = lambda: B().go()",
    ],
    "class extends its old self": [
        "class A:\n    def go(self): return 1",
        "class A(A):\n    def run(self): return self.go()",
        "f = lambda: A().run()",
    ],
    "add_to_class": [
        "def add(c):\n    return lambda m: setattr(c, m.__name__, m)\nclass A: pass",
        "@add(A)\ndef go(self):\n    return 1",
        "f = lambda: A().go()",
    ],
    "registry": [
        "T = {}\ndef register(m):\n    T[m.__name__] = m\n    return m",
        "f = lambda: T['g']()",
        "@register\n" + G,
    ],
    "decorator": ["def less(g):\n    return lambda: g() - 1", "@less\ndef f():\n    return 2"],
    "wrapped": ["def less(g):\n    return lambda: g() - 1", "def f():\n    return 2\nf = less(f)"],
    "partial": ["from functools import partial\nf = partial(abs, -1)"],
    "alias over a stub": [STUB, G, "f = g"],
    "alias, then the original is fixed": ["def g():\n    pass", "f = g", G],
    "global": ["K = 0\ndef g():\n    global K\n    K += 1", "def f():\n    g()\n    return K"],
    "global set by a call": ["def setup():\n    global K\n    K = 1\nsetup()", USES_K],
    "global set by a call over None": [
        "K = None\ndef setup():\n    global K\n    K = 1\nsetup()",
        USES_K,
    ],
    "recursion": ["def f(n=3):\n    return g(n) if n else 1", "def g(n):\n    return f(n - 1)"],
    "by name": [G, "def f():\n    return globals()['G'.lower()]() * eval('g')()"],
    "if": [f"if 1 > 2:\n    K = 2\nelif 2 > 1:\n    {STOP}\n    K = 1\nelse:\n    K = 3", USES_K],
    "if that sets its test": ["ok = False\nif not ok:\n    ok = True\n    K = 1", USES_K],
    "if False": [F, "if False:\n    def f():\n        return 2"],
    "if not taken": [F, "FAST = False\nif FAST:\n    def f():\n        return 2"],
    "default before an if": ["import math\nK = int('1')\nif K > 2:\n    K = math.pi", USES_K],
    "function as a setting": [G, "h = lambda: 2", "act = g", "f = lambda: act()", "act = h"],
    "stand-in for an import": ["import math as m", "import absent as m", "f = lambda: m.ceil(1)"],
    "with": ["import contextlib\nwith contextlib.nullcontext(1) as c:\n    K = c", USES_K],
    "try, import fails": ["try:\n    import absent\n    K = 2\nexcept:\n    K = 1", USES_K],
    "try, import works": ["try:\n    import math\n    K = 1\nexcept:\n    K = 2", USES_K],
    "try, value fails": ["try:\n    K = {}['k']\nexcept KeyError:\n    K = 1", USES_K],
    "try, after colab": ["try:\n    import google.colab\n    K = 1\nexcept:\n    pass", USES_K],
    "try, a name": ["try:\n    K\nexcept NameError:\n    K = 1", USES_K],
    "try, fallback def": [
        "try:\n    from absent import f\nexcept:\n    def f():\n        return 1"
    ],
    "main": [MAIN + "    K = 1\n    def f():\n        return K"],
    "star": ["from math import *\nfrom absent import *", "f = lambda: floor(abs(1.5))"],
    "star over a builtin": ["from math import *", "f = lambda: int(type(pow(1, 1)) is float)"],
    "failed import over a def": [G, "from absent import g", USES_G],
    "submodules": [
        "import xml.dom\nimport xml.sax\nimport xml.absent",
        "f = lambda: len([(xml.dom, xml.sax)])",
    ],
    "annotations": [
        "from __future__ import division\nK: Absent = 1",
        "def f(x: Absent = 0) -> np.ndarray:\n    return K",
    ],
    "dataclass": [
        "from dataclasses import dataclass\n@dataclass\nclass C:\n    k: int = 1",
        "f = lambda: C().k",
    ],
    "compiled": ["from numba import njit", "@njit(cache=True)\n" + G, "@torch.compile\n" + USES_G],
    "call on a library": [f"import operator as o\no.add({STOP}, 1)", "f = lambda: o.abs(1)"],
    "await": ["x = await fetch()\nK = 1", USES_K],
    "writefile": [f"%%writefile helpers.py\n{G}{STOP}", "from helpers import g\n" + USES_G],
    "writefile, appended": ["%%writefile a.py\nK = 1", "%%writefile -a a.py\n" + USES_K],
    "reference beside own work": ["from lis640_solutions.conv import *", F],
}

SCRIPTS = {
    "last value": "K = 2\n" + USES_K + "K = 1\n",
    "default keeps its value": "K = 1\ndef f(k=K):\n    return k\nK = 2\n",
    "class body keeps its value": "K = 1\nclass C:\n    k = K\nK = 2\nf = lambda: C.k\n",
    "comprehension": "K = 1\nK = [K for _ in 'a']\nf = lambda: K[0]\n",
    "item set later": "C = {'k': 2}\nf = lambda: C['k']\nC['k'] = 1\n",
    "main block": f"K = 1\n{USES_K}{MAIN}    K = 2\n    def f():\n        return 3\n    {STOP}\n",
    "only in the main block": f"{USES_K}{MAIN}    K = 1\n",
    "alias wins": "class A:\n    g = lambda: 1\ndef f():\n    return 2\nf = A.g\n",
    "colab export": '"""Automatically generated by Colab."""\n!pip install x\n' + F,
    "broken neighbour": "import math\ndef g(:\n    pass\ndef f():\n    return math.floor(1.5)\n",
    "open bracket": "def g():\n    return (1\n\nK = 1\n\n" + USES_K,
    "open docstring": 'def g():\n    """Doc\ndef f():\n    """Doc."""\n    return 1\n',
    "stray indent below": F + "x = 1\n  y = 2\n",
    "default before an if": "import math\nK = int('1')\nif K > 2:\n    K = math.pi\n" + USES_K,
    "stray text": "Homework 1: my answers\nimport math\nf = lambda: math.floor(1.5)\n",
    "tabs and form feeds": "\x0c\ndef g(:\n\tpass\ndef f():\n\treturn 1\n",
    "many names": "".join(f"a{i} = 0\n" for i in range(200))
    + "def f():\n    return 1 + "
    + "+".join(f"a{i}" for i in range(200)),
}

HELPER = f"import absent\nK = 1\ndef g():\n    return K\nresult = {STOP}\n"
FOLDERS = {
    "import": {"hw.py": "import h\nf = lambda: h.g()", "h.py": HELPER},
    "import inside": {"hw.py": "def f():\n    from h import g\n    return g()", "h.py": HELPER},
    "getattr": {"hw.py": "import h\nf = lambda: getattr(h, 'G'.lower())()", "h.py": HELPER},
    "star": {"hw.ipynb": ["from u.h import *", USES_G], "u/h.py": HELPER},
    "star passes imports on": {
        "hw.py": "from h import *\nf = lambda: math.floor(ceil(0.5))",
        "h.py": "import math\nfrom math import *",
    },
    "star respects __all__": {
        "hw.py": "K = 1\nfrom h import *\n" + USES_K,
        "h.py": "__all__ = ['J']\nJ = K = 2",
    },
    "run": {"hw.ipynb": ["%run h.py", USES_G], "h.py": HELPER},
    "dotted": {"hw.py": "import u.h, u.i as j\nf = lambda: u.h.g() * j.J", "u/h.py": HELPER}
    | {"u/i.py": "J = 1"},
    "package": {
        "hw.py": "from u import h, g\nf = lambda: g() * h.K",
        "u/__init__.py": "from . import h\nfrom .h import g",
        "u/h.py": HELPER,
    },
    "relative": {"p/a/hw.py": "from ..h import g\n" + USES_G, "p/h.py": HELPER},
    "other prefix": {"hw.py": "from cs.hw1.h import g\n" + USES_G, "h.py": HELPER},
    "other prefix, dotted": {"hw.py": "import cs.h\nf = lambda: cs.h.g()", "h.py": HELPER},
    "other prefix, member": {"hw.py": "from cs import h\nf = lambda: h.g()", "h.py": HELPER},
    "on sys.path": {"hw.py": "from h import g\n" + USES_G, "lib/h.py": HELPER},
    "cycle": {
        "a.py": "from b import *\nK = 1\n" + USES_G,
        "b.py": "from a import *\ng = lambda: K",
    },
    "setting": {"hw.py": "import h\nh.K = 1\nf = lambda: h.g()", "h.py": "K = 2\ng = lambda: K"},
    "installed package wins": {
        "hw.py": "from os.path import basename\nf = lambda: len(basename('a/b'))",
        "path.py": "basename = None",
    },
    "constant's last value": {
        "hw.py": "from h import K\n" + USES_K,
        "h.py": "import math\nK = math.pi\nK = 1",
    },
    "renamed on import": {"hw.py": "from h import g as f", "h.py": HELPER},
    "handout beside the work": {"a.py": F, "z.ipynb": [STUB]},
    "notebook over its export": {"hw.py": "f = lambda: 2", "hw.ipynb": [F]},
    "backup": {"hw.py": F, "hw_old.py": "f = lambda: 2"},
    "resubmitted": {"hw.py": "f = lambda: 2", "hw-1.py": F},
    "own copy of the package": {
        "lis640_solutions/a.py": "from .b import g\n" + USES_G,
        "lis640_solutions/b.py": HELPER,
    },
}
SAMPLES = {
    f"{kind}: {name}": sample
    for kind, samples in {"notebook": NOTEBOOKS, "script": SCRIPTS, "folder": FOLDERS}.items()
    for name, sample in samples.items()
}


@pytest.mark.parametrize("name", SAMPLES)
def test_the_function_means_what_its_author_meant(code_of, name):
    code = code_of(SAMPLES[name])
    definition = code.find("f")
    assert not definition.is_stub and definition.syntax_error is None
    [f] = load(code.program(["f"]))
    assert f() == 1


def test_loading_is_fresh_and_leaves_sys_modules_alone(code_of):
    counter = "N = 0\ndef g():\n    global N\n    N += 1\n    return N"
    program = code_of({"hw.py": "import h\nf = lambda: h.g()", "h.py": counter}).program(["f"])
    before = dict(sys.modules)
    [first], [second] = load(program), load(program)
    assert [first(), first(), second()] == [1, 2, 1]
    assert sys.modules == before


def test_a_program_holds_only_what_is_reached(code_of):
    cells = ["K = 1", "loss = 'a secret'", "def f():\n    loss = K\n    return loss.loss"]
    assert b"a secret" not in code_of(cells).program(["f"])


@pytest.mark.parametrize(
    ("cell", "error", "words"),
    [
        ("\nfrom absent import K", ModuleNotFoundError, "absent"),
        ("\nK = open('/absent').read()", FileNotFoundError, "absent"),
        ("\nK = {}['absent']", LookupError, "absent"),
        ("data = open('/absent')\nK = 1 / 0", ZeroDivisionError, "zero"),
    ],
)
def test_a_failed_statement_shows_its_own_cause_and_line(code_of, cell, error, words):
    [f] = load(code_of([cell, USES_K]).program(["f"]))
    for _ in range(2):
        with pytest.raises(error, match=words) as caught:
            f()
        frame = [entry for entry in caught.traceback if "cell" in str(entry.path)][-1]
        assert (str(frame.path), frame.lineno + 1) == ("hw.ipynb, cell 1", 2)


@pytest.mark.parametrize(
    ("cell", "error", "words"),
    [
        ("def g(:\n    pass", SyntaxError, "cell 1, line 1 has a syntax error"),
        ("from absent import *", NameError, "'g' is not defined.*absent"),
        ("", NameError, "'g' is not defined"),
        (f"g = {STOP}", SystemExit, "this ran"),
    ],
)
def test_a_helper_that_is_not_there(code_of, cell, error, words):
    [f] = load(code_of([cell, USES_G]).program(["f"]))
    with pytest.raises(error, match=words):
        f()


@pytest.mark.parametrize("names", ["f", "*"])
@pytest.mark.parametrize("path", ["conv.py", "hw.py"])
def test_an_import_of_the_reference_is_found_and_run(code_of, monkeypatch, names, path):
    monkeypatch.setitem(sys.modules, "lis640_solutions.conv", None)
    code = code_of({"conv.py": "", path: STUB + f"from lis640_solutions.conv import {names}"})
    assert not code.find("f").is_stub
    with pytest.raises(ModuleNotFoundError, match="lis640_solutions"):
        load(code.program(["f"]))
