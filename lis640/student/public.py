"""The public cases that students check against: from a kit, or from the course itself."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from lis640.storage.seeds import PUBLIC_SEED
from lis640.storage.stored import decode_stored
from lis640.student.kits import KIT_FILE, has_course, installed_kits
from lis640.student.scheme import Scheme
from lis640_grader.errors import InputError
from lis640_grader.listing import Listing
from lis640_grader.questions.model import Form
from lis640_grader.sandbox import Limits

if TYPE_CHECKING:  # A kit has no course.
    from lis640.course.exercises import Course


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

    @property
    def written(self) -> Sequence[str] | None:
        """The tasks that a person marks. None where that is not known, as in a kit of 0.1.0."""

    def scheme_for(self, names: Sequence[str], called: Sequence[str]) -> Scheme: ...


@dataclass(frozen=True)
class Kit:
    """`scheme` has public keys, and no questions: of those, a kit knows only the forms."""

    title: str
    listings: tuple[Listing, ...]
    scheme: Scheme
    forms: dict[str, Form] = field(default_factory=dict)
    written: Sequence[str] | None = None
    is_exam: bool = False

    @cached_property
    def topics(self) -> dict[str, str]:
        keyed = {key.name for key in self.scheme.keys}
        return {listing.name: listing.topic for listing in self.listings if listing.name in keyed}

    @property
    def assigned(self) -> Sequence[str]:
        return self.scheme.names

    def scheme_for(self, names: Sequence[str], called: Sequence[str]) -> Scheme:
        return replace(self.scheme, names=tuple(names))


@dataclass(frozen=True)
class PublicCourse:
    """The course's own cases, with the settings of an assignment if there is one."""

    course: "Course"
    title: str = ""
    assigned: Sequence[str] = ()
    forms: dict[str, Form] = field(default_factory=dict)
    points: dict[str, float] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    written: Sequence[str] | None = None

    @cached_property
    def topics(self) -> dict[str, str]:
        return {name: listing.topic for name, listing in self.course.listings.items()}

    def scheme_for(self, names: Sequence[str], called: Sequence[str]) -> Scheme:
        keys = self.course.keys([*names, *called], PUBLIC_SEED, self.points)
        return Scheme(tuple(names), keys, self.limits)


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
        from lis640.course.exercises import Course

        return PublicCourse(Course())
    return max(map(read_kit, kits), key=lambda kit: sum(name in code for name in kit.topics))
