"""Rewrites amounts as they are said in a chat: `two and a half million`, `half a bitcoin`, `2 grand`, `1.5个亿`.

Only typed amounts come here. In a file's cell, `one` and `half` are more likely words of a remark.
"""

import re
from decimal import Decimal

_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: n for n, word in enumerate(f"{_ONES} {_TEENS}".split(), 1)} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
"""The English words for 1 to 19, and for the tens."""

# The largest first: what stands before a place multiplies it.
_PLACES = (("trillion", 12), ("billion", 9), ("crore", 7), ("million", 6), ("lakh", 5), ("thousand", 3), ("hundred", 2))
_FRACTIONS = {"half": Decimal("0.5"), "quarter": Decimal("0.25"), "tenth": Decimal("0.1")}
_WORD = "|".join((*NUMBER_WORDS, *dict(_PLACES), *_FRACTIONS, "an?", "and", "of"))
_LEADING = re.compile(rf"(?i)((?:[0-9]{{1,3}} )?(?:(?:{_WORD})(?:[ -]|$))+)([^0-9]*)")
_PART = re.compile(rf"(?:(.+) and )?(?:one )?({'|'.join(_FRACTIONS)})(?: of)?(?: one)?")
_SLANG = {
    r"(?<=[0-9a-z] )grand\b|(?<=[0-9])grand\b": "thousand",
    r"[个個](?=[亿億])": "",
    r"(?<=[0-9])w(?= ?[一-鿿])": "万",
    r"^半[个個枚颗顆]": "0.5个",
    r"^([0-9]+)[个個枚颗顆]半": r"\1.5个",
    r"^([一二两兩三四五六七八九十]+)[个個枚颗顆]半": r"\1点五个",
    r"(?<=.)[个個枚颗顆]$": "",
}
_LONGEST = 200


def as_written(text: str) -> str:
    """Return the text with the amount at its start as it would be written. Any other text comes back as it is."""
    if len(text) > _LONGEST:
        return text
    for pattern, replacement in _SLANG.items():
        text = re.sub(pattern, replacement, text)
    # In capitals, ONE and A are tickers.
    if not (parts := _LEADING.fullmatch(text)) or any(word.isupper() and word != "A" for word in parts[1].split()):
        return text
    words = re.sub(r"\ban?\b", "one", parts[1].lower().replace("-", " ")).strip()
    try:
        return f"{_value(words, _PLACES).normalize():f} {parts[2]}".strip()
    except ValueError:
        return text


def _value(words: str, places: tuple[tuple[str, int], ...]) -> Decimal:
    """The number that words with only these places stand for. Raises `ValueError` if they are not well formed."""
    if not places:
        return _below_hundred(words)
    (place, power), smaller = places[0], places[1:]
    head, is_there, tail = (part.strip() for part in words.partition(place))
    if not is_there:
        return _value(words, smaller)
    count = _value(head, smaller)
    if tail == "and one half" and count == 1:
        return Decimal("1.5").scaleb(power)
    rest = _value(tail.removeprefix("and "), smaller) if tail else Decimal(0)
    # "Two million five" may be 2,500,000.
    if rest >= 10**power or rest % 1 or (rest and count % 1) or (power > 2 and tail in NUMBER_WORDS):
        raise ValueError(words)
    return count.scaleb(power) + rest


def _below_hundred(words: str) -> Decimal:
    if parts := _PART.fullmatch(words):
        return (_below_hundred(parts[1]) if parts[1] else 0) + _FRACTIONS[parts[2]]
    if words.isdecimal():
        return Decimal(words)
    tens, _, ones = words.partition(" ")
    if words in NUMBER_WORDS or (tens in _TENS.split() and ones in _ONES.split()):
        return Decimal(NUMBER_WORDS[tens] + NUMBER_WORDS.get(ones, 0))
    raise ValueError(words)
