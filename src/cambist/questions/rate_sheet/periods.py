"""A sheet's figures for a period. They come from the very series that `rate_history` gives for each pair."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import Any

from cambist.calc.rates import ratio_of, shown_rate
from cambist.calc.rounding import to_significant
from cambist.calc.series import SPANS, mean_of_scaled, scaled
from cambist.export.ledgers import LEDGERS
from cambist.export.published_rates import UsedRate
from cambist.model.errors import CambistError
from cambist.model.legs import Notice, publishers
from cambist.model.moments import Period
from cambist.model.progress import ProgressTracker
from cambist.model.rate_sheet import SheetInterval
from cambist.model.spans import Span
from cambist.pricing.requests.together import all_of
from cambist.pricing.routes.shared_hops import SharedHops
from cambist.questions.history import HistoryRequest, WorkedSeries
from cambist.questions.rate_sheet.pairs import PairResult, SheetPair
from cambist.valuation.appraisal import Convention, FoundRate
from cambist.valuation.change import Baseline
from cambist.valuation.question import Question, load_source_order
from cambist.valuation.series import NothingPublished, Sample
from cambist.valuation.services import Services

# Each day of a series is several objects, and too many at once would delay other callers.
_MOST_HELD_DAYS = 12_000
INTERVALS = {"day": date.isoformat, **SPANS}
"""Finest first, each with the name of the one that a day is in."""


def spans_of(period: Period, interval: str | None) -> dict[str, Span]:
    """Split the days that have begun into intervals, by name. With no interval they are one span, with no name."""
    days = Span(period.start, period.last).days()
    runs = ((name, list(run)) for name, run in groupby(days, INTERVALS[interval] if interval else lambda _: ""))
    return {name: Span(run[0], run[-1]) for name, run in runs}


@dataclass(frozen=True)
class OverPeriod:
    """Works out pairs' figures for one period."""

    services: Services
    period: Period
    interval: str | None
    convention: Convention
    source: str | None
    tracker: ProgressTracker
    form: str | None
    """The format of the sheet's output, if it has one."""

    @cached_property
    def spans(self) -> dict[str, Span]:
        """The period's intervals, or else its days, by name."""
        return spans_of(self.period, self.interval or "day")

    async def of(self, pairs: Sequence[SheetPair]) -> list[PairResult]:
        """Find each pair's figures.

        Currencies are asked for together, which lets them share requests. Coins cannot, so they go in turn.
        """
        order = await load_source_order(self.services, self.source, live=False)
        moment, shared = self.period.on(self.period.last), SharedHops((pair.base, pair.quote) for pair in pairs)

        async def of_pair(pair: SheetPair) -> PairResult:
            question = Question(
                pair.base, pair.quote, moment, order, self.services.pricer.deadline(moment), pair.notices
            )
            request = HistoryRequest(
                self.services, question, self.period, "day", self.source, self.tracker, shared=shared
            )
            try:
                return _PairFigures(self, pair, await request.work_out()).result()
            except NothingPublished:
                notice = Notice("no_fixings", f"No rate was published from {self.period.start} to {self.period.last}.")
                return PairResult(pair.row(count=0, complete=True), pair, notices=(*pair.notices, notice))
            except CambistError as error:
                return PairResult.failed(pair, error)

        waiting, done = [pair for pair in pairs if not pair.has_coin], list[PairResult]()
        at_once = max(1, _MOST_HELD_DAYS // ((self.period.last - self.period.start).days + 1))
        for start in range(0, len(waiting), at_once):
            done += await all_of(map(of_pair, waiting[start : start + at_once]))
        currencies = iter(done)
        return [await of_pair(pair) if pair.has_coin else next(currencies) for pair in pairs]


class _PairFigures:
    """Sums up one pair's series, as a whole and by interval. A run is a range of indexes into its samples."""

    def __init__(self, sheet: OverPeriod, pair: SheetPair, worked: WorkedSeries) -> None:
        self._sheet, self._pair, self._worked, self._samples = sheet, pair, worked, worked.samples
        self._name_of = INTERVALS[sheet.interval or "day"]
        self._scaled = [scaled(*ratio_of(sample.legs)) for sample in worked.samples]
        self._with_gap = {self._name_of(day) for gap in worked.gaps for day in (gap.first, gap.last)}
        self._shown: dict[date, Decimal] = {}
        self._rounding_notices: dict[Notice, None] = {}

    def result(self) -> PairResult:
        worked, runs = self._worked, self._runs()
        figures = self._figures(range(len(self._samples)), worked.baseline)
        figures |= {"complete": not worked.gaps, "provisional": worked.provisional}
        if self._sheet.interval:
            intervals = [*(self._interval(name, run) for name, run in runs.items()), *self._without_rates(runs)]
            figures["intervals"] = tuple(sorted(intervals, key=lambda each: each.period))
        result = PairResult(self._pair.row(**figures), self._pair, credits=worked.credits or ())
        if self._sheet.form:
            self._record(result, runs.values())
        result.notices = (*worked.warnings, *self._rounding_notices)
        return result

    def _runs(self) -> dict[str, range]:
        """The samples in each interval, or else of each day, by its name."""
        days = [sample.day for sample in self._samples]
        runs = {
            name: range(bisect_left(days, span.first), bisect_right(days, span.last))
            for name, span in self._sheet.spans.items()
        }
        return {name: run for name, run in runs.items() if run}

    def _interval(self, name: str, run: range) -> SheetInterval:
        worked, own = self._worked, self._samples[run.start : run.stop]
        baseline = worked.baseline
        if run.start:
            before = self._samples[run.start - 1]
            is_cut_off = worked.gaps and any(before.day < gap.first < own[0].day for gap in worked.gaps)
            baseline = Baseline(own[0]) if is_cut_off else Baseline(before, is_previous=True)
        is_last = self._sheet.spans[name].last == self._sheet.period.last
        is_running = is_last and any(each.code == "period_unfinished" for each in worked.warnings)
        return SheetInterval(
            period=name,
            complete=name not in self._with_gap,
            provisional=is_running or (worked.provisional and any(sample.provisional for sample in own)),
            **self._figures(run, baseline),
        )

    def _without_rates(self, priced: Container[str]) -> list[SheetInterval]:
        """The intervals that lie wholly in a gap, since a table that just skipped them would look whole."""
        gaps = {self._name_of(day): gap for gap in self._worked.gaps for day in Span(gap.first, gap.last).days()}
        return [
            SheetInterval(period=name, reason=f"{gap.code}: {gap.reason}.")
            for name, gap in gaps.items()
            if name not in priced
        ]

    def _figures(self, run: range, baseline: Baseline) -> dict[str, Any]:
        samples, rates = self._samples[run.start : run.stop], self._scaled[run.start : run.stop]
        average, routes = mean_of_scaled(rates) if len(run) > 1 else samples[0].rate, self._worked.sources
        closing = self._rate(samples[-1])
        figures = {
            "average": self._rounded(average, to_significant(average)),
            "closing": closing,
            "low": closing if len(run) == 1 else self._rate(samples[rates.index(min(rates))]),
            "high": closing if len(run) == 1 else self._rate(samples[rates.index(max(rates))]),
            "change_pct": baseline.change_pct(samples[-1]),
            "closing_date": samples[-1].when,
            "count": len(samples),
            "source": routes[0].source
            if len(routes) == 1
            else publishers(leg for each in samples for leg in each.legs),
        }
        if baseline.is_previous:
            figures |= {"previous": self._rate(baseline.sample), "previous_date": baseline.sample.when}
        return figures

    def _record(self, result: PairResult, runs: Iterable[range]) -> None:
        """Keep the rates that the output needs.

        A workbook lists every day, and a ledger gets the last finished one of each interval.
        """
        samples, base, quote = self._samples, self._pair.base.code, self._pair.quote.code
        if self._sheet.form == "xlsx":
            every = (self._worked.baseline.sample, *samples)
            result.used = [UsedRate(base, quote, self._unrounded(each), each.when, each.legs) for each in every]
        elif self._sheet.form in LEDGERS:
            result.unfinished = sum(sample.provisional for sample in samples)
            finished = ([samples[index] for index in run if not samples[index].provisional] for run in runs)
            # A ledger's amounts are in the unit of their own day, so its prices must be too.
            last = [own[-1].in_units_of(own[-1].day, self._pair.base, self._pair.quote) for own in finished if own]
            result.prices = [(each.day, self._rounded(each.rate, shown_rate(each.legs))) for each in last]

    def _unrounded(self, sample: Sample) -> Decimal:
        if sample.day not in self._shown:
            self._shown[sample.day] = shown_rate(sample.legs, sample.rate)
        return self._shown[sample.day]

    def _rate(self, sample: Sample) -> Decimal:
        return self._rounded(sample.rate, self._unrounded(sample))

    def _rounded(self, exact: Fraction, shown: Decimal) -> Decimal:
        """Round to any `rate_decimals`, from the exact rate."""
        if self._sheet.convention.rate_decimals is None:
            return shown
        found = FoundRate(exact, shown, self._sheet.period.last, (), (), False)
        rate = self._sheet.convention.rounded(found, self._pair.base, self._pair.quote)
        if isinstance(rate, CambistError):
            raise rate
        self._rounding_notices |= dict.fromkeys(rate.notices)
        return rate.rate
