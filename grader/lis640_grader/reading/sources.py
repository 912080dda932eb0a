"""Turns the bytes of a script or a notebook into cells of text."""

import json
import re
from dataclasses import dataclass
from importlib.util import decode_source

import msgspec

from ..errors import InputError

# Browsers add .txt or .json to what they download.
SOURCE_SUFFIX = re.compile(r"\.(py|ipynb)(\.txt|\.json)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Cell:
    """A notebook's code cell, or a whole script. Cells count from 1, text cells included."""

    place: str
    text: str


@dataclass(frozen=True)
class SourceFile:
    path: str
    cells: tuple[Cell, ...]
    is_notebook: bool


class _Cell(msgspec.Struct, gc=False):
    cell_type: str = "code"
    source: str | list[str] | None = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read_source(path: str, data: bytes) -> SourceFile:
    suffix = SOURCE_SUFFIX.search(path)
    if (suffix and suffix[1].lower() == "ipynb") or re.match(rb'\s*\{\s*"(cells|nbformat)"', data):
        return SourceFile(path, _notebook_cells(path, data), is_notebook=True)
    return SourceFile(path, (Cell(path, _script_text(path, data)),), is_notebook=False)


def _script_text(path: str, data: bytes) -> str:
    if b"\0" in data:
        raise InputError(f"{path} is not UTF-8 text, so Python cannot read it. Save it as UTF-8.")
    try:
        return _tidy(decode_source(data))
    except (SyntaxError, UnicodeError, LookupError):
        # A stray byte in a comment is no reason to lose the code.
        return _tidy(data.decode("utf-8-sig", errors="replace"))


def _notebook_cells(path: str, data: bytes) -> tuple[Cell, ...]:
    if not data or data.isspace():
        return ()
    try:
        cells = _decode_notebook(data).cells
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is not a notebook of format 4: {error}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a readable notebook: invalid JSON ({error}).") from None
    return tuple(
        Cell(f"{path}, cell {number}", _tidy("".join(cell.source)))
        for number, cell in enumerate(cells, 1)
        if cell.cell_type == "code" and cell.source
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
