"""Due times, extensions, and what lateness costs."""

import math
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any

from msgspec import Meta, Struct

from lis640_grader.errors import InputError

DAY = timedelta(days=1)
MAX_EXTENSION_DAYS = 1000


class LateTable(Struct, frozen=True, forbid_unknown_fields=True):
    """The `[late]` table of an assignment file."""

    percent_per_day: Annotated[float, Meta(ge=0, le=100)] = 0
    grace_minutes: Annotated[float, Meta(ge=0, le=100_000)] = 0
    max_days: Annotated[int, Meta(ge=0)] | None = None


class Lateness(Struct, frozen=True):
    days: int = 0
    share_lost: float = 0
    doubt: str = ""  # why it is not known


class LatePolicy(Struct, frozen=True):
    due: datetime
    rules: LateTable
    extensions: dict[str, datetime]

    def days_late(self, submitted: datetime, due: datetime) -> int:
        """Days begun. A time without a zone is on the clock of `due`, whose whole minute counts."""
        if submitted.tzinfo and not due.tzinfo:
            raise InputError(
                "The time of handing in has a time zone, so `due` needs one too, as in "
                f"due = {self.due:%Y-%m-%dT%H:%M:%S}-05:00."
            )
        submitted = submitted.replace(
            second=0, microsecond=0, tzinfo=submitted.tzinfo or due.tzinfo
        )
        overdue = submitted - due
        return (
            math.ceil(overdue / DAY) if overdue > timedelta(minutes=self.rules.grace_minutes) else 0
        )

    def lateness(self, submitted: datetime, extended: datetime | None) -> Lateness:
        days = self.days_late(submitted, extended or self.due)
        if self.rules.max_days is not None and days > self.rules.max_days:
            return Lateness(days, 1)
        return Lateness(days, min(1, days * self.rules.percent_per_day / 100))

    @property
    def costs_anything(self) -> bool:
        return self.rules.percent_per_day > 0 or self.rules.max_days is not None


def late_policy(due: Any, rules: LateTable, extensions: Mapping[str, Any]) -> LatePolicy | None:
    """From the keys `due`, `late` and `extensions` of a TOML file."""
    if due is None:
        if extensions or rules != LateTable():
            raise InputError("`late` and `extensions` need a due time: due = 2030-01-31T23:59:00.")
        return None
    deadline = _deadline("`due`", due)
    return LatePolicy(
        deadline, rules, {who: _extended(deadline, who, to) for who, to in extensions.items()}
    )


def parse_time(text: str) -> datetime:
    """A time from a spreadsheet. One whose day and month could be swapped is refused."""
    from dateutil import parser

    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    try:
        # A part that the text lacks comes from the default, so that the readings differ too.
        one: datetime = parser.parse(text, default=datetime(2000, 1, 1), dayfirst=False)
        other = parser.parse(text, default=datetime(2004, 3, 3), dayfirst=not text[:4].isdigit())
    except (ValueError, OverflowError):
        raise InputError(f"The time '{text}' cannot be read: write 2030-01-31 23:59.") from None
    if one != other:
        raise InputError(f"The time '{text}' can be read in two ways: write 2030-01-31 23:59.")
    return one


def _extended(due: datetime, who: str, value: Any) -> datetime:
    if type(value) in (int, float) and 0 <= value <= MAX_EXTENSION_DAYS:
        return due + timedelta(days=value)
    deadline = _deadline(f"The extension of {who}", value, ", or a number of days")
    return deadline.replace(tzinfo=deadline.tzinfo or due.tzinfo)


def _deadline(what: str, value: Any, alternative: str = "") -> datetime:
    """A day alone means its last minute."""
    if isinstance(value, str):
        value = parse_time(value) if ":" in value else parse_time(value).date()
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time(23, 59))
    raise InputError(f"{what} must be a time, such as 2030-01-31T23:59:00{alternative}.")
