"""Due times, extensions, and what lateness costs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct

from lis640.assessment.times import readings_of, zone_called, zones_at
from lis640_grader.errors import InputError

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
MAX_EXTENSION_DAYS = 1000
_ADD_ZONE = 'Give the assignment a zone, as in timezone = "America/Chicago", and grade again.'


class LateTable(Struct, frozen=True, forbid_unknown_fields=True):
    """The `[late]` table of an assignment file."""

    percent_per_day: Annotated[float, Meta(ge=0, le=100)] = 0
    grace_minutes: Annotated[float, Meta(ge=0, le=100_000)] = 0
    max_days: Annotated[int, Meta(ge=0)] | None = None


class Lateness(Struct, frozen=True):
    days: int = 0
    share_lost: float = 0
    doubt: str = ""  # why it may be more


class LatePolicy(Struct, frozen=True):
    due: datetime
    rules: LateTable
    extensions: dict[str, datetime]
    timezone: str = ""

    @property
    def zone(self) -> tzinfo | None:
        """The clock of times that name none."""
        return ZoneInfo(self.timezone) if self.timezone else self.due.tzinfo

    @property
    def costs_anything(self) -> bool:
        return self.rules.percent_per_day > 0 or self.rules.max_days is not None

    def lateness(
        self, readings: Sequence[datetime], extensions: Sequence[datetime] = ()
    ) -> Lateness:
        """By the kindest reading of the time, and the last due time. Others may leave a doubt."""
        dues = [self.due, *extensions]
        each = [min((sorted(self._days(one, due)) for due in dues), key=max) for one in readings]
        least, most = min(map(min, each)), max(map(max, each))
        if self._share_lost(least) == self._share_lost(most):
            return Lateness(least, self._share_lost(least))
        is_the_clock = not self.timezone and any(days[0] != days[-1] for days in each)
        cause = _ADD_ZONE if is_the_clock else "Its time can be read in several ways."
        return Lateness(
            least, self._share_lost(least), f"It is from {least} to {most} days late. {cause}"
        )

    def _share_lost(self, days: int) -> float:
        if self.rules.max_days is not None and days > self.rules.max_days:
            return 1
        return min(1, days * self.rules.percent_per_day / 100)

    def _days(self, submitted: datetime, due: datetime) -> Iterator[int]:
        """On each clock that may be the course's."""
        if self.timezone:
            zone = ZoneInfo(self.timezone)
            for fold in (0, 1):  # the hour that comes twice in autumn
                yield self._days_begun(_on(zone, submitted.replace(fold=fold)), _on(zone, due))
        elif submitted.tzinfo is None:  # it is on the clock of `due`
            clock = due.tzinfo or UTC
            yield self._days_begun(_on(clock, submitted), _on(clock, due))
        elif (due := due.replace(tzinfo=due.tzinfo or self.zone)).tzinfo is None:
            for hours in (-12, 14):
                yield self._days_begun(submitted, due.replace(tzinfo=timezone(hours * HOUR)))
        else:
            near = {self._days_begun(submitted + shift * HOUR, due) for shift in (-1, 1)}
            yield self._days_begun(submitted, due)
            if len(near) > 1 and submitted.utcoffset() != due.utcoffset() == self.due.utcoffset():
                # The clocks may have changed since it was due.
                yield from (
                    self._days_begun(submitted, due.replace(tzinfo=z)) for z in zones_at(self.due)
                )

    def _days_begun(self, submitted: datetime, due: datetime) -> int:
        """Calendar days on the clock of `due`, whose whole minute is on time."""
        submitted = submitted.replace(second=0, microsecond=0).astimezone(UTC)
        if submitted - due <= timedelta(minutes=self.rules.grace_minutes):
            return 0
        days = max(1, math.floor((submitted - due) / DAY))
        return days if submitted <= due + days * DAY else days + 1


def late_policy(
    due: Any, rules: LateTable, extensions: Mapping[str, Any], zone_name: str = ""
) -> LatePolicy | None:
    """From the keys `due`, `late`, `extensions` and `timezone` of a TOML file."""
    zone = zone_called(zone_name) if zone_name else None
    if due is None:
        if extensions or rules != LateTable():
            raise InputError("`late` and `extensions` need a due time: due = 2030-01-31T23:59:00.")
        return None
    deadline = _deadline("`due`", due, zone)
    extended = {who: _extended(deadline, who, to, zone) for who, to in extensions.items()}
    return LatePolicy(_fixed(deadline), rules, extended, zone.key if zone else "")


def _extended(due: datetime, who: str, value: Any, zone: ZoneInfo | None) -> datetime:
    if type(value) in (int, float) and 0 <= value <= MAX_EXTENSION_DAYS:
        return _fixed(due + timedelta(days=value))
    deadline = _deadline(f"The extension of {who}", value, zone, ", or a number of days")
    return _fixed(deadline.replace(tzinfo=deadline.tzinfo or due.tzinfo))


def _deadline(what: str, value: Any, zone: ZoneInfo | None, alternative: str = "") -> datetime:
    """A day alone means its last minute."""
    if isinstance(value, str):
        readings = readings_of(value, zone)
        is_a_day = readings[1:] == [readings[0].replace(hour=23, minute=59)]
        if len(readings) > 1 and not is_a_day:
            raise InputError(
                f"{what}, '{value}', can be read in several ways: write 2030-01-31 23:59."
            )
        value = readings[-1]
    elif isinstance(value, date) and not isinstance(value, datetime):
        value = datetime.combine(value, time(23, 59))
    if not isinstance(value, datetime):
        raise InputError(f"{what} must be a time, such as 2030-01-31T23:59:00{alternative}.")
    return _on(zone, value) if zone else value


def _on(zone: tzinfo, moment: datetime) -> datetime:
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _fixed(moment: datetime) -> datetime:
    """With its offset in place of its zone, as it is stored."""
    offset = moment.utcoffset()
    return moment if offset is None else moment.replace(tzinfo=timezone(offset))
