"""Edits of which function is called, and with what arguments."""

import ast
import difflib

from .arrays import with_argument
from .function import Edit, Function, Splice, insertion
from .rule import EditKind, Edits, rule
from .scope import NUMBERS, Scope, called

_PAIRS = "sum:mean max:min amax:amin argmax:argmin maximum:minimum exp:log sin:cos var:std"
_OPPOSITES = {a: b for pair in _PAIRS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])}
_FAMILIES = """
    sum mean amax prod; max amax argmax maximum mean; min amin argmin minimum; sort argsort;
    log exp log2 log10 log1p; sqrt square abs exp sign; floor ceil round; int round float;
    zeros ones empty; zeros_like ones_like empty_like; rand randn; rand_like randn_like; any all;
    relu sigmoid tanh leaky_relu; ReLU Tanh Sigmoid LeakyReLU; MaxPool2d AvgPool2d; train eval;
    AdaptiveAvgPool2d AdaptiveMaxPool2d; max_pool2d avg_pool2d; Dropout Dropout2d; cat stack;
    BatchNorm2d BatchNorm1d; reshape view permute transpose; dot outer multiply; mm mul matmul;
    softmax log_softmax; append extend; values indices; numel dim; size ndim shape; repeat tile;
    radians degrees; deg2rad rad2deg; randperm arange; clamp_min clamp_max; squeeze unsqueeze;
    no_grad enable_grad; cross_entropy nll_loss; CrossEntropyLoss NLLLoss; fliplr flipud;
    step zero_grad backward; clone detach copy; add_ sub_ mul_; add sub mul div; grad data;
    tril triu; lower upper; cumsum cumprod
"""
_ALIKE = [family.split() for family in _FAMILIES.split(";")]
_WORDS = """
    dim axis; keepdim keepdims; min max; stride padding kernel_size dilation; largest sorted;
    descending largest; start_dim end_dim; low high
"""
_ALIKE_WORDS = [family.split() for family in _WORDS.split(";")]
_OPTIONS = {
    "var std": "unbiased=False; ddof=1",
    "topk": "largest=False",
    "sort argsort": "descending=True",
    "pad": "value=-float('inf'); constant_values=-float('inf')",
    "Conv2d Linear": "bias=False",
    "dropout": "training=self.training",
    "flatten": "start_dim=1",
    "clamp clip": "min=0; max=1",
    "choice": "replace=False",
    "zeros_like": "dtype=float",
    "Dropout": "p=0.5",
}
_SIZED = ("Conv2d", "MaxPool2d", "AvgPool2d", "max_pool2d", "avg_pool2d", "conv2d", "unfold")


def _renamed(node: ast.Attribute | ast.Name, name: str, f: Function, cost: float = 0) -> Edit:
    old = node.attr if isinstance(node, ast.Attribute) else node.id
    return Edit((Splice(f.end(node) - len(old), f.end(node), name),), cost)


@rule(EditKind.FUNCTION, 5.5, ast.Attribute)
def opposite_functions(node: ast.Attribute, f: Function, _: Scope) -> Edits:
    if node.attr in _OPPOSITES:
        yield _renamed(node, _OPPOSITES[node.attr], f)


@rule(EditKind.FUNCTION, 7, ast.Attribute, ast.Name)
def similar_functions(node: ast.Attribute | ast.Name, f: Function, scope: Scope) -> Edits:
    name = node.attr if isinstance(node, ast.Attribute) else node.id
    if isinstance(node, ast.Name):
        others = {"max": ["min"], "min": ["max"], "int": ["round"], "round": ["int"]}.get(name, [])
    else:
        others = [other for family in _ALIKE if name in family for other in family]
    for rank, other in enumerate(other for other in dict.fromkeys(others) if other != name):
        yield _renamed(node, other, f, rank / 2)


@rule(EditKind.FUNCTION, 3.5, ast.Attribute)
def similar_layers(node: ast.Attribute, f: Function, scope: Scope) -> Edits:
    if node.attr[:1].isupper() or node.attr.endswith("2d"):
        yield from similar_functions.edits(node, f, scope)


@rule(EditKind.ARGUMENT, 4, ast.keyword)
def flipped_options(node: ast.keyword, f: Function, _: Scope) -> Edits:
    if isinstance(node.value, ast.Constant) and isinstance(node.value.value, bool):
        yield f.becomes(node.value, str(not node.value.value))


@rule(EditKind.ARGUMENT, 6, ast.Call)
def other_signatures(node: ast.Call, f: Function, scope: Scope) -> Edits:
    """A shape that should be one tuple, and a range that should skip or run backwards."""
    texts = ", ".join(map(f.text, node.args))
    if called(node) in ("zeros", "ones", "empty") and node.args[1:] and scope.arrays == "numpy":
        yield Edit((Splice(f.start(node.args[0]), f.end(node.args[-1]), f"({texts})"),))
    if called(node) == "range":
        yield f.becomes(node, f"reversed({f.text(node)})")
    if called(node) in ("range", "arange") and len(node.args) == 1:
        yield from (
            f.becomes(node.args[0], text, 1.5) for text in (f"1, {texts}", f"0, {texts}, 2")
        )


@rule(EditKind.ARGUMENT, 4.5, ast.Name)
def repeated_strides(node: ast.Name, f: Function, scope: Scope) -> Edits:
    """A block's stride belongs to one of its layers."""
    if "stride" in node.id and isinstance(f.parents[node], ast.Call | ast.keyword):
        yield f.becomes(node, "1")


@rule(EditKind.FUNCTION, 9, ast.Attribute)
def misspelt_functions(node: ast.Attribute, f: Function, _: Scope) -> Edits:
    known = {name for family in _ALIKE for name in family} | {"Conv2d", "Linear", "flatten"}
    for other in (
        difflib.get_close_matches(node.attr, known, 2, 0.75) if node.attr not in known else ()
    ):
        yield _renamed(node, other, f)


@rule(EditKind.ARGUMENT, 3, ast.Call)
def added_options(node: ast.Call, f: Function, scope: Scope) -> Edits:
    name, given = called(node), {word.arg for word in node.keywords}
    options = [
        o for names, all in _OPTIONS.items() if name in names.split() for o in all.split("; ")
    ]
    for option in options:
        if option.partition("=")[0] not in given:
            yield from with_argument(node, option, f, 2 if name in ("Conv2d", "Linear") else 0)
    for word in ("padding", "stride") if name in _SIZED else ():
        sizes = [str(size) for size in scope.numbers if size in range(1, 5)] or ["1", "2"]
        for value in [*sizes, *scope.variables(node, "int")[:4]] if word not in given else ():
            yield from with_argument(
                node, f"{word}={value}", f, 2 if value in (*sizes, word) else 4.5
            )


@rule(EditKind.ARGUMENT, 5.5, ast.Call)
def passed_variables(node: ast.Call, f: Function, scope: Scope) -> Edits:
    """A setting that is never handed on, so that its default is used."""
    unused = scope.unused(node)
    for name in scope.variables(node, *NUMBERS, "bool")[:12]:
        if name in unused or scope.is_given(name):
            cost = 0 if name in unused and scope.is_given(name) else 4
            yield from with_argument(node, f"{name}={name}", f, cost) if name.isidentifier() else ()
            yield from with_argument(node, name, f, cost + 0.5) if not node.keywords else ()


@rule(EditKind.ARGUMENT, 4.5, ast.Call)
def misplaced_arguments(node: ast.Call, f: Function, _: Scope) -> Edits:
    """A value by position that was meant for a later parameter, or one under the wrong keyword."""
    name = called(node)
    words = (
        ["padding", "stride"] if name in _SIZED else ["max"] if name in ("clamp", "clip") else []
    )
    for word in words if len(node.args) > 1 else ():
        yield insertion(f.start(node.args[-1]), f"{word}=")
    for keyword in node.keywords:
        start, old = f.start(keyword), keyword.arg or ""
        for other in (word for family in _ALIKE_WORDS if old in family for word in family):
            if other != old:
                yield Edit((Splice(start, start + len(old), other),), 2)


@rule(EditKind.ARGUMENT, 7.5, ast.Call, ast.Tuple, ast.List)
def dropped_arguments(node: ast.Call | ast.Tuple | ast.List, f: Function, _: Scope) -> Edits:
    items = [*node.args, *node.keywords] if isinstance(node, ast.Call) else node.elts
    items = sorted(items, key=f.start)
    for before, item in zip(items, items[1:], strict=False):
        if getattr(item, "arg", "") not in ("dtype", "device") or "int" in f.text(item):
            cost = 0 if isinstance(item, ast.keyword) else 1.5
            yield Edit((Splice(f.end(before), f.end(item), ""),), cost)
    if isinstance(node, ast.Call) and len(items) == 1:
        yield f.becomes(items[0], "", 2)


@rule(EditKind.OPERATION, 5.5, ast.Call)
def added_layers(node: ast.Call, f: Function, scope: Scope) -> Edits:
    """After one layer of a `Sequential`, another that it has elsewhere or that any may lack."""
    container = f.parents[node]
    if isinstance(container, ast.Call) and called(container) == "Sequential":
        home = scope.path(container.func).removesuffix("Sequential")
        kinds = ("MaxPool2d", "AvgPool2d", "Dropout", "Tanh", "BatchNorm2d")
        others = [f.text(n) for n in f.parents if isinstance(n, ast.Call) and called(n) in kinds]
        for rank, layer in enumerate(dict.fromkeys([f"{home}ReLU()", *others, f"{home}Flatten()"])):
            yield insertion(f.end(node), f", {layer}", rank / 2)
