"""The public cases that students check against: from a kit, or from the course itself."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

from lis640.storage.seeds import PUBLIC_SEED
from lis640.storage.stored import decode_stored
from lis640.student.kits import KIT_FILE, has_course, installed_kits
from lis640.student.scheme import Scheme
from lis640_grader.errors import InputError
from lis640_grader.listing import Listing
from lis640_grader.questions.model import Form


class Public(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def topics(self) -> dict[str, str]:
        """The topic of each exercise that can be checked."""

    @property
    def assigned(self) -> Sequence[str]:
        """The exercises that earn marks. There are none without an assignment."""

    @property
    def forms(self) -> dict[str, Form]:
        """What the answer to each question looks like."""

    def scheme_for(self, names: Sequence[str], called: Sequence[str]) -> Scheme: ...


@dataclass(frozen=True)
class Kit:
    """`scheme` has public keys, and no questions: of those, a kit knows only the forms."""

    title: str
    listings: tuple[Listing, ...]
    scheme: Scheme
    forms: dict[str, Form] = field(default_factory=dict)

    @cached_property
    def topics(self) -> dict[str, str]:
        keyed = {key.name for key in self.scheme.keys}
        return {listing.name: listing.topic for listing in self.listings if listing.name in keyed}

    @property
    def assigned(self) -> Sequence[str]:
        return self.scheme.names

    def scheme_for(self, names: Sequence[str], called: Sequence[str]) -> Scheme:
        return replace(self.scheme, names=tuple(names))


class PublicCourse:
    def __init__(self, path: Path | None = None) -> None:
        if not has_course():
            raise InputError("A student kit knows its own assignment, and needs no file for it.")
        from lis640.assessment.source import Assignment

        self._assignment = Assignment(path)
        self.title, self.assigned = self._assignment.file.title, self._assignment.names
        self.topics = {n: found.topic for n, found in self._assignment.course.listings.items()}
        self.forms = {n: asked.answer.form for n, asked in self._assignment.questions.items()}

    def scheme_for(self, names: Sequence[str], called: Sequence[str]) -> Scheme:
        return self._assignment.scheme(names, PUBLIC_SEED, called)


def read_kit(place: Path) -> Kit:
    """From an installed kit's folder, or from its wheel."""
    try:
        if place.is_dir():
            data = (place / KIT_FILE).read_bytes()
        else:
            data = zipfile.Path(place, f"{place.name.partition('-')[0]}/{KIT_FILE}").read_bytes()
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        raise InputError(f"{place} is damaged or incomplete. Download it again.") from error
    return decode_stored(data, Kit, str(place))


def public_for(code: str) -> Public:
    """The installed kit that this code names, or else the course, or else the kit that fits."""
    kits = installed_kits()
    if named := [kit for kit in kits if f'"{kit.name}"' in code]:
        return read_kit(named[0])
    if has_course():
        return PublicCourse()
    return max(map(read_kit, kits), key=lambda kit: sum(name in code for name in kit.topics))
