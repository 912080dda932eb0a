"""The one place that says what kind a file is, by its name or else by its first bytes."""

import codecs
import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum

from ..errors import InputError

# Canvas adds -1 to a name that it has seen before, and a browser adds (1), .txt or .json.
COPY_MARK = r"(?:-\d{1,2}| ?\(\d{1,2}\))"
_ADDED = rf"(?:{COPY_MARK}|\.txt|\.json){{0,6}}"
_TAR = rf"\.tar{COPY_MARK}{{0,6}}"
_NOTEBOOK_START = re.compile(rb'\s*\{\s*"(cells|metadata|nbformat|nbformat_minor)"\s*:')
_EXPORTED_PAGE = re.compile(rb'class="[^"]{0,200}\b(jp-Notebook|input_area)\b')


class Kind(Enum):
    """Each value matches the end of a name. Of two that do, the earlier counts."""

    SCRIPT = rf"\.py{_ADDED}"
    NOTEBOOK = rf"\.ipynb_?{_ADDED}"
    WEIGHTS = rf"\.(?:pth?|ckpt){_TAR}"  # torch's custom, and no tar
    ARCHIVE = rf"\.zip|\.tgz|{_TAR}(?:\.gz)?"
    CLOSED_ARCHIVE = rf"\.rar|\.7z|{_TAR}\.(?:bz2|xz|zst)"
    PAGE = r"\.html?"
    DOCUMENT = r"\.(?:pdf|docx?|odt|rtf|pages)"
    TEXT = r"\.txt|\.json"
    OTHER = r"\.[a-z][a-z0-9]{0,11}"
    UNMARKED = ""  # as in `hw1` and `hw1.2`


SOURCES = Kind.SCRIPT, Kind.NOTEBOOK
READABLE = *SOURCES, Kind.ARCHIVE
UNTOLD = Kind.TEXT, Kind.UNMARKED  # only its contents tell whether it is a notebook

_SUFFIX = re.compile(
    "(?:{})$".format("|".join(f"(?P<{kind.name}>{kind.value})" for kind in Kind if kind.value)),
    re.IGNORECASE,
)
_THE_FILE_ITSELF = "Hand in the notebook (.ipynb) or the .py file itself."
CURES = {
    Kind.CLOSED_ARCHIVE: "is a kind of archive that cannot be opened. Pack the files as a .zip.",
    Kind.PAGE: f"is a web page, whose code cannot be run. {_THE_FILE_ITSELF}",
    Kind.DOCUMENT: f"is a document, whose code cannot be run. {_THE_FILE_ITSELF}",
}


def kind_of(path: str) -> Kind:
    if found := _SUFFIX.search(posixpath.basename(path)):
        return Kind[found.lastgroup or ""]
    return Kind.OTHER if path.endswith("/") else Kind.UNMARKED


def stem_of(path: str) -> str:
    """The path without its suffix, or what a download has added to that."""
    found = _SUFFIX.search(posixpath.basename(path))
    return path.removesuffix(found[0]) if found else path


def name_order(path: str) -> tuple[str, ...]:
    """Sorts hw-2.py after hw.py and before hw-10.py, and hw.ipynb-1.txt after hw.ipynb.txt."""
    stem = stem_of(path)
    copies = re.findall(r"\d+", path.removeprefix(stem))
    return tuple(re.sub(r"\d+", lambda number: number[0].zfill(12), s) for s in (stem, *copies))


def may_hold_code(path: str) -> bool:
    """Whether the name is a script's, a notebook's, an archive's or a folder's."""
    return path.endswith("/") or kind_of(path) in READABLE


def is_container(path: str) -> bool:
    return path.endswith("/") or kind_of(path) is Kind.ARCHIVE


def is_notebook(data: bytes) -> bool:
    """Whether these bytes are a notebook's, whatever their name."""
    start = data[:1000].removeprefix(codecs.BOM_UTF8)
    found = _NOTEBOOK_START.match(start)
    return found is not None and (b'"nbformat"' in data or b'"cell_type"' in data)


def is_unnamed_notebook(files: Mapping[str, bytes], path: str) -> bool:
    with suppress(InputError):
        return kind_of(path) in UNTOLD and is_notebook(files[path])
    return False


def is_exported_page(data: bytes) -> bool:
    """Whether a web page is Jupyter's export of a notebook."""
    return _EXPORTED_PAGE.search(data) is not None


def why_not_read(path: str) -> str:
    """The cause and the cure, for a kind of file that students mistake for their code."""
    cure = CURES.get(kind_of(path))
    return f"{path} {cure}" if cure else ""
