"""A class list, and how its ids, names and headers are compared."""

import re
import unicodedata
from collections import defaultdict
from functools import cached_property
from typing import Literal

from msgspec import Struct

from lis640.assessment.times import is_dayfirst

Lms = Literal["", "Canvas", "Moodle", "Blackboard", "Gradescope"]
Rows = list[list[str]]
PARTICIPANT = re.compile(r"(\D*[^\W\d_]\D*?)(\d+)")  # in the first column of Moodle's worksheet
_EXTENSION = re.compile(
    r"Extension granted until:? *(.+?)(?: +- |\s*-?$)", re.IGNORECASE | re.MULTILINE
)


class Person(Struct, frozen=True):
    id: str
    name: str
    aliases: tuple[str, ...] = ()  # other ids, a login, an email address
    submitted: str = ""  # a time, as the list has it
    row: int = 0  # in `Roster.rows`


class Roster(Struct, frozen=True, dict=True):
    people: tuple[Person, ...]
    lms: Lms
    rows: Rows  # from the header down, for filling in
    warning: str = ""  # why its names may be misread

    @cached_property
    def dayfirst(self) -> bool | None:
        return is_dayfirst(person.submitted for person in self.people)

    def members_of(self, group: str) -> list[Person]:
        """Moodle names a group's folder after it, less what a file's name cannot hold."""
        if self.lms != "Moodle":
            return []
        alike = self._groups.get(_as_file_name(group), {})
        return alike.get(group) or (next(iter(alike.values())) if len(alike) == 1 else [])

    def extensions_of(self, person: Person) -> list[str]:
        """The due times that Moodle gives them: by an extension, or by an override."""
        row = self.rows[person.row] if self.lms == "Moodle" else []
        granted = (_EXTENSION.search(row[at]) for at in columns(self.rows[0], "status") if row)
        own = (row[at] for at in columns(self.rows[0], "duedate") if row)
        return [found[1] for found in granted if found] + [due for due in own if fold(due)]

    def assignment_columns(self, title: str) -> tuple[list[int], list[int]]:
        """In Canvas's gradebook: those with this title, and all."""
        header, first = self.rows[0], columns(self.rows[0], "section")[0] + 1
        titles = {at: fold(re.sub(r"\W\d+\W$", "", header[at])) for at in range(first, len(header))}
        return [at for at in titles if titles[at] == fold(title)], list(titles)

    def is_excused(self, person: Person, column: int) -> bool:
        return fold(self.rows[person.row][column]) in ("ex", "excused")

    @cached_property
    def _groups(self) -> dict[str, dict[str, list[Person]]]:
        """In another language, their column is one of those between the name and the grade."""
        header = self.rows[0]
        unnamed = range(2, (maximum_column(self.rows) or 0) - 1)
        places = columns(header, "group") or ([] if columns(header, "identifier") else unnamed)
        found: dict[str, dict[str, list[Person]]] = defaultdict(dict)
        for person in self.people:
            for cell in {self.rows[person.row][at] for at in places} - {"", person.name}:
                found[_as_file_name(cell)].setdefault(cell, []).append(person)
        return found


def _as_file_name(group: str) -> str:
    return re.sub(r"""[\s_&<>"`|':\\/*?]""", "", unicodedata.normalize("NFC", group))


def fold(text: str) -> str:
    """Letters and digits alone, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def id_key(text: str) -> str:
    """An id without its case, Brightspace's #, or the zeros that a spreadsheet drops."""
    text = text.removeprefix("#")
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
