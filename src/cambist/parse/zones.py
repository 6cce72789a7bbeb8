"""Time zones: IANA names and offsets."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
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


def parse_zone(text: str, name: str = "timezone") -> tzinfo:
    key = text.strip().lower()
    if key in ("utc", "z", "gmt"):
        return UTC
    if offset := _OFFSET.fullmatch(key):
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        if span <= timedelta(hours=14):
            return timezone(-span if offset[1] == "-" else span)
    if known := _NICKNAMES.get(key) or _iana_names().get(key.replace(" ", "_")):
        return ZoneInfo(known)
    raise InvalidArgument(f"{name} {quoted(text)} is not a time zone. Use a name like Asia/Taipei, or +08:00.")


def machine_zone(now: datetime) -> tzinfo:
    return timezone(now.astimezone().utcoffset() or timedelta())


def zone_name(zone: tzinfo) -> str:
    return str(zone).removeprefix("UTC") or "UTC" if isinstance(zone, timezone) else str(zone)


@cache
def _iana_names() -> dict[str, str]:
    # EST is a fixed offset in the database, but people write it in summer too.
    return {name.lower(): name for name in available_timezones() if "/" in name or name in ("CET", "EET", "WET")}
