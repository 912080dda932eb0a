"""Turns the bytes of a script or a notebook into cells of text."""

import json
import re
from dataclasses import dataclass
from importlib.util import decode_source
from itertools import compress

import msgspec

from ..errors import InputError
from .kinds import CURES, Kind, is_exported_page, is_notebook, kind_of
from .text_cells import adds_to, code_in

MAX_COMPARED = 200_000  # characters. Telling code from a copy of it takes parsing both.
CONFLICT = re.compile(r"^<{7}(?: .*)?$", re.MULTILINE)  # git's first marker


@dataclass(frozen=True)
class Cell:
    """A notebook's code cell, or a whole script. Cells count from 1, text cells included."""

    place: str
    text: str


class SourceFile(msgspec.Struct, frozen=True, omit_defaults=True):
    """Gradebooks know work by the digest of its encoding, which therefore omits defaults."""

    path: str
    cells: tuple[Cell, ...]
    is_notebook: bool
    text_cells: tuple[Cell, ...] = ()  # Markdown or raw, with code that no code cell has


class _Cell(msgspec.Struct, gc=False):
    cell_type: str = "code"
    source: str | list[str] | None = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read_source(path: str, data: bytes) -> SourceFile:
    if kind_of(path) is Kind.NOTEBOOK or is_notebook(data):
        return _notebook(path, data)
    return SourceFile(path, (Cell(path, _script_text(path, data)),), is_notebook=False)


def file_and_cell(place: str) -> tuple[str, int | None]:
    """The two halves of a cell's place, which stored submissions hold as one string."""
    file, _, cell = place.rpartition(", cell ")
    return (file, int(cell)) if file and cell.isdecimal() else (place, None)


def _script_text(path: str, data: bytes) -> str:
    if b"\0" in data:
        raise InputError(f"{path} is not UTF-8 text, so Python cannot read it. Save it as UTF-8.")
    try:
        return _tidy(decode_source(data))
    except (SyntaxError, UnicodeError, LookupError):
        # A stray byte in a comment is no reason to lose the code.
        return _tidy(data.decode("utf-8-sig", errors="replace"))


def _notebook(path: str, data: bytes) -> SourceFile:
    code, texts = [], []
    for number, cell in enumerate(_notebook_cells(path, data), 1):
        if cell.source:
            place, text = f"{path}, cell {number}", _tidy("".join(cell.source))
            if cell.cell_type == "code":
                code.append(Cell(place, text))
            elif text := code_in(text):
                texts.append(Cell(place, text))
    if not texts or sum(len(cell.text) for cell in code + texts) > MAX_COMPARED:
        return SourceFile(path, tuple(code), is_notebook=True)
    adds = adds_to([cell.text for cell in texts], [cell.text for cell in code])
    return SourceFile(path, tuple(code), True, tuple(compress(texts, adds)))


def _notebook_cells(path: str, data: bytes) -> list[_Cell]:
    if not data or data.isspace():
        return []
    try:
        return _decode_notebook(data).cells
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is not a notebook of format 4: {error}.") from None
    except (ValueError, RecursionError) as error:
        text = _tidy(data.decode(errors="replace"))
        if marker := CONFLICT.search(text):
            raise InputError(conflict_note(path, text.count("\n", 0, marker.start()) + 1)) from None
        if text.lstrip().startswith("<") and is_exported_page(data):
            raise InputError(f"{path} {CURES[Kind.PAGE]}") from None
        raise InputError(f"{path} is not a readable notebook: invalid JSON ({error}).") from None


def conflict_note(place: str, line: int) -> str:
    return (
        f"{place}, line {line} starts a merge conflict (<<<<<<<). "
        "Keep one of the two versions, and delete the markers."
    )


def _decode_notebook(data: bytes) -> _Notebook:
    try:
        return msgspec.json.decode(data, type=_Notebook)
    except (msgspec.DecodeError, UnicodeError):
        # Jupyter's own reader is json, which also takes a BOM, and NaN among the outputs.
        return msgspec.convert(json.loads(data), _Notebook)


def _tidy(text: str) -> str:
    text = text.encode(errors="replace").decode().removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")
