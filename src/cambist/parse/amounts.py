"""Reads amounts as people write them, in an argument, a holding or a cell."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from cambist.model.errors import InvalidArgument, TooLarge, quoted
from cambist.model.formatting import MAX_DIGITS, digit_count
from cambist.parse.chinese_numerals import in_digits
from cambist.parse.labels import as_unit
from cambist.parse.spoken_amounts import as_written

Amount = str | int | float | Decimal

POINT, COMMA = ".", ","
_THOUSANDS = {POINT: COMMA, COMMA: POINT}
_FLOAT_DIGITS = 15
_LARGEST_EXPONENT = 9999
_HAN_SCALES = {"千": 3, "万": 4, "萬": 4, "百万": 6, "百萬": 6, "千万": 7, "千萬": 7, "亿": 8, "億": 8}
_SCALE_WORDS = {"thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "lakh crore": 12, "trillion": 12}
# In capitals these may be tickers. There is no m, which is a thousand to some and a million to others.
_SHORT_SCALES = {"tsd": 3, "lac": 5, "lacs": 5, "mn": 6, "mio": 6, "mln": 6, "bn": 9, "mrd": 9}
_SCALES = (
    _HAN_SCALES | _SCALE_WORDS | {f"{word}s": power for word, power in _SCALE_WORDS.items()} | _SHORT_SCALES | {"k": 3}
)
_HAN_SCALE = "|".join(sorted(_HAN_SCALES, key=len, reverse=True))
# A capital K that stands apart is Kredit on a statement.
LATIN_SCALE = (
    rf"(?:K| ?(?:k|(?i:{'|'.join(sorted(_SCALE_WORDS, key=len, reverse=True))})[sS]?"
    rf"|(?:{'|'.join(f'{word}|{word.title()}' for word in _SHORT_SCALES)})\.?))(?![A-Za-zÀ-ɏ0-9])"
)
"""A pattern for a scale such as `k` or `million`, with any space before it."""
# These may also be a ticker, a currency's sign or a side. Each has the scale that is likeliest meant.
_UNCLEAR_SCALES = {"m": " million", "mm": " million", "b": " billion", "t": " trillion", "w": "万", "cr": " crore"}
_UNCLEAR_SCALE = re.compile(rf"(?i)(.*[0-9]) ?({'|'.join(_UNCLEAR_SCALES)})\.?$")
_SIDES = {"dr": -1, "cr": 1}
# S is also a coin, so Soll and Haben count only beside a German number.
_GERMAN_SIDES = {"s": -1, "h": 1}
# One letter is a currency's sign only before a number with decimals, groups or a space: R101 is an invoice.
_BEFORE_NUMBER = {"R": "ZAR", "Q": "GTQ"}

# Only full-width forms, dashes and spaces: NFKC would read 10² as 102.
_FOLDED = (
    {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
    | dict.fromkeys((0x9, 0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000), ord(" "))
    | str.maketrans("−–‐’‘", "---''", "\u200e\u200f\ufeff")
)
_PARTS = re.compile(
    r"(?P<before>[^0-9]*?)(?P<body>(?:(?<![^\W\d])[.,])?[0-9](?:[0-9.,'_ ]*[0-9])?)(?:[.,]-*)?"
    rf"(?:[eE](?P<exponent>[-+]?[0-9]+))?(?P<scale>{_HAN_SCALE}| (?:{_HAN_SCALE})$|{LATIN_SCALE})?"
    r"(?P<after>(?:[^0-9].*)?)"
)
# The whole part has no groups, groups of three, or India's groups of two.
_SPELLINGS = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}(?:(?:[{group}][0-9]{{3}})+|(?:[ '_][0-9]{{3}})+)"
        rf"|[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}})(?:[{mark}]([0-9]+))?"
    )
    for mark, group in _THOUSANDS.items()
}
_PLAIN_LINES = {
    mark: re.compile(
        rf"(?:-?+(?:0[0-9]{{0,24}}+|[1-9][0-9]{{0,2}}+(?:(?:[{group}][0-9]{{3}}){{1,7}}+|[0-9]{{0,22}}+))"
        rf"(?:[{mark}][0-9]{{1,25}}+)?+\n)*+"
    )
    for mark, group in _THOUSANDS.items()
}


class WrittenAmount(NamedTuple):
    """What a text says of an amount. It has a number for each decimal mark that makes sense of it."""

    by_point: Decimal | None
    by_comma: Decimal | None
    unit: str = ""
    side: int = 0
    """1 or -1, where the text says credit or debit."""
    minus: bool = False
    """Whether it has a minus or brackets. Where it has a side too, the numbers have the side's sign."""
    has_exponent: bool = False


def parse_amount(value: Amount, name: str = "amount") -> Decimal:
    """Read an argument that is a number alone. `1,250` and `1.250` are both read with a decimal point."""
    number, unit = parse_with_unit(value, name)
    if unit:
        raise _not_a_number(str(value), name)
    return number


def parse_with_unit(value: Amount, name: str = "amount") -> tuple[Decimal, str]:
    """Read an argument such as `$1,000` or `三萬` as its number, and the unit that is written beside it, if any."""
    if (isinstance(value, int) and abs(value) >= 10**MAX_DIGITS) or len(text := str(value)) > 4 * MAX_DIGITS:
        raise _too_large(name)
    written = read_amount(text) or _read_spoken(as_written(text.translate(_FOLDED).strip()))
    # An argument can be typed again, so half a bracket or a last comma is not passed over as it is in a cell.
    is_cut = text.count("(") != text.count(")") or text.rstrip().endswith(",")
    if written is None or written.side or is_cut:
        raise _not_a_number(text, name)
    amount = next(number for number in (written.by_point, written.by_comma) if number is not None)
    check_digits(amount, name)
    if isinstance(value, float) and len("".join(map(str, amount.as_tuple().digits)).strip("0")) > _FLOAT_DIGITS:
        raise InvalidArgument(f"{name} {text} has more digits than a float holds exactly. Pass it as a string.")
    return Decimal(format(amount if amount else amount.copy_abs(), "f")), written.unit


def read_amount(text: str) -> WrittenAmount | None:
    """Read a number with any sign, scale and unit around it, as in `(€1.250,50)`. None if the text is no amount."""
    if len(text) > 4 * MAX_DIGITS:
        return None
    text = text.translate(_FOLDED).strip().lstrip("='").strip('"')
    # In a cell, 一 alone is a dash or a weekday, and 十 a plus.
    if (written := _read_digits(text)) or len(text) < 2:
        return written
    return _read_digits(digits) if (digits := in_digits(text)) else None


def _read_spoken(text: str) -> WrittenAmount | None:
    return _read_digits(text) or _read_digits(in_digits(text) or "")


def _read_digits(text: str) -> WrittenAmount | None:
    if not (parts := _PARTS.fullmatch(text)):
        return None
    before, body, exponent, scale, after = parts.groups("")
    minus, unit, side = before == "-", "", 0
    if after or before not in ("", "-"):
        is_money = not body.isdigit() or before.endswith(" ")
        if not (around := _around(before, after, is_german=COMMA in body[-3:], is_money=is_money)):
            return None
        minus, unit, side = around
    is_negative = side < 0 if side else minus
    power = int(exponent or 0) + _SCALES.get(scale.strip(" .").lower(), 0)
    power = max(-_LARGEST_EXPONENT, min(power, _LARGEST_EXPONENT))
    by_point, by_comma = (_number(spelling.fullmatch(body), is_negative, power) for spelling in _SPELLINGS.values())
    if by_point is None and by_comma is None:
        return None
    return WrittenAmount(by_point, by_comma, unit, side, minus, bool(exponent))


def are_plain(texts: Sequence[str], mark: str) -> bool:
    """Tell whether no text is more than a plain number, such as `-1,250.50`."""
    lines = "\n".join(texts) + "\n"
    return bool(_PLAIN_LINES[mark].fullmatch(lines)) and lines.count("\n") == len(texts)


def plain_numbers(texts: Sequence[str], mark: str) -> Iterator[Decimal]:
    """Read texts that `are_plain`, all at once. It gives what `read_amount` would, in a twentieth of the time."""
    return map(Decimal, "\n".join(texts).replace(_THOUSANDS[mark], "").replace(COMMA, POINT).split())


def check_digits(number: Decimal, name: str) -> None:
    """Refuse a number that is too long to calculate with."""
    if digit_count(number) > MAX_DIGITS:
        raise _too_large(name)


def _number(parts: re.Match[str] | None, is_negative: bool, power: int) -> Decimal | None:
    if not parts:
        return None
    whole = parts[1] if parts[1].isdigit() else re.sub(r"\D", "", parts[1])
    return Decimal(f"{'-' if is_negative else ''}{whole}.{parts[2] or ''}e{power}")


def _around(before: str, after: str, *, is_german: bool, is_money: bool) -> tuple[bool, str, int] | None:
    """The minus, the unit and the side that stand around the digits."""
    minuses = (before + after).count("-") + ("(" in before and ")" in after)
    units, side = [], 0
    for word in re.findall(r"[^-+() ]+", f"{before} {after}"):
        name = word.rstrip(".").lower()
        if name in _SIDES or (is_german and name in _GERMAN_SIDES):
            side = (_SIDES | _GERMAN_SIDES)[name]
        elif is_money and word in _BEFORE_NUMBER and word in before:
            units.append(_BEFORE_NUMBER[word])
        elif unit := as_unit(word):
            units.append(unit)
        else:
            return None
    codes = [unit for unit in units if unit.isascii() and unit.isalnum()]
    if minuses > 1 or len(codes) > 1 or len(units) > 2:
        return None
    return bool(minuses), next(iter(codes or units), ""), side


def _not_a_number(text: str, name: str) -> InvalidArgument:
    if parts := _UNCLEAR_SCALE.search(text):
        spelled = quoted(parts[1] + _UNCLEAR_SCALES[parts[2].lower()])
        return InvalidArgument(f"{name} {quoted(text)} has an unclear scale. Write it in digits, or as {spelled}.")
    return InvalidArgument(f"{name} {quoted(text)} is not a number. Write it like 1250.50, without a currency.")


def _too_large(name: str) -> TooLarge:
    return TooLarge(f"{name} has over {MAX_DIGITS} digits when written out. Shorten it.")
