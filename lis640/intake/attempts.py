"""Gathers the files that an LMS has named into one submission per student."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress

from msgspec.structs import replace

from lis640.gradebook.records import Handin
from lis640.intake.copies import newest_copies, original_name
from lis640.intake.layouts import Upload
from lis640.intake.plain import may_hold_code
from lis640_grader.errors import InputError

_RECEIPT_NAME = re.compile(r"Name: *(?P<name>.*) \((?P<login>[^()]+)\)")


def lms_handins(
    uploads: Iterable[Upload], files: Mapping[str, bytes], known: Collection[str]
) -> list[Handin]:
    """`known` are the ids of students who have handed in before."""
    owners: dict[tuple[str, str], list[Upload]] = defaultdict(list)
    for upload in uploads:
        owners[upload.lms, upload.owner].append(upload)
    title = _blackboard_title([owner for lms, owner in owners if lms == "Blackboard"], known)
    handins = [
        _blackboard(own, files, title) if lms == "Blackboard" else _handin(own, files)
        for (lms, _), own in owners.items()
    ]
    if any(handin.lms == "Gradescope" for handin in handins):
        from lis640.intake.gradescope import with_submitters

        handins = with_submitters(handins, files)
    return list(_kept_apart(handins))


def _handin(uploads: list[Upload], files: Mapping[str, bytes]) -> Handin:
    named = [upload for upload in uploads if upload.file]
    kept = named if len(named) > 100 else newest_copies(named, files)  # data, not attempts
    newest = max(uploads, key=lambda upload: upload.order)
    left_out = sorted({upload.file for upload in set(named) - set(kept)})
    return Handin(
        newest.owner,
        {_importable(upload, kept): upload.path for upload in kept},
        newest.lms,
        newest.name,
        order=newest.order,
        submitted=newest.time,
        flagged_late=newest.late,
        doubts=tuple(f"{file} was left out for a later version of it." for file in left_out),
    )


def _importable(upload: Upload, among: list[Upload]) -> str:
    """A notebook still imports `utils` after Canvas has renamed that to utils-1.py."""
    name = original_name(upload.file)
    if name == upload.file or not name.endswith(".py"):
        return upload.file
    return name if sum(original_name(other.file) == name for other in among) == 1 else upload.file


def _blackboard(uploads: list[Upload], files: Mapping[str, bytes], title: str) -> Handin:
    """The newest attempt with code. A receipt gives the name, and the login beyond doubt."""
    newest = max(uploads, key=lambda upload: (may_hold_code(upload.file), upload.order)).order
    handin = _handin([upload for upload in uploads if upload.order == newest], files)
    login, name = handin.id.removeprefix(title), ""
    for receipt in (upload for upload in uploads if not upload.file):
        with suppress(InputError):
            found = _RECEIPT_NAME.match(files[receipt.path][:500].decode("utf-8-sig", "replace"))
            if found and handin.id.endswith(f"_{found['login']}"):
                login, name = found["login"], found["name"]
    attempts = len({upload.order for upload in uploads})
    doubts = [f"Of {attempts} attempts, the newest with code was graded."] * (attempts > 1)
    return replace(handin, id=login, name=name, doubts=(*handin.doubts, *doubts))


def _blackboard_title(owners: list[str], known: Collection[str]) -> str:
    """What all of `<title>_<login>` start with, though both parts may hold underscores."""
    shared = os.path.commonprefix(owners)
    titles = [shared[: found.end()] for found in re.finditer("_", shared)]
    fitting = (t for t in titles if any(owner.removeprefix(t) in known for owner in owners))
    return next(fitting, titles[-1] if titles else "")


def _kept_apart(handins: list[Handin]) -> Iterator[Handin]:
    """Two systems may give two students the same number."""
    counts = Counter(handin.id for handin in handins)
    for handin in handins:
        if counts[handin.id] > 1:
            source = posixpath.basename(min(handin.files.values(), default=""))
            handin = replace(handin, id=f"{handin.id} ({handin.lms}, {source})")
        yield handin
