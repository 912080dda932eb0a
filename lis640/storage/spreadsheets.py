"""Reads spreadsheets as people save them, and writes ones in which text stays text."""

import csv
import io
import math
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from lis640_grader.errors import InputError
from lis640_grader.reading import Limits
from lis640_grader.reading.files import MB, read_file

MAX_BYTES, MAX_UNPACKED, MAX_ROWS, MAX_COLUMNS = 20 * MB, 200 * MB, 100_000, 2000
SEPARATORS = "\t;,|"  # a tie goes to the first, since names hold commas
_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?![\d.,]*$)|[\t\r]")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Rows = list[list[str]]
Value = str | float | None


class Verbatim(str):
    """A cell of an LMS's own, which must go back to it as it came."""


def read_sheets(path: Path) -> tuple[list[Rows], str]:
    """The cells of a CSV file, or of each visible sheet of a workbook, as trimmed text.

    Empty rows stay, so that a row's index gives its number. All rows have the same length.
    With them comes a warning, if the text is not Unicode and so may have been misread.
    """
    data = read_file(path, Limits(file_bytes=MAX_BYTES))
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} is an old or locked Excel file. Save it as .xlsx or as CSV.")
    if data.startswith(b"PK\x03\x04"):
        return [_tidy(path, rows) for rows in _workbook(path, data)], ""
    text, warning = _text(path, data)
    return [_tidy(path, _csv(path, text))], warning


def csv_bytes(rows: Iterable[Sequence[Value]], separator: str = ",") -> bytes:
    """With the mark that tells Excel of UTF-8, and a quote before text that would be a formula."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(_csv_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def xlsx_bytes(rows: Iterable[Sequence[Value]]) -> bytes:
    """Text goes in text cells, where an id keeps its leading zeros."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(file, options) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # equal rows, equal bytes
        sheet = workbook.add_worksheet()
        for number, row in enumerate(rows):
            for column, value in enumerate(row):
                if isinstance(value, str):
                    sheet.write_string(number, column, _CONTROLS.sub("?", value))
                elif value is not None:
                    sheet.write_number(number, column, value)
        sheet.freeze_panes(1, 2)
        sheet.set_column(0, MAX_COLUMNS, 18)
    return file.getvalue()


def number_text(number: float) -> str:
    return f"{number:.4f}".rstrip("0").rstrip(".")


def _csv_cell(value: Value) -> str:
    if not isinstance(value, str):
        return "" if value is None else number_text(value)
    if isinstance(value, Verbatim):
        return value
    text = _CONTROLS.sub("?", value)
    return f"'{text}" if _FORMULA.match(value) else text


def _text(path: Path, data: bytes) -> tuple[str, str]:
    """No library tells one old code page from another in so little text, so none is guessed."""
    from charset_normalizer import from_bytes

    readings = from_bytes(data, threshold=math.inf, cp_isolation=["utf_8", "utf_16", "cp1252"])
    text = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if "\0" in (data.decode("latin-1") if text is None else str(text)):
        raise InputError(f"{path} is not a CSV file or an .xlsx workbook. Save it as CSV UTF-8.")
    if text is not None and (text.encoding != "cp1252" or data.isascii()):
        return str(text), ""
    odd = re.search(rb"[\w '-]*[\x80-\xff][^,;\t\r\n\"]*", data)
    shown = odd[0][:60].decode("cp1252", "replace").strip() if odd else ""
    warning = (
        f"{path.name} is not Unicode text, so names may be misread: one is read as '{shown}'. "
        "Save it as CSV UTF-8, or as .xlsx."
    )
    if text is None:
        raise InputError(warning)
    return str(text), warning


def _csv(path: Path, text: str) -> Rows:
    def rows(separator: str, count: int) -> Rows:
        lines = io.StringIO(text, newline="")
        return list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), count))

    try:
        return rows(max(SEPARATORS, key=lambda s: _regularity(rows(s, 50))), MAX_ROWS + 1)
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as CSV: {error}.") from None


def _regularity(rows: Rows) -> int:
    """The right separator cuts the most rows into the same number of cells."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0)


def _workbook(path: Path, data: bytes) -> list[Rows]:
    import openpyxl

    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).filelist)
            > MAX_UNPACKED
        ):
            raise ValueError(f"it unpacks to more than {MAX_UNPACKED // MB} MB")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return [_cells(sheet) for sheet in book if sheet.sheet_state == "visible"]
    except Exception as error:  # openpyxl lets any error of its parsers through
        raise InputError(f"{path} cannot be read as an .xlsx workbook: {error}.") from None


def _cells(sheet: Any) -> Rows:
    sheet.reset_dimensions()  # some programs state them wrongly
    return [list(map(_cell_text, row[:MAX_COLUMNS])) for row in islice(sheet.rows, MAX_ROWS + 1)]


def _cell_text(cell: Any) -> str:
    """As the cell shows it: 42 in the format 00000 is the id 00042."""
    if type(cell.value) in (int, float) and cell.value % 1 == 0:
        padded = re.fullmatch("0+", cell.number_format or "")
        return str(int(cell.value)).zfill(len(padded[0]) if padded else 0)
    return "" if cell.value is None else str(cell.value)


def _tidy(path: Path, rows: Rows) -> Rows:
    rows = [[_unguarded(cell.strip(" \t\r\n\xa0\u200b\ufeff")) for cell in row] for row in rows]
    width = max((i + 1 for row in rows for i, cell in enumerate(row) if cell), default=0)
    if width > MAX_COLUMNS or any(any(row) for row in rows[MAX_ROWS:]):
        raise InputError(
            f"{path} is too large: the limit is {MAX_ROWS:,} by {MAX_COLUMNS:,} cells."
        )
    while rows and not any(rows[-1]):
        rows.pop()
    return [row[:width] + [""] * (width - len(row)) for row in rows]


def _unguarded(cell: str) -> str:
    """People write ="007" or '007 to keep an id's zeros."""
    guarded = re.fullmatch(r'="(.*)"|\'(\d+)', cell)
    return guarded[1] or guarded[2] or "" if guarded else cell
