"""Finds the rate for each date and asset of a file, before any row is valued."""

import sys
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import ROUND_DOWN, ROUND_HALF_UP, ROUND_UP, Context, Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from cambist.calc.rounding import EXACT
from cambist.catalog.changeovers import REDENOMINATED
from cambist.export.published_rates import UsedRate
from cambist.model.assets import Asset
from cambist.model.errors import AmbiguousAsset, CambistError
from cambist.model.formatting import format_decimal, format_time
from cambist.model.legs import GIVEN, Leg, Notice
from cambist.model.moments import Moment
from cambist.model.spans import Span
from cambist.parse.assets import Resolved
from cambist.parse.labels import known_asset, staked_coin
from cambist.routing.redenomination import as_of_day, change_between
from cambist.tabular.entry import DatedAsset, is_asset_name
from cambist.tabular.units import is_shared
from cambist.valuation.appraisal import Appraiser, Convention, FoundRate, RateQuery
from cambist.valuation.appraisal.found_rate import RateOrError
from cambist.valuation.labels import Label, Labels, era_of

Meanings = Mapping[DatedAsset, Resolved | CambistError]

_time_text = lru_cache(4096)(format_time)  # The rates of several assets share a date, and then its text too.


@dataclass(slots=True)
class Sums:
    """The running totals of a group of rows."""

    rows: int = 0
    amount: Decimal = Decimal(0)
    value: Decimal = Decimal(0)


class Rounding:
    """How a convention rounds a row's value in `quote`."""

    def __init__(self, convention: Convention, quote: Asset) -> None:
        self.is_up = convention.rounds_up(quote)
        self.mode = ROUND_UP if self.is_up else ROUND_HALF_UP
        self.smallest_unit = Decimal(1).scaleb(-convention.places(quote))
        self.zero = 0 * self.smallest_unit

    def rounded(self, exact: Decimal) -> Decimal:
        """Round a value, but never to a zero with a minus."""
        return exact.quantize(self.smallest_unit, self.mode, EXACT) or self.zero


class RateCells(NamedTuple):
    """The cells that follow a row's value in the output."""

    rate: str = ""
    rate_date: str = ""
    source: str = ""
    note: str = ""


@dataclass(slots=True)
class RowRate:
    """What the rows of one date and asset are valued at."""

    asset: str
    factor: Decimal
    cells: RateCells
    sums: Sums
    """Shared by all the rates of its asset and month."""
    holds: Span | None
    unmoved: Decimal | None = None
    """The factor without the caller's moves, if any applies."""
    printed: RateCells | None = None
    """Under a rule whose authority prints its rates the other way round, the cells with the rate as printed."""


@dataclass
class RowRates:
    """The rates of one file in `quote`. `fetch` fills them in."""

    quote: Asset
    appraiser: Appraiser
    amount_digits: int
    """No amount in the file has more."""
    moments: dict[DatedAsset, Moment] = field(default_factory=dict)
    """When each rate is wanted."""
    meanings: Meanings = field(default_factory=dict)
    """Each one's asset, if it is known already."""
    held_since: Mapping[DatedAsset, date] = field(default_factory=dict)
    """For a later event of an amount, such as an invoice's settlement, the date on which the amount arose."""
    rates: dict[DatedAsset, RowRate] = field(default_factory=dict)
    problems: dict[DatedAsset, CambistError] = field(default_factory=dict)
    sums: defaultdict[tuple[Asset, str], Sums] = field(default_factory=lambda: defaultdict(Sums))
    """By asset and month."""
    notices: list[Notice] = field(default_factory=list)
    shows_printed: bool = False
    """Whether an output shows a rule's rates as the authority prints them, even if that is the other way round."""
    provisional: bool = False
    stale: bool = False
    minutes: int = 0
    """How many of the rates are those of a minute."""
    used: list[UsedRate] | None = None
    """Each rate with its legs, if a list is put here. Only a workbook needs them, and they take much memory."""
    shared: dict[RateQuery, RateOrError] | None = None
    """If a dict is put here, rates are kept in it and taken from it. For sets that have one appraiser and overlap."""
    _two_units: set[str] = field(default_factory=set)
    """The currencies that have amounts from both sides of a redenomination, which must not be added up."""
    _base: str = ""

    @property
    def convention(self) -> Convention:
        """How the rates are chosen and rounded."""
        return self.appraiser.convention

    @property
    def rounding(self) -> Rounding:
        """How a value at these rates is rounded."""
        return Rounding(self.convention, self.quote)

    def factor(self, rate: Fraction) -> Decimal:
        """Return the decimal that stands in for an exact rate, for this file's amounts and rounding."""
        digits = self.amount_digits + self.quote.minor_units
        return factor_of(rate, digits, rounds_up=self.convention.rounds_up(self.quote))

    def own_days(self) -> dict[DatedAsset, date]:
        """Return each amount's own date, whose asset and unit it keeps at whatever moment it is valued."""
        return {
            each: self.held_since.get(each) or (each.when and each.when.day) or moment.day
            for each, moment in self.moments.items()
        }

    def name_of(self, dated_asset: DatedAsset) -> str:
        """Return the code of an asset that has no rate, or else its label. It is empty if that names no asset."""
        if isinstance(meaning := self.meanings.get(dated_asset), Resolved):
            return meaning.asset.code
        label = dated_asset.asset if is_shared(dated_asset.unit) else dated_asset.unit or dated_asset.asset
        label = label or self._base
        if meaning is None and (asset := known_asset(staked_coin(label) or label)):
            return asset.code
        return label if is_asset_name(label) else ""

    async def fetch(self, labels: Labels, timezone: str | None) -> None:
        """Give each date and asset a rate or a problem."""
        self._base, (needs, users) = labels.base, await self._needs(labels)
        self._two_units = {
            asset.id
            for asset in {need.asset for need in needs if need.asset.id in REDENOMINATED}
            if change_between(asset, (need.dated or need.moment.day for need in needs if need.asset == asset))
        }
        self.minutes = sum(need.moment.instant is not None for need in needs)
        notices: defaultdict[int, list[Notice]] = defaultdict(list)
        async for index, appraisal in self._appraised(needs, timezone):
            need = needs[index]
            if isinstance(appraisal, CambistError):
                self.problems |= dict.fromkeys(users[index], appraisal)
                continue
            if self.used is not None:
                used, printed = appraisal.used_for(need), self._printed_leg(appraisal)
                self.used.append(used._replace(rate=printed.rate) if printed else used)
            for dated_asset in users[index]:
                meaning = self.meanings[dated_asset]
                assert isinstance(meaning, Resolved)
                own = meaning.notices + appraisal.notices
                self.rates[dated_asset] = self._row_rate(need, appraisal, own, dated_asset)
                if own:
                    notices[index] += own
        # In the order of the needs, which does not depend on what was stored already.
        self.notices = [notice for index in sorted(notices) for notice in notices[index]]

    def _appraised(self, needs: Sequence[RateQuery], timezone: str | None) -> AsyncIterator[tuple[int, RateOrError]]:
        if self.shared is None:
            return self.appraiser.appraise(needs, timezone)
        return self._appraised_once(needs, timezone, self.shared)

    async def _appraised_once(
        self, needs: Sequence[RateQuery], timezone: str | None, shared: dict[RateQuery, RateOrError]
    ) -> AsyncIterator[tuple[int, RateOrError]]:
        asked = []
        for index, need in enumerate(needs):
            if known := shared.get(need):
                yield index, known
            else:
                asked.append(index)
        async for number, rate in self.appraiser.appraise([needs[index] for index in asked], timezone):
            shared[needs[asked[number]]] = rate
            yield asked[number], rate

    async def _needs(self, labels: Labels) -> tuple[list[RateQuery], list[list[DatedAsset]]]:
        """Each rate once, and for each the dates and assets that it serves."""
        days, quote = self.own_days(), self.quote
        meanings = self.meanings = self.meanings or await meanings_of(days, labels)
        by_minute = {is_coin: is_by_minute(self.convention, quote, is_coin=is_coin) for is_coin in (False, True)}
        needs: list[RateQuery] = []
        users: dict[object, list[DatedAsset]] = {}
        for dated_asset, moment in self.moments.items():
            if isinstance(meaning := meanings[dated_asset], CambistError):
                self.problems[dated_asset] = meaning
                continue
            asset, day = meaning.asset, days[dated_asset]
            if moment.instant and not by_minute[asset.is_coin]:
                moment = replace(moment, instant=None)
            minute = moment.instant and moment.instant.timestamp() // 60
            dated = day if day != moment.day and change_between(asset, (day, moment.day)) else None
            same = (asset.id, bool(dated), moment.day, minute, moment.zone_name, moment.zone_given)
            if own := users.get(same):
                own.append(dated_asset)
            else:
                needs.append(RateQuery(asset, quote, moment, dated))
                users[same] = [dated_asset]
        return needs, list(users.values())

    def _row_rate(
        self, need: RateQuery, appraisal: FoundRate, notices: tuple[Notice, ...], rows: DatedAsset
    ) -> RowRate:
        self.provisional |= appraisal.provisional
        self.stale |= appraisal.stale
        asset, day = need.asset, need.moment.day
        if asset.id in self._two_units:
            asset = as_of_day(asset, need.dated or day)
        if rows.day and rows.when and rows.when.day == day:
            day = rows.day
        # Thousands of rates share a source or a note.
        source, note = sys.intern(appraisal.source), sys.intern(self._note(appraisal, notices))
        cells = RateCells(format_decimal(appraisal.rate), _time_text(appraisal.as_of), source, note)
        return RowRate(
            asset.code,
            appraisal.rate if appraisal.unrounded is None else self.factor(appraisal.unrounded),
            cells,
            self.sums[asset, _time_text(day)[:7]],
            appraisal.holds,
            None if appraisal.unmoved is None else self.factor(appraisal.unmoved),
            self._printed(appraisal, cells),
        )

    def _note(self, appraisal: FoundRate, notices: tuple[Notice, ...]) -> str:
        # That a weekend's row takes Friday's rate shows in its rate's date.
        notes = [notice.message for notice in notices if notice.code != "closed_day"]
        if leg_dates := appraisal.leg_dates:
            notes.append(leg_dates)
        if appraisal.holds and self.convention.rule:
            notes.append(f"The {self.convention.rule.name} rate for {appraisal.holds}.")
        if appraisal.provisional:
            notes.append("Provisional.")
        return " ".join(notes)

    def _printed_leg(self, appraisal: FoundRate) -> Leg | None:
        """Return the authority's own figure, if the rate is only its inverse, and so goes through no coin's price."""
        if not (self.shows_printed and self.convention.rule and len(appraisal.legs) == 1):
            return None
        return leg if (leg := appraisal.legs[0]).inverted and leg.kind not in ("fixed", GIVEN) else None

    def _printed(self, appraisal: FoundRate, cells: RateCells) -> RateCells | None:
        if not (leg := self._printed_leg(appraisal)):
            return None
        rate = format_decimal(leg.rate)
        note = f"{cells.note} 1 {leg.base} = {rate} {leg.quote}, so the amount is divided by it."
        return cells._replace(rate=rate, note=sys.intern(note.strip()))


async def meanings_of(days: Mapping[DatedAsset, date], labels: Labels) -> Meanings:
    """Return the asset that each row's label means on its day, or why it means none."""
    label = cache(lambda asset, day, unit: Label(asset, era_of(day), unit))
    label_of = {each: label(each.asset, day, each.unit) for each, day in days.items()}
    meanings = await labels.resolve(label_of.values())
    # A file that is all in `$` needs an argument, not a reason on every row.
    ambiguous = [each for each in meanings.values() if isinstance(each, AmbiguousAsset)]
    if ambiguous and not any(isinstance(each, Resolved) for each in meanings.values()):
        raise ambiguous[0]
    return {each: meanings[label] for each, label in label_of.items()}


def is_by_minute(convention: Convention, quote: Asset, *, is_coin: bool) -> bool:
    """Tell whether the time of a row matters for its asset's rate."""
    return convention.by_minute and (is_coin or quote.is_coin)


def factor_of(rate: Fraction, digits: int, *, rounds_up: bool = False) -> Decimal:
    """Return a decimal that rounds every amount as the exact rate would, and is many times faster to multiply by.

    It errs upwards, so an exact half still rounds away from zero, and by too little to carry anything else past one.
    That holds up to so many `digits`: those of an amount, and the places to which its value is rounded.
    Where values are rounded up, it errs downwards instead, so that a whole value stays as it is.
    """
    length = rate.numerator.bit_length() // 3 + 1
    # A value is shown unrounded to 12 digits, so even a small factor needs more than those.
    context = _context(max(digits + length + 2, 18), ROUND_DOWN if rounds_up else ROUND_UP)
    return context.divide(rate.numerator, rate.denominator)


@cache
def _context(precision: int, rounding: str) -> Context:
    return Context(prec=precision, rounding=rounding)
