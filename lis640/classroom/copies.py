"""Tells two attempts at the same work from two parts of one submission."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from lis640.classroom.layouts import Upload
from lis640_grader.errors import InputError

MANY = 6  # more scripts, notebooks and folders than one student hands in side by side
# Canvas adds -1 to a name that it has seen before, and a browser adds (1).
_COPY_MARKS = re.compile(r"(?:-\d{1,2}| ?\(\d{1,2}\))+(?=\.\w+$|$)")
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


def look_alike(uploads: Sequence[Upload], files: Mapping[str, bytes]) -> bool:
    """Whether "one Canvas student" is a class with names such as lis_640_9081234_ann.py."""
    if len({upload.owner for upload in uploads}) != 1 or uploads[0].lms != "Canvas":
        return False
    firsts = [upload for upload in uploads if upload.file == original_name(upload.file)]
    defined = [(u.file[-2:], name) for u in firsts[:MANY] for name in defined_names(files, u.path)]
    return len(firsts) >= MANY or len(set(defined)) < len(defined)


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
