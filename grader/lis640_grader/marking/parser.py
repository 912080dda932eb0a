"""The grammar of formulas, by recursive descent.

    cases      = comparison, joined by: if else and or , ; : ?      (see cases.py)
    comparison = sum { ("<" | "<=" | ">" | ">=" | "=" | "!=") sum }
    sum        = product { ("+" | "-") product }
    product    = signed { ("*" | "/" | "//" | "%") signed | power }
    signed     = ("+" | "-") signed | power
    power      = primary { "." function arguments } [ "^" exponent ]
    primary    = number | name | "(" cases ")" | "|" cases "|" | "\\frac" primary primary | call
    call       = function [ "^" exponent ] ( arguments | run )
    run        = [ "-" ] numbers and variables side by side, as in `tanh 2x` and `e^-2x`

A grammar library such as lark would not make this shorter. A bar may open or close, a space can end
an exponent, and `tanh 2x` competes with the implied product: LALR cannot decide these, and Earley
needs the same rules to choose among its parses, in cubic time where an answer has 0.2 s. Each error
also needs its own wording and place.
"""

import functools

from .arithmetic import FUNCTIONS
from .outcome import Unreadable
from .piecewise import JOINERS, Clause, assemble
from .tokens import Token
from .tree import TRUE, E, Node

MAX_NESTING = 30

_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_FENCES = {"|": ("|", "abs"), "⌊": ("⌋", "floor"), "⌈": ("⌉", "ceil")}
_LEAVES = ("number", "variable", "constant")
_STARTS = (*_LEAVES, *_BRACKETS, *_FENCES, "function", "\\frac", "√")
_COMPARISONS = ("<", "<=", ">", ">=", "=", "==", "!=")


def parse(tokens: list[Token]) -> Node:
    parser = _Parser(tokens)
    node = parser.cases()
    if parser.next.kind != "end":
        raise parser.unexpected()
    if node.op == "compare" and set(node.text.split()) == {"="}:
        return node._replace(op="steps")
    return node


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._at = 0
        self._depth = 0
        self._within_bars = False

    @property
    def next(self) -> Token:
        return self._tokens[self._at]

    def unexpected(self) -> Unreadable:
        if self.next.kind == "end":
            problem = "The formula stops short." if self._at else "There is no answer here."
        elif self.next.kind in _BRACKETS.values():
            problem = "Something is missing before this bracket, or it was never opened."
        else:
            problem = f"'{self.next.text.strip()}' does not fit here."
        return Unreadable(problem, self.next.position)

    def _take(self, *kinds: str) -> Token | None:
        if (token := self.next).kind not in kinds:
            return None
        self._at += 1
        return token

    def cases(self, stop: str = "") -> Node:
        joiners = [kind for kind in JOINERS if kind != stop]
        items: list[Clause] = []
        while True:
            before = list(iter(lambda: self._take(*joiners), None))
            if items and not (before and self.next.kind in (*_STARTS, "+", "-")):
                return assemble(items, before)
            items.append(Clause(before, self.next.position, self._comparison()))

    def _comparison(self) -> Node:
        sides, signs = [self._sum()], []
        while sign := self._take(*_COMPARISONS):
            signs.append(sign.kind)
            sides.append(self._sum())
        return Node("compare", tuple(sides), " ".join(signs)) if signs else sides[0]

    def _sum(self) -> Node:
        node = self._product()
        while sign := self._take("+", "-"):
            node = Node(sign.kind, (node, self._product()))
        return node

    def _product(self) -> Node:
        node = self._signed()
        while True:
            if sign := self._take("*", "/", "//", "%"):
                op = {"//": "/", "%": "mod"}.get(sign.kind, sign.kind)
                node = Node(op, (node, self._signed()))
                node = Node("floor", (node,)) if sign.kind == "//" else node
            elif self.next.kind in _STARTS and not (self.next.kind == "|" and self._within_bars):
                if self.next.kind == "number" and self._tokens[self._at - 1].kind == "number":
                    raise Unreadable("Put an operator between the numbers.", self.next.position)
                node = Node("*", (node, self._power()))
            else:
                return node

    def _signed(self, as_run: bool = False, spaces: bool = False) -> Node:
        signs = [token.kind for token in iter(lambda: self._take("+", "-"), None)]
        is_run = as_run and self.next.kind in _LEAVES
        node = self._power()
        while is_run and self.next.kind == "variable" and (spaces or not self.next.after_space):
            node = Node("*", (node, self._power()))
        return Node("negative", (node,)) if signs.count("-") % 2 else node

    def _power(self) -> Node:
        self._descend()
        node = self._primary()
        while self._take("."):
            if not (method := self._take("function")) or self.next.kind != "(":
                raise self.unexpected()
            node = self._applied(method, [node])
        if self._take("^"):
            node = Node("^", (node, self._signed(as_run=node == E)))
        self._depth -= 1
        return node

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise Unreadable("This formula is nested too deeply.", self.next.position)

    def _primary(self) -> Node:
        if not (token := self._take(*_STARTS)):
            raise self.unexpected()
        if token.kind in _LEAVES:
            return Node(token.kind, text=token.text)
        if token.kind in _BRACKETS:
            return self._enclosed(token, _BRACKETS[token.kind])
        if token.kind in _FENCES:
            closer, function = _FENCES[token.kind]
            return Node(function, (self._enclosed(token, closer),))
        self._descend()
        if token.kind == "\\frac":
            node = Node("/", (self._primary(), self._primary()))
        elif token.kind == "√":
            node = Node("sqrt", (self._primary(),))
        else:
            node = self._call(token)
        self._depth -= 1
        return node

    def _enclosed(self, opener: Token, closer: str) -> Node:
        outer, self._within_bars = self._within_bars, closer == "|"
        node = self.cases()
        self._within_bars = outer
        # On paper, the brace before a list of cases has no partner.
        if not (opener.kind == "{" and node.op == "cases" and self.next.kind == "end"):
            self._close(opener, closer)
        return node

    def _close(self, opener: Token, closer: str) -> None:
        if self.next.kind == "end":
            raise Unreadable(f"This '{opener.text}' is never closed.", opener.position)
        if not self._take(closer):
            raise self.unexpected()

    def _call(self, function: Token) -> Node:
        if function.text == "sqrt" and self.next.kind == "[":
            degree = self._primary()
            is_root = self.next.kind == "{"
            return Node("root", (self._primary(), degree)) if is_root else Node("sqrt", (degree,))
        base = [self._primary()] if self._take("_") else []
        exponent = self._primary() if self._take("^") else None
        if self.next.kind in _BRACKETS:
            node = self._applied(function, [], base)
        elif self.next.kind in _STARTS or (self.next.kind == "-" and function.text == "exp"):
            node = _checked(function, [self._bare_argument(function), *base])
        else:
            problem = f"{function.text} needs an argument, as in {function.text}(x)."
            raise Unreadable(problem, function.position)
        return Node("^", (node, exponent)) if exponent else node

    def _bare_argument(self, function: Token) -> Node:
        """Refuses sech2(x), which is what a pasted sech²(x) often turns into."""
        first, second = self._tokens[self._at : self._at + 2]
        if first.kind == "number" and not first.after_space and second.kind == "(":
            raise Unreadable(f"For a power, write {function.text}^{first.text}.", first.position)
        return self._signed(as_run=True, spaces=True)

    def _applied(self, function: Token, args: list[Node], last: list[Node] | None = None) -> Node:
        """Reads a bracketed list of arguments. The `min=` and `max=` of clamp apply last."""
        opener = self.next
        self._at += 1
        outer, self._within_bars = self._within_bars, False
        bounds = []
        while self.next.kind not in (_BRACKETS[opener.kind], "end"):
            if function.text == "clip" and self._tokens[self._at + 1].kind == "=":
                if self.next.text not in ("min", "max"):
                    raise self.unexpected()
                op = "max" if self.next.text == "min" else "min"
                self._at += 2
                bounds.append((op, self._sum()))
            else:
                args.append(self.cases(stop=","))
            if not self._take(","):
                break
        self._within_bars = outer
        self._close(opener, _BRACKETS[opener.kind])
        if not bounds or len(args) != 1:
            return _checked(function, [*args, *(bound for _, bound in bounds), *(last or [])])
        for op, bound in sorted(bounds):
            args = [Node(op, (args[0], bound))]
        return args[0]


def _checked(function: Token, args: list[Node]) -> Node:
    name = function.text
    if name == "where" and len(args) == 3 and args[0].is_condition:
        return Node("cases", (args[1], args[0], args[2]))
    if name == "piecewise" and args and all(a.op == "cases" and len(a.args) == 2 for a in args):
        parts = [part for arg in args for part in arg.args]
        return Node("cases", tuple(parts[:-1] if parts[-1] == TRUE else parts))
    is_logic = name in ("and", "or") and args and all(arg.is_condition for arg in args)
    if is_logic or (name == "/" and len(args) == 2):
        return functools.reduce(lambda left, right: Node(name, (left, right)), args)
    if name == "float" and len(args) == 1 and args[0].is_condition:
        return args[0]
    if name in FUNCTIONS and FUNCTIONS[name][1] <= len(args) <= FUNCTIONS[name][2]:
        return Node(name, tuple(args))
    raise Unreadable(f"{name} cannot take these arguments.", function.position)
