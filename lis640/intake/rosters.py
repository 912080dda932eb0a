"""Reads a class list: one of the instructor's own, a Canvas gradebook or a Moodle worksheet."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.roster import (
    PARTICIPANT,
    Lms,
    Person,
    Roster,
    columns,
    fold,
    id_key,
    maximum_column,
)
from lis640.gradebook.linking import link
from lis640.gradebook.receipts import Receipt
from lis640.storage.spreadsheets import Rows, read_sheets
from lis640_grader.errors import InputError

# Headers, folded. Where a list has several kinds of id, the first here is the student's `id`.
_IDS = (
    r"(student|stu)?(id|identifier)|s?uid|sid|(university|campus|school)id|matric|roll"
    r"|(student|studentid|id|matric|matriculation|matrikel|registration|reg|roll)"
    r"(number|nummer|no|nr|num|id)",
    r"sisuserid|(canvas|moodle|lms)?(user)?id|orgdefinedid",
    r"(sis)?login(id|name)?|user(name)?|netid|anmeldename|benutzername",
    r"(student|adressede?|adresse)?(e?mail|courriel)(add?ress?e?)?|correo(electronico)?",
)
_FULL = r"(student|full|display)?name|student|.*(last(name)?first|first(name)?last)(name)?"
_FIRST, _LAST = r"(first|given|fore)name|first|vorname", r"(last|family|sur)name|last|nachname"
_TIME = r"submitted(at|on)?|submissiontime|handedin"
_NOT_A_STUDENT = re.compile("pointspossible|studenttest|teststudent")  # in Canvas's gradebook
_REMARK = re.compile(r"(grand )?(totals?\b|(count|average|mean)\b(?! [^\W\d]))|#|.*: ", re.I)
MAX_TITLE_ROWS = 30


def read_roster(path: Path) -> Roster:
    sheets, warning = read_sheets(path)
    return replace(_among(path, sheets), warning=warning)


def roster_after(stored: Roster | None, path: Path) -> Roster:
    """A list of times adds to an LMS's list, which the upload and its excuses depend on."""
    given = read_roster(path)
    if not (stored and stored.lms):
        return given
    if given.lms == stored.lms:  # an added time holds until the LMS's own changes
        own = {(person.id, person.submitted) for person in _people(stored.rows, stored.lms)}
        same = {person.id for person in given.people if (person.id, person.submitted) in own}
        return _with_times(given, {p.id: p.submitted for p in stored.people if p.id in same})
    if given.lms or not (timed := [person for person in given.people if person.submitted]):
        return given
    links = link([Receipt(p.id, name=p.name, aliases=p.aliases) for p in timed], stored)
    times = {found.id: p.submitted for p in timed if (found := links[p.id].person)}
    if strangers := [person.id for person in timed if not links[person.id].person]:
        raise InputError(
            f"{path} gives a time for '{strangers[0]}', which is not one student of the "
            f"{stored.lms} roster. Use the roster_id that grades.csv has."
        )
    return _with_times(stored, times)


def _with_times(roster: Roster, times: dict[str, str]) -> Roster:
    people = (replace(p, submitted=times.get(p.id, p.submitted)) for p in roster.people)
    return replace(roster, people=tuple(people))


def _among(path: Path, sheets: list[Rows]) -> Roster:
    for rows in sheets:
        if (start := _header_index(rows)) is not None:
            return _roster(path, _with_whole_names(path, rows[start:], start + 1), start + 1)
    for rows in sheets:
        if rows and len(rows[0]) == 1:  # a bare list
            are_names = any(" " in cell for (cell,) in rows)
            return _roster(path, [["name" if are_names else "id"], *rows], 0)
    raise InputError(
        f"{path} has no header row that names a column of students. "
        "Add one, and call a column id, student id, username, email or name."
    )


def _roster(path: Path, rows: Rows, header_line: int) -> Roster:
    lms = _lms(rows)
    if people := _distinct(path, _people(rows, lms), header_line):
        return Roster(people, lms, rows)
    raise InputError(f"{path} has a header, but lists no student.")


def _with_whole_names(path: Path, rows: Rows, header_line: int) -> Rows:
    """Typed into a CSV file without quotes, `Lee, Ann` falls into two cells."""
    width = max(index for index, title in enumerate(rows[0], 1) if title)
    for column in columns(rows[0], _FULL)[:1]:
        for line, row in enumerate(rows, header_line):
            if row[column] and " " not in row[column] and any(row[width : width + 1]):
                if width == 1:
                    return [[", ".join(filter(None, row[:2]))] for row in rows]
                raise InputError(
                    f"{path}, row {line}, has more cells than the header. Put a name that has a "
                    'comma in quotes, as in "Lee, Ann", or give every column a header.'
                )
    return rows


def _header_index(rows: Rows) -> int | None:
    """The row that names the most columns: a title above it may name one too."""
    top = [(at, row) for at, row in enumerate(rows[:MAX_TITLE_ROWS]) if any(row)]
    counts = [_titles_in(rows, at) for at, _ in top]
    if any(counts):
        best = counts.index(max(counts))
        return top[best + (counts[best + 1 : best + 2] == [max(counts)])][0]
    start = next((at for at, row in top if sum(map(bool, row)) > 5), None)
    return start if start is not None and _lms(rows[start:]) == "Moodle" else None


def _titles_in(rows: Rows, at: int) -> int:
    """A word that the row above or below repeats, such as the role Student, is no title."""
    near = rows[max(0, at - 1) : at] + rows[at + 1 : at + 2]
    named = columns(rows[at], "|".join([*_IDS, _FULL, _FIRST, _LAST]))
    return sum(all(row[column] != rows[at][column] for row in near) for column in named)


def _lms(rows: Rows) -> Lms:
    header = [fold(title) for title in rows[0]]
    starts = header[:2] == ["student", "id"] or header[:3] == ["lastname", "firstname", "id"]
    if starts and "section" in header:
        return "Canvas"
    words = {match[1] for row in rows[1:] if (match := PARTICIPANT.fullmatch(row[0]))}
    # Ids such as s123 look like participants too, but they are not a word.
    if len(words) == 1 and (word := words.pop()) and (len(word) > 4 or not word.isascii()):
        if header[0] == "identifier" and fold(word) == "participant":
            return "Moodle"
        if not columns(rows[0], f"{_FULL}|{_FIRST}|{_LAST}") and maximum_column(rows):
            return "Moodle"
    return ""


def _meanings(rows: Rows, lms: Lms) -> tuple[list[int], list[int], list[int]]:
    """The columns that hold ids, the parts of a name, and times."""
    header = rows[0]
    ids = list(dict.fromkeys(index for pattern in _IDS for index in columns(header, pattern)))
    # Addresses need no header that we know.
    ids += [at for at in range(len(header)) if at not in ids and _holds_addresses(rows, at)]
    names = columns(header, _FIRST)[:1] + columns(header, _LAST)[:1]
    names = names if len(names) == 2 else columns(header, _FULL)[:1] + names
    times = columns(header, _TIME)
    if lms == "Moodle":
        ids, names = list(dict.fromkeys([0, *ids])), names or [1]
        after = range((maximum_column(rows) or len(header)) + 1, len(header))
        times += (
            columns(header, "lastmodifiedsubmission")
            or [index for index in after if any(re.search(r"\d:\d\d", row[index]) for row in rows)][
                :1
            ]
        )
    return ids, names, times


def _holds_addresses(rows: Rows, column: int) -> bool:
    """One of each student's own, and not their tutor's."""
    cells = [row[column] for row in rows[1:] if row[column]]
    addresses = {cell for cell in cells if re.fullmatch(r"[^@\s]+@[^@\s]+\.\w+", cell)}
    return len(addresses) > len(cells) / 2 and len(addresses) > (len(rows) - 1) / 2


def _people(rows: Rows, lms: Lms) -> Iterator[Person]:
    header = rows[0]
    ids, names, times = _meanings(rows, lms)
    is_brightspace = any(
        all(row[at][:1] in "#" for row in rows[1:]) and any(row[at] for row in rows[1:])
        for at in ids
    )
    for number, row in enumerate(rows):
        keys = [re.sub(r"^(\d+)\.0$", r"\1", row[index]) for index in ids if fold(row[index])]
        keys = [key.removeprefix("#") for key in keys] if is_brightspace else keys
        name = " ".join(" ".join(row[index] for index in names).split())
        if row == header or not (keys or name) or _is_remark(row, keys, name, lms):
            continue
        if lms == "Moodle":
            keys[0] = PARTICIPANT.sub(r"\2", keys[0])
        submitted = next(filter(None, (row[at].strip("-") for at in times)), "")
        yield Person(keys[0] if keys else name, name, tuple(keys[1:]), submitted, number)


def _is_remark(row: list[str], keys: list[str], name: str, lms: Lms) -> bool:
    """Such as a total under the list, or Canvas's row on posting."""
    if lms == "Moodle":
        return not PARTICIPANT.fullmatch(row[0])
    if lms == "Canvas":
        return not keys or bool(_NOT_A_STUDENT.fullmatch(fold(name)))
    return not (keys and name) and bool(_REMARK.match(name or keys[0]))


def _distinct(path: Path, people: Iterable[Person], header_line: int) -> tuple[Person, ...]:
    """A student may be listed twice, as for two sections. Two students may not share an id."""
    found: dict[str, Person] = {}
    spellings: dict[tuple[str, str], Person] = {}
    for person in people:
        alike = spellings.setdefault((id_key(person.id), _words(person.name)), person)
        first = found.setdefault(alike.id, person)
        lines = f"rows {first.row + header_line} and {person.row + header_line}"
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id):
            raise InputError(
                f"{path}, row {person.row + header_line}: a spreadsheet has rounded the id to "
                f"{person.id}. Download the list again, and keep its ids as text."
            )
        if first is not person and person.id == person.name:
            raise InputError(f"{path}: {lines} both name {person.name}. Add a column of ids.")
        if _words(first.name) != _words(person.name):
            raise InputError(f"{path}: {lines} give the id {person.id} to two students.")
    return tuple(found.values())


def _words(name: str) -> str:
    return " ".join(sorted(map(fold, name.replace(",", " ").split())))
