"""Gathers the files that an LMS has named into one submission per student."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress

from msgspec.structs import replace

from lis640.gradebook.receipts import Receipt
from lis640.intake.copies import is_damaged, newest_copies, original_name
from lis640.intake.layouts import LmsFile
from lis640_grader.errors import InputError
from lis640_grader.reading.kinds import is_unnamed_notebook, may_hold_code

_NOTICE_NAME = re.compile(r"Name: *(?P<name>.*) \((?P<login>[^()]+)\)")


def lms_receipts(
    uploads: Iterable[LmsFile], files: Mapping[str, bytes], known: Collection[str]
) -> list[Receipt]:
    """`known` are the ids of the roster, and of students who have handed in before."""
    owners: dict[tuple[str, str], list[LmsFile]] = defaultdict(list)
    for upload in uploads:
        owners[upload.lms, upload.owner].append(upload)
    title = _blackboard_title([owner for lms, owner in owners if lms == "Blackboard"], known)
    receipts = [
        _blackboard(own, files, title) if lms == "Blackboard" else _receipt(own, files)
        for (lms, _), own in owners.items()
    ]
    return list(_kept_apart(receipts))


def _receipt(uploads: list[LmsFile], files: Mapping[str, bytes]) -> Receipt:
    named = [upload for upload in uploads if upload.file]
    kept = named if len(named) > 100 else newest_copies(named, files)  # data, not attempts
    newest = max(uploads, key=lambda upload: upload.order)
    left_out = sorted({upload.file for upload in set(named) - set(kept)})
    return Receipt(
        newest.owner,
        {_importable(upload, kept): upload.path for upload in kept},
        newest.lms,
        newest.name,
        other_ids=min((upload.other_owners for upload in uploads), key=len),
        order=newest.order,
        submitted=newest.time,
        flagged_late=newest.late,
        doubts=tuple(f"{file} was left out for a later version of it." for file in left_out),
    )


def _importable(upload: LmsFile, among: list[LmsFile]) -> str:
    """A notebook still imports `utils` after Canvas has renamed that to utils-1.py."""
    name = original_name(upload.file)
    if name == upload.file or not name.endswith(".py"):
        return upload.file
    return name if sum(original_name(other.file) == name for other in among) == 1 else upload.file


def _blackboard(uploads: list[LmsFile], files: Mapping[str, bytes], title: str) -> Receipt:
    """The newest attempt with sound code. Its .txt notice gives the name, and the login."""
    code = [u for u in uploads if may_hold_code(u.file) or is_unnamed_notebook(files, u.path)]
    orders = {upload.order for upload in code} or {upload.order for upload in uploads}
    damaged = {u.order for u in code if len(orders) > 1 and is_damaged(files, u.path)}
    newest = max(orders - damaged or orders)
    receipt = _receipt([upload for upload in uploads if upload.order == newest], files)
    login, name = receipt.id.removeprefix(title), ""
    for notice in (upload for upload in uploads if not upload.file):
        with suppress(InputError):
            found = _NOTICE_NAME.match(files[notice.path][:500].decode("utf-8-sig", "replace"))
            if found and receipt.id.endswith(f"_{found['login']}"):
                login, name = found["login"], found["name"]
    doubts = receipt.doubts
    if (attempts := len({upload.order for upload in uploads})) > 1:
        doubts += (f"Of {attempts} attempts, the newest with code that can be read was graded.",)
        with suppress(InputError):  # handing in the same work again makes nobody late
            same = _contents(uploads, newest, files)
            first = min(at for at in {newest, *orders} if _contents(uploads, at, files) == same)
            receipt = replace(receipt, submitted=next(u.time for u in uploads if u.order == first))
    return replace(receipt, id=login, name=name, doubts=doubts)


def _contents(uploads: list[LmsFile], order: int, files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {u.file: files[u.path] for u in uploads if u.file and u.order == order}


def _blackboard_title(owners: list[str], known: Collection[str]) -> str:
    """What all of `<title>_<login>` start with, though both parts may hold underscores."""
    shared = os.path.commonprefix(owners)
    titles = [shared[: found.end()] for found in re.finditer("_", shared)]
    fits = {title: sum(owner.removeprefix(title) in known for owner in owners) for title in titles}
    return max(fits, key=fits.__getitem__) if any(fits.values()) else "".join(titles[-1:])


def _kept_apart(receipts: list[Receipt]) -> Iterator[Receipt]:
    """Two systems may give two students the same number."""
    counts = Counter(receipt.id for receipt in receipts)
    for receipt in receipts:
        if counts[receipt.id] > 1:
            source = posixpath.basename(min(receipt.files.values(), default=""))
            receipt = replace(receipt, id=f"{receipt.id} ({receipt.lms}, {source})")
        yield receipt
