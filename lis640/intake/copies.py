"""Tells two attempts at the same work from two parts of one submission."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from lis640.intake.layouts import Upload
from lis640_grader.errors import InputError

MANY = 6  # more scripts, notebooks and folders than one student hands in side by side
# Canvas adds -1 to a name that it has seen before, and a browser adds (1).
_COPY_MARKS = re.compile(r"(?:-\d{1,2}| ?\(\d{1,2}\))+(?=\.\w+$|$)")
_CODE = (".py", ".ipynb", ".zip")
_DEFINITION = re.compile(rb'(?:^|"|\\n)(?:def|class) +(\w+)', re.MULTILINE)


def original_name(name: str) -> str:
    return _COPY_MARKS.sub("", name)


def defined_names(files: Mapping[str, bytes], path: str) -> set[bytes]:
    """The top-level functions and classes of a script or a notebook, at a glance."""
    if path.lower().endswith((".py", ".ipynb")):
        with suppress(InputError):
            return set(_DEFINITION.findall(files[path])) - {b"main"}
    return set()


def newest_copies(uploads: Sequence[Upload], files: Mapping[str, bytes]) -> list[Upload]:
    """Leaves out each file of which the student handed in a later version."""
    kept: list[Upload] = []
    for upload in sorted(uploads, key=_age, reverse=True):
        if not any(_replaces(newer, upload, files) for newer in kept):
            kept.append(upload)
    return kept


def without_look_alikes(
    uploads: Sequence[Upload], files: Mapping[str, bytes], known: Collection[str]
) -> list[Upload]:
    """Names such as lis_640_9081234_ann.py fit Canvas's pattern, and must not merge students.

    Canvas gives each file its own number, and a class is seldom one new student with rival files.
    """
    canvas = [upload for upload in uploads if upload.lms == "Canvas"]
    owners = {upload.owner for upload in canvas}
    alone = len(owners) == 1 and owners.isdisjoint(known)
    suspects = defaultdict(list)
    for upload in canvas:
        if upload.file == original_name(upload.file) and upload.file.lower().endswith(_CODE):
            suspects[upload.owner, 0 if alone else upload.order].append(upload)
    false = {owner for (owner, _), group in suspects.items() if _are_rivals(group, files)}
    return [u for u in uploads if not (u.lms == "Canvas" and u.owner in false)]


def _are_rivals(uploads: Sequence[Upload], files: Mapping[str, bytes]) -> bool:
    """A notebook and its export as a script are not. Nor are the files of an unpacked zip."""
    uploads = [upload for upload in uploads if "/" not in upload.file]
    if not 1 < len(uploads) < MANY:
        return len(uploads) >= MANY
    names = [(u.file[-2:], name) for u in uploads for name in defined_names(files, u.path) or [b""]]
    return len(set(names)) < len(names)


def _age(upload: Upload) -> tuple[int, list[int]]:
    marks = "".join(_COPY_MARKS.findall(upload.file))
    return upload.order, [int(number) for number in re.findall(r"\d+", marks)]


def _replaces(newer: Upload, older: Upload, files: Mapping[str, bytes]) -> bool:
    """part-2.py does not replace part-1.py, as long as they define different things."""
    if original_name(newer.file).casefold() != original_name(older.file).casefold():
        return False
    if newer.file == older.file:
        return True
    ours, theirs = defined_names(files, newer.path), defined_names(files, older.path)
    return not (ours or theirs) or bool(ours & theirs)
