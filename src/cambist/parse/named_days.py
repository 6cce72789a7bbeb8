"""Finds the date of a day that has a name: `last Christmas`, `New Year's Eve 2024`, `去年双十一`, `2025年春節`."""

import re
from datetime import date

from cambist.model.errors import InvalidArgument, quoted
from cambist.parse.without_year import latest

# A month and a day, or the country and the name under which the `holidays` package has it.
_Rule = tuple[int, int] | str
_NAMES: dict[_Rule, str] = {
    (1, 1): "new year's day|new years day|元旦",
    (2, 14): "valentine's day|valentines day",
    (5, 1): "五一劳动节|劳动节|勞動節",
    # 國慶 is 1 October in Hong Kong, and 10 October in Taiwan.
    (10, 1): "国庆节|国庆",
    (10, 10): "雙十節|双十节",
    (10, 31): "halloween",
    (11, 11): "singles day|singles' day|双十一|雙十一|双11|雙11",
    (12, 24): "christmas eve|平安夜",
    (12, 25): "christmas day|christmas|xmas|圣诞节|聖誕節|圣诞|聖誕|耶誕節",
    (12, 26): "boxing day",
    (12, 31): "new year's eve|new years eve|nye|跨年夜",
    "TW:Chinese New Year": "chinese new year|lunar new year|春节|春節|大年初一",
    "TW:Dragon Boat Festival": "端午节|端午節|端午",
    "TW:Mid-Autumn Festival": "中秋节|中秋節|中秋",
    "US:Thanksgiving Day": "thanksgiving day|thanksgiving|感恩节|感恩節",
}
_RULES = {name: rule for rule, names in _NAMES.items() for name in names.split("|")}
NAMED_DAY = (
    r"(?:(?P<last>last )|(?P<leading>[12][0-9]{3})[ 年]?的?)?"
    rf"(?P<name>{'|'.join(sorted(_RULES, key=len, reverse=True))})(?![a-z])"
    r"(?:,? (?:of |in )?(?P<year>[12][0-9]{3}))?(?:[那当當]天)?"
)
"""A pattern for such a day in lower case, with any year."""


def named_day(parts: re.Match[str], today: date) -> date:
    """Return the day that `NAMED_DAY` matched. Without a year, it is the latest that has begun."""
    name = parts["name"]
    if year := parts["year"] or parts["leading"]:
        return _in_year(name, int(year))
    return latest(lambda year: (_in_year(name, year),) * 2, today, parts[0], says_last=bool(parts["last"]))[0]


def _in_year(name: str, year: int) -> date:
    if not isinstance(rule := _RULES[name], str):
        return date(year, *rule)
    from holidays import country_holidays

    country, _, holiday = rule.partition(":")
    calendar = country_holidays(country, years=year, observed=False, language="en_US")
    if days := calendar.get_named(holiday, lookup="exact"):
        return min(days)
    raise InvalidArgument(f"The date of {quoted(name)} in {year} is not known. Write it like 2024-03-05.")
