"""The edit generator, on code that it was not written for."""

import ast
import contextlib
import fractions
import inspect
import statistics
import textwrap
import warnings

import pytest

from lis640_grader.edits.function import functions_in
from lis640_grader.edits.scope import Scope
from lis640_grader.edits.twins import Twins
from lis640_grader.repair.proposals import RULES
from lis640_grader.wire import Held
from lis640_solutions import architectures, batchnorm, conv, losses

ODD = '''
def odd(x, /, w, *rest, größe=2, **options):
    """Ünïcode, then code on the same line."""; é = "é" ; y = x [ 1 : , ... ] @ (  # a comment )
        w
    ) \\
        - größe
    for (a, b), *c in zip(rest, rest): y += a if b else -c[0] ** -2
    with open(x) as f, lock: print(f"{y!r:>{größe}}", *rest, **options)
    match y:
        case [1, *_]: return
    try: z = [i * j for i in x for j in w if (k := i) > 0 < j]
    except ValueError: del y
    finally: z: int
    def inner(p=lambda q: q + 1): yield from p
    while not z: z = {**options, "k": {1, 2}}; continue
    else: return x.max(), x.sum(*rest).reshape(), np.exp(), max()
'''


def functions_of(source):
    for node in ast.parse(source).body:
        yield from functions_in(node, "file", "place", source)


def edits_of(function, held):
    scope, twins = Scope(function, held, numbers=(2, 3)), Twins(function)
    for node in function.parents:
        for rule in (rule for rule in RULES if isinstance(node, rule.nodes)):
            for number, edit in enumerate(rule.edits(node, function, scope)):
                yield edit
                yield from twins.repeats(node, edit) if number < 2 else ()


@pytest.mark.parametrize(
    "home", [ODD, fractions, statistics, architectures, batchnorm, conv, losses]
)
def test_rules_raise_nothing_and_nearly_all_their_edits_compile(home):
    source = home if isinstance(home, str) else inspect.getsource(home)
    sorts = ["array", "int", "float", "array", "layer", "int", "other"]
    compiled = total = 0
    for function in list(functions_of(source))[:12]:
        names = Scope(function).defined
        held = {name: Held(sorts[n % len(sorts)], n % 5) for n, name in enumerate(names)}
        for edit in list(edits_of(function, held))[::23]:
            edited, total = function.edited(edit.splices), total + 1
            assert edited.source.count("\n") - function.source.count("\n") in (0, 1)
            with contextlib.suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
                compiled += edited.compiled.co_firstlineno == function.first
    assert compiled > 0.85 * total > 20


def test_a_method_is_compiled_as_one_of_its_class_and_on_its_own_lines():
    source = textwrap.dedent("""
        class Net(Base):
            size = 3

            @decorated
            def forward(self):
                return super().forward() + self.__own
    """)
    (function,) = functions_of(source)
    code = function.compiled
    assert (code.co_qualname, code.co_firstlineno) == ("Net.forward", 5)
    assert code.co_freevars == ("__class__",) and "_Net__own" in code.co_names
