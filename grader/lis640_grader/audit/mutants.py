"""Small automatic changes to a reference, each of which should cost marks."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ..authoring.declaration import Exercise
from ..authoring.editing import Code, Place, place_of, rebuilt, source_at, used_by
from ..edits import calls, operators, statements, terms
from ..edits.function import Function, functions_in
from ..edits.rule import EditKind, Edits, rule
from ..edits.scope import Scope


@rule(EditKind.VARIABLE, 5.5, ast.Name)
def next_variables(node: ast.Name, f: Function, scope: Scope) -> Edits:
    """The one that was defined next after it: the likeliest to be confused with it."""
    defined = (name for name, line in scope.defined.items() if line < node.lineno)
    names = [name for name in defined if name not in ("self", "ctx", "_")]
    if isinstance(node.ctx, ast.Load) and node.id in names and names[1:]:
        yield f.becomes(node, names[(names.index(node.id) + 1) % len(names)])


# The edits that seldom leave the meaning as it was. None turns `>` into `>=`: those differ only on
# kinks and ties, which no case may test.
RULES = (
    terms.dropped_terms,
    terms.dropped_functions,
    operators.flipped_signs,
    operators.inverse_operators,
    operators.opposite_comparisons,
    operators.overwrites,
    operators.nearby_numbers,
    calls.opposite_functions,
    statements.dropped_calls,
    next_variables,
)
# Where a result lives and how precise it is are not graded.
_UNGRADED = ("dtype", "device")


@dataclass(frozen=True)
class Mutant:
    reference: Code
    place: Place
    source: str
    before: str
    after: str

    def build(self) -> Code:
        return rebuilt(self.reference, {self.place: self.source})


def mutants_of(exercise: Exercise, others: Collection[str] = ()) -> Iterator[Mutant]:
    """Mutates the reference and its helpers, but not the `others`, which are audited apart."""
    home, method = place_of(exercise.reference), exercise.name.partition(".")[2]
    apart = {other.partition(".")[0] for other in others}
    places = [home]
    for place in places:
        source = source_at(place)
        whole = ast.parse(source).body[0]
        functions = list(functions_in(whole, "", "", source))
        if method and place == home:
            functions = [function for function in functions if function.name == exercise.name]
        tree = functions[0].tree if method and place == home else whole
        used = dict.fromkeys(used_by(tree, place.module))
        places += [other for other in used if other not in places and other.name not in apart]
        for function in functions:
            unjudged = _unjudged(function.tree, exercise) if place == home else set()
            for changed in dict.fromkeys(_mutations(function, source, unjudged)):
                yield Mutant(exercise.reference, place, changed, *_changed_line(source, changed))


def _unjudged(function: ast.AST, exercise: Exercise) -> set[ast.AST]:
    """The code that goes only into results such as `_cache`."""
    found: set[ast.AST] = set()
    if exercise.steps or exercise.driver:  # these may feed such a result back in
        return found
    nodes = list(ast.walk(function))
    for node in nodes:
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Tuple):
            for name, value in zip(exercise.returns.split(), node.value.elts, strict=False):
                found.update(ast.walk(value) if name.startswith("_") else ())
    reads = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    for node in reversed(nodes):
        match node:
            case ast.Assign([ast.Name(name)]) if all(n in found for n in reads if n.id == name):
                found.update(ast.walk(node))
    return found


def _mutations(function: Function, source: str, unjudged: set[ast.AST]) -> Iterator[str]:
    """The whole source, with one edit of this function in it."""
    scope, lines, start = Scope(function), source.split("\n"), function.first - 1
    roots = (node for node, parent in function.parents.items() if parent is function.tree)
    for node in (n for root in roots for n in _graded_nodes(root) if n not in unjudged):
        for fitting in (each for each in RULES if isinstance(node, each.nodes)):
            for edit in fitting.edits(node, function, scope):
                own = function.spliced(edit.splices).split("\n")[start:-1]
                yield "\n".join([*lines[:start], *own, *lines[start + len(own) :]])


def _graded_nodes(node: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    if isinstance(node, ast.keyword) and node.arg in _UNGRADED:
        return
    if isinstance(node, ast.Raise | ast.Assert | ast.arg | ast.JoinedStr):
        return
    if isinstance(node, ast.Attribute) and node.attr in _UNGRADED:
        return
    if isinstance(node, ast.expr | ast.stmt):
        yield node
    for child in ast.iter_child_nodes(node):
        if child is not getattr(node, "annotation", None) and not _is_free_size(child, node):
            yield from _graded_nodes(child)


def _is_free_size(child: ast.AST, parent: ast.AST) -> bool:
    """The -1 of a reshape: to NumPy, any negative size means the same."""
    is_reshape = isinstance(parent, ast.Call) and getattr(parent.func, "attr", "") == "reshape"
    return is_reshape and ast.unparse(child) == "-1"


def _changed_line(source: str, changed: str) -> tuple[str, str]:
    pairs = zip(source.splitlines(), changed.splitlines(), strict=False)
    before, after = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
    return before.strip(), after.strip(" \\")
