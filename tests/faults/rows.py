"""A file's row shows a rate and its sources, but no legs. This finds the published figures that could be behind it."""

from datetime import timedelta

from faults import published
from faults.published import COIN_SOURCES, FIXED

HOUR = 3600
_GO_BETWEENS = ("USD", "EUR", "CNY", "USDT", "1000SATS")
_SAMPLE_STEPS = (60, 300, 900, HOUR)


def possible_steps(oracle, sources, warnings, stated):
    """Each chain of (rate, inverted) from the question's base to its quote that uses all these sources and no other.

    `stated` has the seconds that the row gives as its rate's.
    """
    question = oracle.question
    codes = dict.fromkeys((question.base, question.quote, *_GO_BETWEENS))
    edges = {code: [] for code in codes}
    for source in sources:
        for base in codes:
            for quote in codes.keys() - {base}:
                for rate in _figures(oracle, source, base, quote, warnings, stated) - {None}:
                    edges[base].append((quote, source, (rate, False)))
                    edges[quote].append((base, source, (rate, True)))

    def chains(path, used, steps):
        if path[-1] == question.quote:
            if used == set(sources):
                yield steps
            return
        for code, source, step in edges[path[-1]]:
            if code not in path:
                yield from chains([*path, code], used | {source}, [*steps, step])

    return chains([question.base], set(), [])


def _figures(oracle, source, base, quote, warnings, stated):
    series, when, now = (oracle.world, source, base, quote), oracle.question.when, oracle.now
    if source in ("law", "definition"):
        return {FIXED.get((source, base, quote))}
    if source not in COIN_SOURCES:
        days = {published.latest_day(*series, when.day, at) for at in (now, now - published.delay(source))}
        if source == "exchangerate-host" and when.day >= now.date():  # its live rate, which is reused for a minute
            days |= {now.date(), (now - timedelta(minutes=1)).date()}
        return {published.fixing(*series, day) for day in days if day}
    if when.is_live(now):
        return {published.price(*series, second) for second in oracle.live_seconds("stale" in warnings)}
    target = min(when.target, int(now.timestamp()) // 60 * 60)
    figures = {published.price(*series, target)}
    if "nearest_point" in warnings:
        if source == "kraken":  # It keeps few minutes, so the nearest is among those that happen to be stored.
            figures |= {published.price(*series, second) for second in stated if abs(second - target) <= HOUR}
        for step in _SAMPLE_STEPS:
            before = range(target // step * step, target - HOUR - 1, -step)
            after = range(target // step * step + step, min(target + HOUR, when.day_end + 15 * 60) + 1, step)
            for seconds in (before, after):
                figures.add(next(filter(None, (published.price(*series, second) for second in seconds)), None))
    return figures
