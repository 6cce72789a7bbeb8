"""The rate for each of a file's keys, found before any row is valued."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import ROUND_UP, Context, Decimal
from fractions import Fraction
from functools import cache

from cambist.model.assets import Asset
from cambist.model.errors import AmbiguousAsset, CambistError, InvalidArgument
from cambist.model.formatting import format_decimal, format_time
from cambist.model.legs import Notice
from cambist.model.moments import Moment
from cambist.parse.assets import Resolved
from cambist.questions.common.appraisal import MONTH_AVERAGE, MONTH_END, SPOT, Appraisal, Appraiser
from cambist.questions.common.convoy import Need
from cambist.questions.common.labels import Label, Labels, era_of
from cambist.tabular.cells import csv_cell
from cambist.tabular.entries import Key, Survey
from cambist.tabular.vocabulary import says_total


@dataclass(slots=True)
class Sums:
    rows: int = 0
    amount: Decimal = Decimal(0)
    value: Decimal = Decimal(0)


@dataclass(slots=True)
class Basis:
    """What the rows with one key are valued at, or why they are not."""

    factor: Decimal = Decimal(0)
    """Zero where there is no rate."""
    sums: Sums = field(default_factory=Sums)
    """Those of its asset and month."""
    asset: str = ""
    rate: str = ""
    rate_date: str = ""
    source: str = ""
    note: str = ""
    problem: CambistError | None = None
    line_end: str = field(init=False)
    """The last four cells as CSV, since many rows share them."""

    def __post_init__(self) -> None:
        self.line_end = f"{self.rate},{self.rate_date},{self.source},{self.note and csv_cell(self.note)}"

    def noting(self, note: str) -> "Basis":
        return replace(self, note=f"{note} {self.note}".strip())


def factor_of(rate: Fraction, format_decimal: int) -> Decimal:
    """A decimal that rounds every amount as the exact rate would, and is many times faster to multiply by.

    It errs upwards, so an exact half still rounds away from zero, and by too little to carry anything else past one.
    That holds up to so many `digits`: those of an amount, and the places to which its value is rounded.
    """
    length = rate.numerator.bit_length() // 3 + 1
    return _rounding_up(max(format_decimal + length + 2, 18)).divide(rate.numerator, rate.denominator)


@cache
def _rounding_up(precision: int) -> Context:
    return Context(prec=precision, rounding=ROUND_UP)


class RateBook:
    def __init__(self, quote: Asset, labels: Labels, appraiser: Appraiser) -> None:
        self.bases: list[Basis] = []
        """For each of the survey's keys."""
        self.sums: dict[tuple[Asset, str], Sums] = {}
        """By asset and month."""
        self.notices: dict[Notice, None] = {}
        self.provisional = self.stale = False
        self.minutes = 0
        """How many of the rates are those of a minute."""
        self._quote, self._labels, self._appraiser = quote, labels, appraiser

    async def fill(
        self, survey: Survey, moments: Mapping[str, Moment | CambistError], method: str, timezone: str | None
    ) -> None:
        self.bases = [Basis()] * len(survey.keys)
        places = survey.digits + self._quote.minor_units
        asked = await self._needs(survey.keys, moments, method)
        needs = [need for need, _ in asked]
        self.minutes = sum(need.moment.instant is not None for need in needs)
        by_month = method in (MONTH_AVERAGE, MONTH_END)
        rates = self._appraiser.monthly(needs, method, timezone) if by_month else self._appraiser.spot(needs)
        notices: dict[int, list[Notice]] = {}
        async for place, rate in rates:
            need, users = asked[place]
            for key, meaning in users:
                if isinstance(rate, CambistError):
                    self.bases[key] = Basis(problem=rate)
                    continue
                self.bases[key] = self._basis(need, meaning, rate, places)
                if meaning.notices or rate.notices:
                    notices.setdefault(place, []).extend((*meaning.notices, *rate.notices))
        # In the order of the needs, which does not depend on what was stored already.
        self.notices = dict.fromkeys(notice for place in sorted(notices) for notice in notices[place])

    async def _needs(
        self, keys: Iterable[Key], moments: Mapping[str, Moment | CambistError], method: str
    ) -> list[tuple[Need, list[tuple[int, Resolved]]]]:
        """Each rate once, with the keys that it serves."""
        labelled: list[tuple[int, Moment, Label]] = []
        label_of = cache(lambda asset, era, unit: Label(asset.strip(), era, unit))
        for key, (when, asset, unit) in enumerate(keys):
            if isinstance(moment := moments[when], CambistError):
                self.bases[key] = Basis(problem=moment)
            elif says_total(asset, strictly=True):
                self.bases[key] = Basis(problem=InvalidArgument("The row names no asset. Fill it in."))
            else:
                labelled.append((key, moment, label_of(asset, era_of(moment.day), unit)))
        meanings = await self._labels.resolve(label for _, _, label in labelled)
        _refuse_open_choice(meanings.values())
        asked: dict[object, tuple[Need, list[tuple[int, Resolved]]]] = {}
        for key, moment, label in labelled:
            if isinstance(meaning := meanings[label], CambistError):
                self.bases[key] = Basis(problem=meaning)
                continue
            if moment.instant and not (method == SPOT and (meaning.asset.is_coin or self._quote.is_coin)):
                moment = replace(moment, instant=None)
            minute = moment.instant and moment.instant.timestamp() // 60
            same = (meaning.asset.id, moment.day, minute, moment.zone_name, moment.zone_given)
            if same not in asked:
                asked[same] = Need(meaning.asset, moment), []
            asked[same][1].append((key, meaning))
        return list(asked.values())

    def _basis(self, need: Need, meaning: Resolved, rate: Appraisal, places: int) -> Basis:
        self.provisional |= rate.provisional
        self.stale |= rate.stale
        month = (need.asset, need.moment.day.isoformat()[:7])
        notes = [notice.message for notice in (*meaning.notices, *rate.notices)]
        return Basis(
            factor=factor_of(rate.exact, places),
            sums=self.sums.get(month) or self.sums.setdefault(month, Sums()),
            asset=need.asset.code,
            rate=format_decimal(rate.rate),
            rate_date=format_time(rate.as_of),
            source=rate.source,
            note=" ".join(notes + ["Provisional."] * rate.provisional),
        )


def _refuse_open_choice(meanings: Collection[Resolved | CambistError]) -> None:
    """A file that is all in `$` needs an argument, not a reason on every row."""
    if not any(isinstance(each, Resolved) for each in meanings):
        for each in meanings:
            if isinstance(each, AmbiguousAsset):
                raise each
