"""The questions that the benchmarks ask."""

import random
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import permutations

_CODES = ("USD", "EUR", "CNY", "JPY", "GBP", "HKD", "CHF", "CAD", "AUD", "KRW", "SGD", "INR")
_FIRST_DAY, _DAYS = date(2010, 1, 4), 5800


def past_conversions() -> Iterator[dict[str, str]]:
    """Yield 765,600 arguments for `convert`, shuffled. No two have the same pair and day; weekends are included."""
    draw, pairs = random.Random(1), list(permutations(_CODES, 2))
    order = list(range(len(pairs) * _DAYS))
    draw.shuffle(order)
    for number in order:
        day, pair = divmod(number, len(pairs))
        amount, (base, quote) = f"{draw.randrange(100, 10**7) / 100:.2f}", pairs[pair]
        yield {"amount": amount, "base": base, "quote": quote, "on": str(_FIRST_DAY + timedelta(day))}
