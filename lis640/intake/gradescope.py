"""Who made each submission of a Gradescope export, and when."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import msgspec
import yaml
from msgspec import Struct, field
from msgspec.structs import replace

from lis640.assessment.times import readings_of
from lis640.gradebook.receipts import Receipt
from lis640.intake.layouts import GRADESCOPE_METADATA
from lis640_grader.errors import InputError


class _Submitter(Struct):
    name: str = field(name=":name", default="")
    sid: str = field(name=":sid", default="")
    email: str = field(name=":email", default="")


class _Entry(Struct):
    submitters: list[_Submitter] = field(name=":submitters", default_factory=list)
    created_at: str = field(name=":created_at", default="")


def with_submitters(receipts: list[Receipt], files: Mapping[str, bytes]) -> list[Receipt]:
    """One submission for each member of a group, and only the newest of each student."""
    entries = _metadata(files)
    students: dict[tuple[str, ...], Receipt] = {}
    for receipt in sorted(
        receipts, key=lambda receipt: (receipt.order, len(receipt.id), receipt.id)
    ):
        entry = next((entries[key] for key in _keys_of(receipt) if key in entries), None)
        for own in _for_each(entry, receipt) if entry and entry.submitters else [receipt]:
            students[own.lms, own.id, *own.aliases] = own
    sharing = defaultdict(list)
    for receipt in students.values():
        sharing[receipt.id].append(receipt)
    return [h if len(same) == 1 else _by_email(h) for same in sharing.values() for h in same]


def _keys_of(receipt: Receipt) -> list[str]:
    """An export of single files is keyed by their names, and one of folders by theirs."""
    if receipt.lms == "Gradescope":
        return [f"submission_{receipt.id}", receipt.id]
    paths = [] if receipt.lms else sorted(receipt.files.values())
    return [*(path.partition("/")[0] for path in paths), *map(_key, paths)]


def _key(path: str) -> str:
    top, slash, _ = path.partition("/")
    return top if slash else posixpath.splitext(top)[0]


def _for_each(entry: _Entry, receipt: Receipt) -> Iterator[Receipt]:
    with suppress(InputError):
        receipt = replace(
            receipt, submitted=readings_of(entry.created_at)[0].replace(microsecond=0)
        )
    for who in entry.submitters:
        id = who.sid or who.email or receipt.id
        yield replace(
            receipt,
            lms="Gradescope",
            id=id,
            name=who.name,
            aliases=(who.email,) if who.email else (),
        )


def _by_email(receipt: Receipt) -> Receipt:
    doubt = f"Another student has the same student id, {receipt.id}."
    id = receipt.aliases[0] if receipt.aliases else receipt.id
    return replace(receipt, id=id, doubts=(*receipt.doubts, doubt))


def _metadata(files: Mapping[str, bytes]) -> dict[str, _Entry]:
    """A file of this name within a submission is a student's, and says nothing."""
    entries: dict[str, _Entry] = {}
    for path in files:
        if posixpath.basename(path) == GRADESCOPE_METADATA and not re.search(
            r"submission_\d+/", path
        ):
            # The base loader makes nothing but text, so an id keeps its leading zeros.
            loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
            try:
                entries |= msgspec.convert(yaml.load(files[path], loader) or {}, dict[str, _Entry])
            except (yaml.YAMLError, msgspec.ValidationError) as error:
                raise InputError(f"{path} is not as Gradescope writes it: {error}") from None
    stems = Counter(map(_key, entries))
    return {_key(name): entries[name] for name in entries if stems[_key(name)] == 1} | entries
