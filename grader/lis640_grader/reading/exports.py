"""Recovers the magics that Jupyter and Colab disguise when they export a notebook as a script."""

import ast
import re
import warnings

from .parsing import TOKEN
from .sources import Cell, SourceFile

MAX_MAGIC_CELLS = 200
COLAB = "# Commented out IPython magic to ensure Python compatibility.\n"
JUPYTER = "get_ipython()."

# TOKEN steps over strings and comments, in which nothing counts.
_DISGUISED = re.compile(
    r"(?m)^(?P<call>[ \t]*get_ipython\(\)\.\w+\(.*\))[ \t]*$"
    rf"|^{re.escape(COLAB)}(?P<commented>(?:#(?: *| #.*)\n)*+# %%\w.*(?:\n#(?: .*)?$)*+)?"
    r"|^# (?P<line>[ \t]*%(?:time|run) .*|[ \t]+%[ (].*)"
    rf"|(?x:{TOKEN.pattern})"
)


def cells_of(file: SourceFile) -> list[Cell]:
    """A cell with a `%%` magic becomes a cell again. The script around it keeps its lines."""
    if file.is_notebook:
        return list(file.cells)
    return [part for cell in file.cells for part in _recovered(cell)]


def _recovered(script: Cell) -> list[Cell]:
    text = script.text
    if JUPYTER not in text and COLAB not in text:
        return [script]
    cells: list[Cell] = []
    plain: list[str] = []
    done, in_colab_cell = 0, False
    for found in _DISGUISED.finditer(text):
        if found[0].startswith((COLAB, '"""')) and text[found.start() - 1 : found.start()] in "\n":
            in_colab_cell = found[0] == COLAB  # Colab writes a text cell as a string
        magic = _magic(found, in_colab_cell)
        if not magic or len(cells) >= 2 * MAX_MAGIC_CELLS:
            continue
        plain.append(text[done : found.start()])
        done = found.end()
        if found["commented"] or magic.startswith("%%"):
            line = text.count("\n", 0, found.start()) + 1
            cells.append(Cell(script.place, "".join(plain)))
            cells.append(Cell(f"{script.place}, the cell at line {line}", magic))
            plain = ["\n" * text.count("\n", 0, done)]
        else:
            plain.append(magic)
    return [*cells, Cell(script.place, "".join(plain) + text[done:])]


def _magic(found: re.Match[str], in_colab_cell: bool) -> str:
    """What the student typed, or nothing if it is not disguised."""
    if found["commented"]:
        return re.sub(r"(?m)^# ?", "", found["commented"])
    if found["call"]:
        return _called(found["call"])
    if not (found["line"] and in_colab_cell):
        return ""
    # Colab also takes `% (a, b)`, on a line of its own after a format string, for a magic.
    before = found.string[found.string.rfind("\n", 0, found.start() - 1) + 1 : found.start()]
    is_own_comment = before.startswith("#") and found["line"][0].isspace() and "%" not in before
    return "" if is_own_comment else found["line"]


def _called(line: str) -> str:
    call = line.lstrip()
    indent = line.removesuffix(call)
    method, _, arguments = call.removeprefix(JUPYTER).partition("(")
    try:
        with warnings.catch_warnings(action="ignore"):
            values = ast.literal_eval(f"[{arguments[:-1]}]")
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return ""
    match method, values:
        case "run_cell_magic", [str(name), str(options), str(body)] if not indent:
            return f"%%{name} {options}\n{body}".encode(errors="replace").decode()
        case (("run_line_magic" | "magic" | "system"), [str(), *_]):
            sign = "!" if method == "system" else "%"
            typed = " ".join(map(str, values)).lstrip("%").replace("\n", " ")
            return f"{indent}{sign}{typed}".encode(errors="replace").decode()
    return ""
