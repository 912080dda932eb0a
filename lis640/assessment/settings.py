"""The keys of an assignment's or an exam's TOML file. Either kind takes them all."""

import json
import re
import textwrap
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from lis640.assessment.late import LateTable
from lis640.assessment.model import RubricItem, WrittenTask
from lis640.storage.stored import digest
from lis640_grader.errors import InputError
from lis640_grader.sandbox import Limits

FORMAT, MAX_POINTS = 1, 10_000
# What TOML makes of \frac, \beta, \theta, \rho and \nabla.
_EATEN_MACRO = re.compile(
    r"[\f\x08\r][a-z]+|\$[^$\n]*?(?P<macro>\t[a-z]+|\n(?:abla|eq|u|e)(?![a-z]))(?=[^$\n]*\$)"
)
_NOT_ON_PAPER = ("gpu", "due", "late", "extensions", "timezone")

Points = Annotated[float, Meta(gt=0, le=MAX_POINTS)]
Prose = Annotated[str, Meta(max_length=20_000)]
Title = Annotated[str, Meta(max_length=200)]
Names = str | list[str]


class LimitsTable(Struct, frozen=True, forbid_unknown_fields=True):
    cpu_seconds: Annotated[float, Meta(gt=0, le=86_400)] = Limits().cpu_seconds
    memory_mb: Annotated[int, Meta(ge=64, le=1_000_000)] = Limits().memory_mb


class WrittenTable(Struct, frozen=True, forbid_unknown_fields=True):
    prompt: Prose
    rubric: Prose | list[Prose | RubricItem] = []
    name: str = ""
    points: Points | None = None
    lines: Annotated[int, Meta(ge=1, le=30)] = 8

    def task(self, default_name: str, default_points: float) -> WrittenTask:
        name = self.name or default_name
        if not (name.isidentifier() and name.isascii() and len(name) <= 60):
            raise InputError(f"'{name}' cannot be a name. Use letters, digits and _.")
        rubric = tuple(
            RubricItem.from_line(prose(item))
            if isinstance(item, str)
            else replace(item, text=prose(item.text))
            for item in ([self.rubric] if isinstance(self.rubric, str) else self.rubric)
        )
        if not all(abs(item.points or 0) <= MAX_POINTS for item in rubric):
            raise InputError(f"The rubric of {name} has an item of over {MAX_POINTS:,} points.")
        points = self.points or default_points
        return WrittenTask(name, points, prose(self.prompt), rubric, self.lines)


class _Lists(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    questions: Names = []
    topics: Names = []
    draw: Annotated[int, Meta(ge=1)] | None = None
    exercises: Names = []
    written: list[WrittenTable] = []


class SectionTable(_Lists, frozen=True):
    title: Title = ""
    instructions: Prose = ""
    points: Points | None = None  # for each of its tasks


class Settings(_Lists, frozen=True):
    title: Title
    sections: list[SectionTable] = []
    instructions: Prose = ""
    include: Names = []
    wording: dict[str, Prose] = {}  # of exercises, in place of their docstrings
    points: dict[str, Annotated[float, Meta(ge=0, le=MAX_POINTS)]] = {}
    limits: LimitsTable = LimitsTable()
    gpu: bool = False
    due: Any = None  # a time or a day
    timezone: str = ""
    late: LateTable = LateTable()
    extensions: dict[str, Any] = {}
    versions: Annotated[int, Meta(ge=1, le=26)] = 3
    pool: Annotated[int, Meta(ge=1, le=100)] = 10
    page: Literal["letter", "a4"] = "letter"
    format: Annotated[int, Meta(le=FORMAT)] = FORMAT

    @property
    def all_sections(self) -> list[SectionTable]:
        """The lists at the top level make a first section, without a title."""
        first = SectionTable(**{key: getattr(self, key) for key in _Lists.__struct_fields__})
        return self.sections if first == SectionTable() else [first, *self.sections]

    @property
    def digest(self) -> str:
        """Of what a paper depends on. Built exams hold it, so the way it is made must stay."""
        sections = [replace(table, points=table.points or 1) for table in self.sections]
        values = msgspec.structs.asdict(replace(self, versions=1, sections=sections))
        printed = {key: value for key, value in values.items() if key not in _NOT_ON_PAPER}
        if not self.wording:  # as before there was such a key
            del printed["wording"]
        return digest(msgspec.json.encode(printed, order="sorted"))


def listed(names: Names) -> list[str]:
    return [name.strip() for name in ([names] if isinstance(names, str) else names)]


def prose(text: str) -> str:
    """A line break in a file saved on Windows is the same line break."""
    text = textwrap.dedent(text.replace("\r\n", "\n")).strip()
    if eaten := _EATEN_MACRO.search(text):
        macro = json.dumps(eaten["macro"] or eaten[0]).strip('"')
        raise InputError(
            f"Between double quotes, TOML takes the start of {macro} for a special character. "
            "Put text with LaTeX between 'single' quotes."
        )
    return text
