"""Tells a later copy of a file from another part of the same submission."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from lis640.intake.layouts import LmsFile
from lis640_grader.errors import InputError
from lis640_grader.reading import submission_from_files
from lis640_grader.reading.kinds import COPY_MARK, READABLE, SOURCES, is_unnamed_notebook, kind_of

_COPY_MARKS = re.compile(rf"{COPY_MARK}+(?=(?:\.tar|\.ipynb|\.py)?\.\w+$|$)")
_DEFINITION = re.compile(rb'(?:^|"|\\n)(?:def|class) +(\w+)', re.MULTILINE)


def original_name(name: str) -> str:
    return _COPY_MARKS.sub("", name)


def defined_names(files: Mapping[str, bytes], path: str) -> set[bytes]:
    """The top-level functions and classes of a script or a notebook, at a glance."""
    with suppress(InputError):
        if kind_of(path) in SOURCES or is_unnamed_notebook(files, path):
            return set(_DEFINITION.findall(files[path])) - {b"main"}
    return set()


def is_damaged(files: Mapping[str, bytes], path: str) -> bool:
    """Whether a file of code or an archive is empty or cut short, as after a failed upload."""
    if kind_of(path) not in READABLE and not is_unnamed_notebook(files, path):
        return False
    try:
        return not any(submission_from_files("", {path: files[path]}).texts)
    except InputError:
        return True


def newest_copies(uploads: Sequence[LmsFile], files: Mapping[str, bytes]) -> list[LmsFile]:
    """Leaves out each file of which the student handed in a later version."""
    kept: list[LmsFile] = []
    for upload in sorted(uploads, key=_age, reverse=True):
        if not any(_replaces(newer, upload, files) for newer in kept):
            kept.append(upload)
    # Of two under one name, the newer is damaged.
    return list({upload.file: upload for upload in kept}.values())


def _age(upload: LmsFile) -> tuple[int, list[int]]:
    marks = "".join(_COPY_MARKS.findall(upload.file))
    return upload.order, [int(number) for number in re.findall(r"\d+", marks)]


def _replaces(newer: LmsFile, older: LmsFile, files: Mapping[str, bytes]) -> bool:
    """part-2.py does not replace part-1.py, as long as they define different things."""
    if original_name(newer.file).casefold() != original_name(older.file).casefold():
        return False
    if is_damaged(files, newer.path):
        return False
    if newer.file == older.file:
        return True
    ours, theirs = defined_names(files, newer.path), defined_names(files, older.path)
    return not (ours or theirs) or bool(ours & theirs)
