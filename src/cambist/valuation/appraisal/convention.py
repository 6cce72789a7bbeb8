"""Reads the arguments `rule`, `method`, `rate_decimals` and `rates`, and says what follows from them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from fractions import Fraction
from typing import Any, TypeVar

from cambist.calc.rounding import to_places
from cambist.catalog.methods import METHODS, PERIOD_AVERAGE, SPOT, Figure, Method
from cambist.catalog.option_words import folded, option_value
from cambist.catalog.rules import RULES, Rule
from cambist.model.arguments import ConventionOptions, argument
from cambist.model.assets import Asset
from cambist.model.errors import AmbiguousDate, CambistError, InvalidArgument, quoted
from cambist.model.formatting import format_decimal
from cambist.model.legs import Notice
from cambist.model.moments import Moment
from cambist.model.spans import Span, SpanOf, is_whole_year, month_of
from cambist.parse.given_rates import WrittenRate, parse_rates, unlisted_labels
from cambist.parse.moments import NOW_WORDS, resolve_moment
from cambist.parse.periods import resolve_period
from cambist.valuation.appraisal.found_rate import FoundRate, RateOrError

T = TypeVar("T")

MOST_RATE_DECIMALS = 18
# A month on whose last day one rule's period ends and another's begins.
_A_MARCH = month_of(date(2024, 3, 1))


@dataclass(frozen=True, slots=True)
class Convention:
    """Which rate a moment takes, and how that rate and a value are rounded."""

    rule: Rule | None = None
    method: Method = SPOT
    rate_decimals: int | None = None
    given: tuple[WrittenRate, ...] = ()
    """The caller's own `rates`."""
    ignores_decimals: bool = False

    @classmethod
    def read(cls, options: ConventionOptions) -> "Convention":
        """Check the arguments, however their names are spelt. `spot` is the default, so it may accompany a rule."""
        rule = _named("rule", options.rule, RULES, _without_a_rule())
        method = _named("method", options.method, METHODS) or SPOT
        if rule and method is not SPOT:
            raise InvalidArgument(
                f"{argument('rule', rule.name)} prescribes the rate, so {argument('method', method.name)} cannot "
                "choose another. Pass only one of them."
            )
        places = options.rate_decimals
        if places is not None and (type(places) is not int or not 0 <= places <= MOST_RATE_DECIMALS):
            raise InvalidArgument(f"{argument('rate_decimals')} must be a whole number from 0 to {MOST_RATE_DECIMALS}.")
        if (given := parse_rates(options.rates)) and rule:
            raise InvalidArgument(
                f"{argument('rule', rule.name)} prescribes the rate, so {argument('rates')} cannot give another. "
                "Pass only one of them."
            )
        # Rounding a prescribed rate, or its inverse, would give a figure that the law does not.
        return cls(rule, method, None if rule else places, given, ignores_decimals=bool(rule) and places is not None)

    @property
    def unlisted(self) -> frozenset[str]:
        """The labels that only the caller's own rates price."""
        return unlisted_labels(self.given)

    @property
    def looks_ahead(self) -> bool:
        """Whether a day that is still to come may have a rate: a prescribed one, or the caller's forward."""
        return bool(self.rule or self.given)

    @property
    def goes_by_day(self) -> bool:
        """Whether a transaction's day chooses its rate, as under a rule or a method, and not its moment."""
        return self.rule is not None or self.method is not SPOT

    @property
    def by_minute(self) -> bool:
        """Whether the time of day matters for a coin's rate."""
        return self.method.figure is Figure.OWN

    @property
    def takes_own_rate(self) -> bool:
        """Whether a whole day takes its own rate, as it does in a history."""
        return not self.rule and self.method.figure in (Figure.OWN, Figure.CLOSE)

    @property
    def by_month(self) -> bool:
        """Whether all the days of a month share a rate, so that a month may stand for a date."""
        return self.shares_rate(*_A_MARCH)

    def for_days(self, days: Span, *, are_named: bool) -> "Convention":
        """Keep a rule whose years overlap to the one that has all these days. Raises if none has.

        Days that the caller has named as a period settle the choice. Those of a file's rows only suggest it.
        """
        if not (self.rule and self.rule.year_with):
            return self
        if not (year := self.rule.year_with(days)):
            raise InvalidArgument(
                f"{argument('rule', self.rule.name)} has one rate a year, but the days run from {days.first} to "
                f"{days.last}. Take one year at a time, with {argument('period', days.last.year)} or, for a year to "
                f"March, {argument('period', f'{days.last.year - 1}-04..{days.last.year}-03')}."
            )
        is_settled = are_named and is_whole_year(days)
        return replace(
            self, rule=replace(self.rule, span=lambda _: year, choice="" if is_settled else self.rule.choice)
        )

    def shares_rate(self, first: date, last: date) -> bool:
        """Whether all the days from `first` to `last` take one rate."""
        return self._span(first) == self._span(last)

    @property
    def _span(self) -> SpanOf:
        return self.rule.span if self.rule else self.method.span

    def moment(self, on: str | date | None, timezone: str | None, setting: str | None, now: datetime) -> Moment:
        """Read `on`. It may be a period whose days share one rate and, if it `looks_ahead`, a day to come."""
        if self.method is PERIOD_AVERAGE:
            return _averaged_period(on, timezone, setting, now)
        try:
            return resolve_moment(on, timezone, setting, now, ahead=self.looks_ahead, by_day=self.goes_by_day)
        except (InvalidArgument, AmbiguousDate):
            with suppress(CambistError):
                period = resolve_period(str(on), None, None, timezone, setting, now)
                days = Span(period.start, period.end)
                if self.rule and self.rule.year_with and is_whole_year(days) and (year := self.rule.year_with(days)):
                    return period.on(year.last)
                if self.shares_rate(*days):
                    return period.on(period.end if self.rule else period.last)
            raise

    def rounds_up(self, quote: Asset) -> bool:
        """Whether a value in `quote` is rounded away from zero, rather than to the nearest."""
        return self.rule is not None and self.rule.rounds_up and quote.id == self.rule.currency

    def places(self, quote: Asset) -> int:
        """The decimal places of a value in `quote`."""
        return 0 if self.rounds_up(quote) else quote.minor_units

    def rounded(self, found: FoundRate, base: Asset, quote: Asset) -> RateOrError:
        """The rate as it is booked: rounded to `rate_decimals`, if that was given."""
        if self.rate_decimals is None:
            return found
        rate, given = to_places(found.exact, self.rate_decimals), argument("rate_decimals", self.rate_decimals)
        pair = f"{base.code}/{quote.code}"
        if found.exact and not rate:
            return InvalidArgument(f"{given} rounds {pair} {format_decimal(found.rate)} to 0. Allow more decimals.")
        notices = found.notices
        if 100 * abs(Fraction(rate) - found.exact) > found.exact:
            notices += (Notice("rate_rounded", f"{given} moves {pair} by over 1%."),)
        unmoved = found.unmoved and Fraction(to_places(found.unmoved, self.rate_decimals))
        return replace(found, unrounded=None, rate=rate, notices=notices, unmoved=unmoved)

    def fields(self, quote: Asset | None, base: Asset | None = None) -> dict[str, Any]:
        """An answer's fields that say how its rates were chosen. Pass each side that all its pairs share."""
        fields: dict[str, Any] = {"rate_decimals": self.rate_decimals}
        sentences = []
        if self.rule:
            fields |= {"rule": self.rule.name, "legal_source": self.rule.legal_source}
            sentences.append(f"The rate is {self.rule.wording}.")
        elif self.method is not SPOT:
            fields["method"] = self.method.name
            sentences.append(f"The rate is {self.method.wording}.")
        if self.method.figure is Figure.MEAN:
            one = base.code if base else "unit of each asset"
            unit = quote.code if quote else "quote"
            sentences.append(f"It is averaged as {unit} for 1 {one}, not in the other direction and inverted.")
        if self.given:
            sentences.append(f"Your own rates, for this call alone: {'; '.join(map(str, self.given))}.")
        if self.ignores_decimals:
            sentences.append(f"It keeps the authority's digits, so {argument('rate_decimals')} is not applied.")
        if self.rate_decimals is not None:
            sentences.append(f"The rate is rounded to {self.rate_decimals} decimals before it is used.")
        return fields | {"explanation": " ".join(sentences) or None}


def _averaged_period(on: str | date | None, timezone: str | None, setting: str | None, now: datetime) -> Moment:
    """Read `on` as the period whose mean is wanted. A single day is more likely the end of one that was left out."""
    if str(on or "").strip().lower() not in NOW_WORDS:
        period = resolve_period(str(on), None, None, timezone, setting, now)
        if period.start < period.end and not (period.since or period.until):
            return period.averaged()
    raise InvalidArgument(
        f"{argument('method', PERIOD_AVERAGE.name)} needs the whole days to take the mean of. "
        f"Pass a period, such as {argument('on', '2023-07..2024-06')}."
    )


def _without_a_rule() -> str:
    return (
        " A rule chooses an exchange rate, not a percentage of tax. For another official rate, such as the IRS's "
        f"yearly average, pass {argument('method', 'year_average')} instead and say that it is an approximation, "
        "or put the published rates in a table of your own: `cambist tables add`."
    )


def _named(name: str, text: str | None, known: Mapping[str, T], otherwise: str = "") -> T | None:
    if not text or text in known:
        return known.get(text or "")
    if not (wanted := folded(option_value(name, str(text)))):
        return None
    for each, meaning in known.items():
        if folded(each) == wanted:
            return meaning
    raise InvalidArgument(f"{argument(name)} {quoted(str(text))} is unknown. Use {', '.join(known)}.{otherwise}")
