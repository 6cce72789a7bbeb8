"""Amounts as people write them."""

import re
import unicodedata
from decimal import Decimal

from cambist.model.errors import InvalidArgument, TooLarge, quoted
from cambist.model.formatting import MAX_DIGITS, digit_count

Amount = str | int | float | Decimal

_FLOAT_DIGITS = 15
_SCALES = {"": 0, "千": 3, "万": 4, "萬": 4, "百万": 6, "百萬": 6, "千万": 7, "千萬": 7, "亿": 8, "億": 8}
_AMOUNT = re.compile(
    r"(?P<sign>[-+]?) ?(?P<body>[0-9.,'_ ]*[0-9]\.?)(?:e(?P<exponent>[-+]?[0-9]+))? ?(?P<scale>\D*)", re.IGNORECASE
)
# Only full-width forms and spaces: folding everything would read 10² as 102.
_FOLDED = re.compile(r"[\s！-～]")
_NOT_DIGITS = re.compile(r"\D")
# In order, so that 1,250 is a thousand and more, and 1.250 is one and a quarter.
_SPELLINGS = [
    re.compile(rf"(?P<whole>{whole})(?:{mark}(?P<fraction>[0-9]*))?")
    for whole, mark in (
        (r"[0-9]*", r"\."),
        (r"[1-9][0-9]{0,2}(?:,[0-9]{3})+", r"\."),
        (r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}", r"\."),
        (r"[1-9][0-9]{0,2}(?:[ '_][0-9]{3})+", "[.,]"),
        (r"[1-9][0-9]{0,2}(?:\.[0-9]{3})+", ","),
        (r"[0-9]+", r",(?![0-9]{3}$)"),
        (r"0|[0-9]{4,}", ","),
    )
]


def parse_amount(value: Amount, name: str = "amount") -> Decimal:
    if isinstance(value, int) and abs(value) >= 10**MAX_DIGITS:
        raise _too_large(name)
    text = str(value)
    if len(text) > 4 * MAX_DIGITS:
        raise _too_large(name)
    amount = _read(text, name)
    if digit_count(amount) > MAX_DIGITS:
        raise _too_large(name)
    if isinstance(value, float) and len("".join(map(str, amount.as_tuple().digits)).strip("0")) > _FLOAT_DIGITS:
        raise InvalidArgument(f"{name} {text} has more digits than a float holds exactly. Pass it as a string.")
    return Decimal(format(amount if amount else amount.copy_abs(), "f"))


def _read(text: str, name: str) -> Decimal:
    folded = _FOLDED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    parts = _AMOUNT.fullmatch(folded.replace("−", "-").replace("’", "'").strip())
    if parts and parts["scale"] in _SCALES:
        for spelling in _SPELLINGS:
            if number := spelling.fullmatch(parts["body"]):
                exponent = int(parts["exponent"] or 0) + _SCALES[parts["scale"]]
                if abs(exponent) > 2 * MAX_DIGITS:
                    raise _too_large(name)
                whole = _NOT_DIGITS.sub("", number["whole"])
                return Decimal(f"{parts['sign']}{whole}.{number['fraction'] or ''}e{exponent}")
    raise InvalidArgument(f"{name} {quoted(text)} is not a number. Write it like 1250.50, without a currency.")


def _too_large(name: str) -> TooLarge:
    return TooLarge(f"{name} has over {MAX_DIGITS} digits when written out. Pass a shorter number.")
