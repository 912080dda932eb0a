"""Reads times as people and programs write them. An ambiguous one has several readings."""

import functools
import re
import warnings
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from lis640_grader.errors import InputError, unknown_name

# dateutil gives GMT+1 the sign of POSIX, and drops letters that it does not know.
_ZONE = re.compile(
    r"(?P<clock>.*?(?:\d:\d\d(?:[.,]\d+)?(?: ?[ap]\.?m\b\.?)?|\d ?[ap]\.?m\b\.?))[ ,]*\(?"
    r"(?:(?:GMT|UTC?)? ?(?P<sign>[-+−])(?P<hours>\d\d??):?(?P<minutes>\d\d)?\)?(?: \(?[a-z ]+\)?)?"
    r"|(?P<place>[a-z]+/[\w/+-]+)\)?|(?P<letters>(?![ap]m\b)[a-z]{1,5})\)?)(?P<year> \d{4})?",
    re.IGNORECASE,
)
_EPOCH = datetime(1899, 12, 30)
_WRITE = "write 2030-01-31 23:59"


def readings_of(
    text: str, home: tzinfo | None = None, dayfirst: bool | None = None
) -> list[datetime]:
    """Letters such as CST mean the `home` zone, if that ever goes by them."""
    text = " ".join(text.split())
    if re.fullmatch(r"[4-6]\d{4}[.,]\d+", text):  # a spreadsheet's days since its epoch
        return [_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))]
    found = _ZONE.fullmatch(text)
    clocks = _clock_readings(
        found["clock"] + (found["year"] or "") if found else text, text, dayfirst
    )
    if not found:
        return clocks
    zoned = (clock.replace(tzinfo=zone) for clock in clocks for zone in _zones(found, clock, home))
    return list(dict.fromkeys(zoned))


def is_dayfirst(texts: Iterable[str]) -> bool | None:
    """What a column's dates, such as 13/02/2030, show of their order. None if it is open."""
    dates = filter(None, (re.match(r"(\d\d?)[-./](\d\d?)[-./]\d\d", text) for text in texts))
    shown = {int(found[1]) > 12 for found in dates if max(map(int, found.groups())) > 12}
    return shown.pop() if len(shown) == 1 else None


def zone_called(name: str) -> ZoneInfo:
    known = {zone.casefold(): zone for zone in _zone_names()}
    if (spelt := known.get(name.strip().replace(" ", "_").casefold())) is None:
        raise unknown_name(
            "time zone", name, known.values(), 'Write one such as "America/Chicago".'
        )
    return ZoneInfo(spelt)


def zones_at(moment: datetime) -> list[ZoneInfo]:
    """Those whose clocks then had its offset."""
    return [z for z in _all_zones() if moment.astimezone(z).utcoffset() == moment.utcoffset()]


def _clock_readings(clock: str, text: str, dayfirst: bool | None) -> list[datetime]:
    """A day alone may be any time of it."""
    from dateutil import parser

    def read(default: datetime, swap: bool, year: bool = False) -> datetime:
        with warnings.catch_warnings(action="error"):  # such as for a zone that it would drop
            found: datetime = parser.parse(clock, default=default, dayfirst=swap, yearfirst=year)
        return found

    try:
        # A part that the text lacks comes from the default, so that these differ.
        one, other = (
            read(datetime(year, 1 + year % 8, 1 + year % 8), False) for year in (2000, 2004)
        )
        swapped = one if clock[:4].isdigit() else read(one, swap=True)
    except (ValueError, OverflowError, Warning):
        raise InputError(f"The time '{text}' cannot be read: {_WRITE}.") from None
    if one != other or (one.tzinfo and re.search("[a-z][+-]", clock, re.IGNORECASE)):
        raise InputError(f"The time '{text}' is not whole, or not clear: {_WRITE}.")
    days = list(dict.fromkeys({None: [one, swapped], False: [one], True: [swapped]}[dayfirst]))
    if re.match(r"\d\d-\d\d-\d\d\b", clock):  # the year may be at either end
        days = list(dict.fromkeys([*days, read(one, False, year=True)]))
    has_hour = read(datetime(2000, 1, 1, 23), False).hour == one.hour
    return days if has_hour else [*days, *(day.replace(hour=23, minute=59) for day in days)]


def _zones(found: re.Match[str], clock: datetime, home: tzinfo | None) -> list[tzinfo]:
    if found["sign"]:
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        if offset > timedelta(hours=14):
            raise InputError(f"The time '{found[0]}' has an offset that no zone has.")
        return [timezone(offset if found["sign"] == "+" else -offset)]
    if found["place"]:
        return [zone_called(found["place"])]
    if (letters := found["letters"].upper()) in ("Z", "UT", "UTC", "GMT"):
        return [UTC]
    users = _users_of(letters, clock.year)
    near = [pair for pair in users if home and pair[1] == clock.replace(tzinfo=home).utcoffset()]
    own = [pair for pair in users if pair[0] == home] or near or users
    if not own:
        raise InputError(f"The time '{found[0]}' has a zone that is not known: add its offset.")
    # People write EST in summer too, when the clocks there are on EDT.
    offsets = {offset for zone, named in own for offset in (named, zone.utcoffset(clock) or named)}
    return [timezone(offset) for offset in sorted(offsets)]


@functools.cache
def _users_of(letters: str, year: int) -> list[tuple[ZoneInfo, timedelta]]:
    """Each zone that goes by these letters in winter or summer, with the offset that they mean."""
    days = (datetime(year, month, 15, tzinfo=zone) for zone in _all_zones() for month in (1, 7))
    named = (day for day in days if day.tzname() == letters)
    return [
        (day.tzinfo, day.utcoffset() or timedelta())
        for day in named
        if isinstance(day.tzinfo, ZoneInfo)
    ]


@functools.cache
def _zone_names() -> set[str]:
    return available_timezones()


@functools.cache
def _all_zones() -> list[ZoneInfo]:
    return [ZoneInfo(name) for name in sorted(_zone_names()) if "/" in name]
