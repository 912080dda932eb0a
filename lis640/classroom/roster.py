"""A class list: one of the instructor's own, a Canvas gradebook, or a Moodle grading worksheet."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from lis640.classroom.records import Lms
from lis640.classroom.sheets import Rows, read_sheets
from lis640_grader.errors import InputError

# Headers, folded. Where a list has several kinds of id, the first here is the student's `id`.
_IDS = (
    r"(student|stu)?(id|identifier)|s?uid|sid|student(number|no|nr|num|idnumber|idno)"
    r"|id(number|no)|(university|campus|school)id|(matric|matrikel|registration|roll).*",
    r"sisuserid|(canvas|moodle|lms)?(user)?id|orgdefinedid",
    r"(sis)?login(id|name)?|user(name)?|netid",
    r"(student)?e?mail(address)?",
)
_FULL, _FIRST = r"(student|full|display)?name|student", r"(first|given|fore)names?|first|vorname"
_LAST, _TIME = r"(last|family|sur)name|last|nachname", r"submitted(at|on)?|submissiontime|handedin"
_PARTICIPANT = re.compile(r"(\D*[^\W\d_]\D*?)(\d+)")
_NOT_A_STUDENT = re.compile("pointspossible|studenttest|teststudent")
_REMARK = re.compile(r"(grand )?(totals?|count|average|mean)\b|#|.*: ", re.IGNORECASE)
MAX_TITLE_ROWS = 30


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


def read_roster(path: Path) -> Roster:
    for rows in read_sheets(path):
        if (start := _header_index(rows)) is not None:
            lms = _lms(rows[start:])
            people = _distinct(path, _people(rows[start:], lms), start + 1)
            if not people:
                raise InputError(f"{path} has a header, but lists no student.")
            return Roster(people, lms, rows[start:])
    raise InputError(
        f"{path} has no header row that names a column of students. "
        "Name one of them id, student id, username, email or name."
    )


def fold(text: str) -> str:
    """Letters and digits alone, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def columns(header: list[str], pattern: str) -> list[int]:
    return [index for index, title in enumerate(header) if re.fullmatch(pattern, fold(title))]


def maximum_column(rows: Rows) -> int | None:
    """In a Moodle worksheet of any language: the last column that repeats one positive number."""
    if named := columns(rows[0], "maximumgrade"):
        return named[0]
    body = [row for row in rows[1:] if _PARTICIPANT.fullmatch(row[0])]
    for index in reversed(range(3, len(rows[0]) - 2)):
        values = {row[index] for row in body}
        if len(values) == 1 and re.fullmatch(r"[1-9]\d*([.,]\d+)?", values.pop()):
            return index
    return None


def _header_index(rows: Rows) -> int | None:
    """The row that names the most columns: a title above it may name one too."""
    pattern = "|".join([*_IDS, _FULL, _FIRST, _LAST])
    counts = [len(columns(row, pattern)) for row in rows[:MAX_TITLE_ROWS]]
    if any(counts):
        return counts.index(max(counts))
    wide = (index for index, row in enumerate(rows[:MAX_TITLE_ROWS]) if sum(map(bool, row)) > 5)
    start = next(wide, None)
    return start if start is not None and _lms(rows[start:]) == "Moodle" else None


def _lms(rows: Rows) -> Lms:
    header = [fold(title) for title in rows[0]]
    starts = header[:2] == ["student", "id"] or header[:3] == ["lastname", "firstname", "id"]
    if starts and "section" in header:
        return "Canvas"
    words = {match[1] for row in rows[1:] if (match := _PARTICIPANT.fullmatch(row[0]))}
    # Ids such as s123 look like participants too, but they are not a word.
    if len(words) == 1 and (word := words.pop()) and (len(word) > 4 or not word.isascii()):
        if header[0] == "identifier" and fold(word) == "participant":
            return "Moodle"
        if not columns(rows[0], _FULL) and maximum_column(rows):
            return "Moodle"
    return ""


def _meanings(rows: Rows, lms: Lms) -> tuple[list[int], list[int], list[int]]:
    """The columns that hold ids, the parts of a name, and times."""
    header = rows[0]
    ids = list(dict.fromkeys(index for pattern in _IDS for index in columns(header, pattern)))
    names = columns(header, _FIRST)[:1] + columns(header, _LAST)[:1]
    names = names if len(names) == 2 else columns(header, _FULL)[:1] + names
    times = columns(header, _TIME)
    if lms == "Moodle":
        ids, names = list(dict.fromkeys([0, *ids])), names or [1]
        after = range((maximum_column(rows) or len(header)) + 1, len(header))
        times = columns(header, "lastmodifiedsubmission") or [
            index for index in after if any(re.search(r"\d:\d\d", row[index]) for row in rows)
        ]
    return ids, names, times


def _people(rows: Rows, lms: Lms) -> Iterator[Person]:
    header = rows[0]
    ids, names, times = _meanings(rows, lms)
    for number, row in enumerate(rows):
        keys = [re.sub(r"^(\d+)\.0$", r"\1", row[index]) for index in ids if fold(row[index])]
        name = " ".join(" ".join(row[index] for index in names).split())
        if row == header or not (keys or name) or _NOT_A_STUDENT.fullmatch(fold(name)):
            continue
        if _is_remark(row, keys, name, lms):
            continue
        if lms == "Moodle":
            keys[0] = _PARTICIPANT.sub(r"\2", keys[0])
        submitted = row[times[0]].strip("-") if times else ""
        yield Person(keys[0] if keys else name, name, tuple(keys[1:]), submitted, number)


def _is_remark(row: list[str], keys: list[str], name: str, lms: Lms) -> bool:
    """Such as a total under the list, or Canvas's row on posting."""
    if lms:
        return not (_PARTICIPANT.fullmatch(row[0]) if lms == "Moodle" else keys)
    return not (keys and name) and bool(_REMARK.match(name or keys[0]))


def _distinct(path: Path, people: Iterable[Person], header_line: int) -> tuple[Person, ...]:
    """A student may be listed twice, as for two sections. Two students may not share an id."""
    found: dict[str, Person] = {}
    for person in people:
        first = found.setdefault(person.id, person)
        lines = f"rows {first.row + header_line} and {person.row + header_line}"
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id):
            raise InputError(
                f"{path}, row {person.row + header_line}: a spreadsheet has rounded the id to "
                f"{person.id}. Download the list again, and keep its ids as text."
            )
        if first is not person and person.id == person.name:
            raise InputError(f"{path}: {lines} both name {person.name}. Add a column of ids.")
        if fold(first.name) != fold(person.name):
            raise InputError(f"{path}: {lines} give the id {person.id} to two students.")
    return tuple(found.values())
