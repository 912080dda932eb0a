"""Parses a cell or a script as IPython would, and saves what it can of one that is broken."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

MAX_FAULTS = 50
PYTHON_CELL_MAGICS = {"time", "timeit", "capture", "prun", "debug", "python", "python3"}

CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*%%(\w+)(.*)")
LINE_MAGIC = re.compile(
    r"""([ \t]*+)(?:
        %time[ \t]+(?P<timed>\w)
      | %run[ \t]+(?:-i[ \t]+)?(?:\./)?(?P<run>[A-Za-z_]\w*)\.(?:py|ipynb)\b.*
      | (?: [%!?] | \w[\w, .]*+=[ \t]*[%!] | [\w.*]++\?\??[ \t]*$
          | (?:pip|conda|cd|ls|mkdir|cat|rm|cp|mv)[ \t]+(?:[\w~/]|--?[a-z]|\.\.)
        )(?:.*\\\n)*.*
    )""",
    re.VERBOSE | re.MULTILINE,
)
TOKEN = re.compile(
    r"""\#.* | \\\n | [][(){}\n]
    | \"\"\"(?:[^\\]|\\[\s\S])*?(?:\"\"\"|\Z) | '''(?:[^\\]|\\[\s\S])*?(?:'''|\Z)
    | "(?:[^"\\\n]|\\[\s\S])*+"? | '(?:[^'\\\n]|\\[\s\S])*+'?""",
    re.VERBOSE,
)
PROMPT = re.compile(r"^(?:>>>|\.\.\.)(?: |$)", re.MULTILINE)
CONTINUES = re.compile(r"[\s#)\]}]|(?:else|elif|except|finally|return)\b")
FRESH_START = re.compile(
    r"^(?:def |class |@\w|import \w|from [\w.]+ import |(?<=\n\n)\w+ = )", re.MULTILINE
)
DEFINES = re.compile(r"^[ \t]*+(?:def|class)[ \t]+(\w+)|\A(\w+) *=(?!=) *(lambda)?", re.MULTILINE)
UNINDENTED = re.compile(r"^(?!return\b)[A-Za-z_%!]", re.MULTILINE)
METHOD = re.compile(r"^([ \t]++)(?:@.*\n\s*+){0,9}(?:async )?def[ \t]+(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Fault:
    """Code that does not parse, and the name that it tries to define, if any."""

    line: int
    message: str
    name: str | None
    is_definition: bool
    first: int
    last: int


class BrokenMethod(ast.FunctionDef):
    """Stands for a method that does not parse, and raises its error, so that the others work."""

    fault: Fault

    @classmethod
    def of(cls, fault: Fault) -> "BrokenMethod":
        message = f"{fault.name} has a syntax error in line {fault.line} ({fault.message})"
        [plain] = _parse(f"def _(*args, **options): raise SyntaxError({message!r})")
        method = cls(**vars(ast.increment_lineno(plain, fault.line - 1)))
        method.name, method.fault = fault.name or "_", fault
        method.lineno, method.end_lineno = fault.first, fault.last
        return method


def broken_methods(node: ast.AST) -> list[Fault]:
    body = node.body if isinstance(node, ast.ClassDef) else []
    return [part.fault for part in body if isinstance(part, BrokenMethod)]


def parse(text: str) -> list[ast.stmt | Fault]:
    """The top-level statements, with their lines as in `text`."""
    with warnings.catch_warnings(action="ignore"):
        if (magic := CELL_MAGIC.match(text)) and magic[1] not in PYTHON_CELL_MAGICS:
            return []
        text = _dedent(PROMPT.sub("", text) if text.lstrip().startswith(">>> ") else text)
        try:
            body = _parse(text)
            if not any(isinstance(node, ast.Return) for node in body):
                return list(body)
        except SyntaxError:
            pass
        return _salvage(text)


def written_file(text: str) -> tuple[str, bool, str] | None:
    """For a `%%writefile` cell: the path, whether it appends, and the text on the cell's lines."""
    magic = CELL_MAGIC.match(text) if "%%" in text else None
    if not magic or magic[1] not in ("writefile", "file") or not (words := magic[2].split()):
        return None
    body = "\n" * magic[0].count("\n") + text[magic.end() :]
    return words[-1].strip("'\""), words[0] in ("-a", "--append"), body


def _parse(text: str) -> list[ast.stmt]:
    try:
        return ast.parse(text).body
    except (RecursionError, MemoryError):
        raise SyntaxError("the code is nested too deeply") from None
    except ValueError as error:
        raise SyntaxError(str(error)) from None


def _dedent(text: str) -> str:
    """IPython removes the first line's indentation from the whole cell."""
    indent = re.match(r"(?:[ \t]*(?:#.*)?\n)*+([ \t]+)[^\s#]", text)
    return re.sub(f"(?m)^{indent[1]}", "", text) if indent else text


def _salvage(text: str) -> list[ast.stmt | Fault]:
    """Parses one top-level statement at a time, without its magics."""
    found: list[ast.stmt | Fault] = []
    start, line, faults = 0, 1, 0
    while start < len(text):
        python, end = _next_statement(text, start)
        try:
            nodes = _parse(python)
            if any(isinstance(node, ast.Return) for node in nodes):
                raise SyntaxError("'return' outside function", ("", nodes[-1].lineno, 0, ""))
            found += (ast.increment_lineno(node, line - 1) for node in nodes)
        except SyntaxError as error:
            faults += 1
            end = _resume_at(text, start, end) if faults < MAX_FAULTS else len(text)
            class_end = _class_end(text, start, end)
            if saved := _salvage_class(text[start:class_end], line):
                end = class_end
            found.append(saved or _fault(error, text[start:end], line, found))
        line += text.count("\n", start, end)
        start = end
    return found


def _class_end(text: str, start: int, end: int) -> int:
    """An open bracket in one method swallows the statements that follow the class."""
    last = max((header.end() for header in METHOD.finditer(text, start, end)), default=end)
    after = UNINDENTED.search(text, last, end)
    return after.start() if after else end


def _salvage_class(text: str, line: int) -> ast.ClassDef | None:
    """Parses a class one method at a time. None unless only some of its methods are broken."""
    if not re.match(r"(?:@.*\n)*+class ", text) or not (methods := _methods(text)):
        return None
    indent = Counter(method[1] for method in methods).most_common(1)[0][0]
    try:
        [node] = _parse(f"{without_magics(text[: methods[0].start()])}{indent}pass")
    except (SyntaxError, ValueError):
        return None
    assert isinstance(node, ast.ClassDef)
    node.body.pop()
    ast.increment_lineno(node, line - 1)
    node.end_lineno = line + text.rstrip().count("\n")
    line += text.count("\n", 0, methods[0].start())
    ends = [*(method.start() for method in methods[1:]), len(text)]
    for method, end in zip(methods, ends, strict=True):
        own = text[method.start() : end]
        node.body += _method(own, method[2], indent, line)
        line += own.count("\n")
    return node if broken_methods(node) else None


def _methods(text: str) -> list[re.Match[str]]:
    """The headers of a class's methods, without those of functions within them."""
    found: list[re.Match[str]] = []
    for header in METHOD.finditer(text):
        if not found or len(header[1].expandtabs()) < len(found[-1][1].expandtabs()) + 2:
            found.append(header)
    return found


def _method(text: str, name: str, indent: str, first: int) -> list[ast.stmt]:
    """With any other statements of the class that follow it."""
    try:
        wrapper, *outside = _parse(f"class _:\n{indent}pass\n{without_magics(text)}")
        if outside:
            raise SyntaxError("the line is not indented", ("", outside[0].lineno, 0, ""))
    except SyntaxError as error:
        last = first + text.rstrip().count("\n")
        line, message = _located(error, first - 2, last)
        return [BrokenMethod.of(Fault(max(line, first), message, name, True, first, last))]
    assert isinstance(wrapper, ast.ClassDef)
    return ast.increment_lineno(wrapper, first - 3).body[1:]


def without_magics(text: str) -> str:
    return "".join(python for python, _ in _logical_lines(text, 0))


def _located(error: SyntaxError, first: int, last: int) -> tuple[int, str]:
    """The line and the words of an error in text that starts at line `first`."""
    message = re.sub(r"line (\d+)", lambda found: f"line {int(found[1]) + first - 1}", error.msg)
    return min(first + (error.lineno or 1) - 1, last), message


def _resume_at(text: str, start: int, end: int) -> int:
    """An open bracket or quote swallows what follows, so trust the next definition or import."""
    header = re.compile(r"(?:@.*\n)*.*").match(text, start)
    fresh = FRESH_START.search(text, header.end() if header else start + 1, end)
    return fresh.start() if fresh else end


def _fault(error: SyntaxError, text: str, first: int, before: list[ast.stmt | Fault]) -> Fault:
    last = first + text.rstrip().count("\n")
    line, message = _located(error, first, last)
    if shortened := _cut_short(text, before):
        return Fault(line, message, shortened.name, True, shortened.lineno, last)
    if defines := DEFINES.search(text):
        function, variable, is_lambda = defines.groups()
        return Fault(line, message, function or variable, bool(function or is_lambda), first, last)
    return Fault(line, message, None, False, first, last)


def _cut_short(text: str, before: list[ast.stmt | Fault]) -> ast.FunctionDef | None:
    """A line that lost its indentation parts a function from its `return`: takes it back."""
    if not re.search(r"(?m)^[ \t]*+return\b", text) or re.search(r"\bdef ", text):
        return None
    for index in reversed(range(len(before))):
        if isinstance(node := before[index], ast.FunctionDef):
            if isinstance(node.body[-1], ast.Return):
                return None
            del before[index:]
            return node
    return None


def _next_statement(text: str, start: int) -> tuple[str, int]:
    """The top-level statement at `start` as plain Python, and where it ends."""
    lines: list[str] = []
    decorating = False
    for python, position in _logical_lines(text, start):
        if not CONTINUES.match(python):
            if lines and not decorating:
                return "".join(lines), position
            decorating = python.startswith("@")
        lines.append(python)
    return "".join(lines), len(text)


def _logical_lines(text: str, position: int) -> Iterator[tuple[str, int]]:
    """Each logical line and its position. Only at the start of one can a magic stand."""
    while position < len(text):
        magic = LINE_MAGIC.match(text, position)
        if magic and not magic["timed"]:
            python = f"from {magic['run']} import *" if magic["run"] else "pass"
            yield magic[1] + python + "\n" * (magic[0].count("\n") + 1), position
            position = magic.end() + 1
        else:
            end = _line_end(text, position)
            line = magic[1] + text[magic.start("timed") : end] if magic else text[position:end]
            yield line, position
            position = end


def _line_end(text: str, position: int) -> int:
    depth = 0
    for token in TOKEN.finditer(text, position):
        first = text[token.start()]
        depth += (first in "([{") - (first in ")]}")
        if first == "\n" and depth <= 0:
            return token.end()
    return len(text)
