"""A class list, and how its ids, names and headers are compared."""

import re
import unicodedata
from typing import Literal

from msgspec import Struct

Lms = Literal["", "Canvas", "Moodle", "Blackboard", "Gradescope"]
Rows = list[list[str]]
PARTICIPANT = re.compile(r"(\D*[^\W\d_]\D*?)(\d+)")  # in the first column of Moodle's worksheet


class Person(Struct, frozen=True):
    id: str
    name: str
    aliases: tuple[str, ...] = ()  # other ids, a login, an email address
    submitted: str = ""  # a time, as the list has it
    row: int = 0  # in `Roster.rows`


class Roster(Struct, frozen=True):
    people: tuple[Person, ...]
    lms: Lms
    rows: Rows  # from the header down, for filling in


def fold(text: str) -> str:
    """Letters and digits alone, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def id_key(text: str) -> str:
    """An id without its case, or the zeros that a spreadsheet drops."""
    return text.lstrip("0") or "0" if text.isdecimal() else text.casefold()


def columns(header: list[str], pattern: str) -> list[int]:
    """A title may be in the plural, and may have # for the word number."""
    titles = (fold(title.replace("#", "number")) for title in header)
    return [index for index, title in enumerate(titles) if re.fullmatch(f"({pattern})s?", title)]


def maximum_column(rows: Rows) -> int | None:
    """In a Moodle worksheet of any language: the last column that repeats one positive number."""
    if named := columns(rows[0], "maximumgrade"):
        return named[0]
    body = [row for row in rows[1:] if PARTICIPANT.fullmatch(row[0])]
    for index in reversed(range(3, len(rows[0]) - 2)):
        values = {row[index] for row in body}
        if len(values) == 1 and re.fullmatch(r"[1-9]\d*([.,]\d+)?", values.pop()):
            return index
    return None
