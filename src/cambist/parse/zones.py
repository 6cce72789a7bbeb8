"""Reads time zones: IANA names, offsets, places, and the abbreviations that have one meaning."""

import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from cambist.catalog.zones import ABBREVIATIONS, AMBIGUOUS_ZONES, PLACES
from cambist.model.errors import InvalidArgument, quoted

_OFFSET = re.compile(r"(?:utc|gmt)? ?([-+−])([0-9]{1,2})(?::?([0-5][0-9]))?")
# Programs add the zone's name to its offset: JavaScript in round brackets, Java in square ones, and Go after a space.
_OFFSET_AND_NAME = re.compile(r"((?:utc|gmt)?[-+][0-9]{2}:?[0-9]{2})(?: ?[(\[].*| [a-z]{3,5})")
_WORD_FOR_TIME = re.compile(r"(?: standard)? time$|(?:标准|標準)?(?:时间|時間)$")


@lru_cache(256)  # Every row of a file names its zone.
def parse_zone(text: str, name: str = "timezone") -> tzinfo:
    """Read a zone. `name` says in an error where the text came from."""
    key = " ".join(text.lower().split())
    if parts := _OFFSET_AND_NAME.fullmatch(key):
        key = parts[1]
    place = _WORD_FOR_TIME.sub("", key)
    key = (ABBREVIATIONS.get(place) or PLACES.get(place) or place).lower()
    if key in ("utc", "z", "gmt"):
        return UTC
    if offset := _OFFSET.fullmatch(key):
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        if span <= timedelta(hours=14):
            return timezone(span if offset[1] == "+" else -span)
    if is_ambiguous_zone(text):
        raise InvalidArgument(f"{name} {quoted(text)} is not one time zone. Use {meanings_of(text)}.")
    if known := _iana_names().get(key.replace(" ", "_")):
        return ZoneInfo(known)
    raise InvalidArgument(f"{name} {quoted(text)} is not a time zone. Use a name like Asia/Taipei, or +08:00.")


@lru_cache(1024)
def is_zone(text: str) -> bool:
    """Tell whether `parse_zone` can read the text."""
    with suppress(InvalidArgument):
        return bool(parse_zone(text))
    return False


@lru_cache(1024)
def is_utc(text: str) -> bool:
    """Tell whether the text names UTC, as `Z` and `+00:00` do."""
    return is_zone(text) and parse_zone(text) == UTC


def is_ambiguous_zone(text: str) -> bool:
    """Tell whether the text, such as `CST`, names several zones."""
    return text.strip().lower() in AMBIGUOUS_ZONES


def meanings_of(text: str) -> str:
    """List the zones that an ambiguous name may mean, for a message."""
    return " or ".join(AMBIGUOUS_ZONES.get(text.strip().lower(), ())) or "a name like Asia/Taipei"


def may_mean(text: str, zone: tzinfo, day: date) -> bool:
    """Tell whether an ambiguous name may mean this zone, going by their offsets on a day."""
    if not is_ambiguous_zone(text):
        return False
    meanings = AMBIGUOUS_ZONES[text.strip().lower()]
    return not meanings or any(have_same_offset(ZoneInfo(meaning), zone, day) for meaning in meanings)


def have_same_offset(one: tzinfo, other: tzinfo, day: date) -> bool:
    """Tell whether two zones' clocks agree at noon on a day."""
    noon = datetime.combine(day, time(12))
    return one.utcoffset(noon) == other.utcoffset(noon)


def machine_zone(now: datetime) -> tzinfo:
    """Return this computer's present offset."""
    return timezone(now.astimezone().utcoffset() or timedelta())


def zone_name(zone: tzinfo) -> str:
    """Name a zone as an answer shows it: `UTC`, `+08:00` or `Asia/Taipei`."""
    return str(zone).removeprefix("UTC") or "UTC" if isinstance(zone, timezone) else str(zone)


@cache
def _iana_names() -> dict[str, str]:
    """Each zone by its name in lower case, and by its city where no other zone has one of that name."""
    # EST is a fixed offset in the database, but people write it in summer too.
    names = {name.lower(): name for name in available_timezones() if "/" in name or name in ("CET", "EET", "WET")}
    regions = ("africa/", "america/", "asia/", "australia/", "europe/", "pacific/")
    cities = [(key.partition("/")[2], name) for key, name in names.items() if key.startswith(regions)]
    counts = Counter(city for city, _ in cities)
    compass_points = ("north", "south", "west")  # Australia's states, under their old names
    return {
        city: name for city, name in cities if counts[city] == 1 and len(city) > 3 and city not in compass_points
    } | names
