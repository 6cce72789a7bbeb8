"""Reads time zones: IANA names, offsets and the abbreviations that have one meaning."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from cambist.model.errors import InvalidArgument, quoted

_OFFSET = re.compile(r"(?:utc|gmt)? ?([-+])([0-9]{1,2})(?::?([0-5][0-9]))?")
_NICKNAMES = {
    "北京时间": "Asia/Shanghai",
    "北京時間": "Asia/Shanghai",
    "asia/beijing": "Asia/Shanghai",
    "台北時間": "Asia/Taipei",
    "台灣時間": "Asia/Taipei",
    "香港時間": "Asia/Hong_Kong",
}
# A summer name is one offset. People write the winter name all year, so that is the place. CST and IST are several.
_ABBREVIATIONS = {
    "cest": "+02:00",
    "mesz": "+02:00",
    "mez": "cet",
    "eest": "+03:00",
    "bst": "+01:00",
    "edt": "-04:00",
    "cdt": "-05:00",
    "mdt": "-06:00",
    "pdt": "-07:00",
    "est": "america/new_york",
    "pst": "america/los_angeles",
    "jst": "+09:00",
    "kst": "+09:00",
    "hkt": "+08:00",
    "sgt": "+08:00",
    "aest": "+10:00",
    "aedt": "+11:00",
}


def parse_zone(text: str, name: str = "timezone") -> tzinfo:
    """Read a zone. `name` says in an error where the text came from."""
    key = text.strip().lower()
    key = _ABBREVIATIONS.get(key, key)
    if key in ("utc", "z", "gmt"):
        return UTC
    if offset := _OFFSET.fullmatch(key):
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        if span <= timedelta(hours=14):
            return timezone(-span if offset[1] == "-" else span)
    if known := _NICKNAMES.get(key) or _iana_names().get(key.replace(" ", "_")):
        return ZoneInfo(known)
    raise InvalidArgument(f"{name} {quoted(text)} is not a time zone. Use a name like Asia/Taipei, or +08:00.")


@lru_cache(1024)
def is_zone(text: str) -> bool:
    """Tell whether `parse_zone` can read the text."""
    with suppress(InvalidArgument):
        return bool(parse_zone(text))
    return False


def machine_zone(now: datetime) -> tzinfo:
    """Return this computer's present offset."""
    return timezone(now.astimezone().utcoffset() or timedelta())


def zone_name(zone: tzinfo) -> str:
    """Name a zone as an answer shows it: `UTC`, `+08:00` or `Asia/Taipei`."""
    return str(zone).removeprefix("UTC") or "UTC" if isinstance(zone, timezone) else str(zone)


@cache
def _iana_names() -> dict[str, str]:
    # EST is a fixed offset in the database, but people write it in summer too.
    return {name.lower(): name for name in available_timezones() if "/" in name or name in ("CET", "EET", "WET")}
