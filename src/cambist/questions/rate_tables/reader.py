"""Reads a company's own rates from a file that has a row for each rate, or a column for each currency."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cache, partial
from typing import BinaryIO

from cambist.model.arguments import RateOptions, argument
from cambist.model.errors import BadFile, CambistError, InvalidArgument, TooLarge, quoted
from cambist.model.formatting import format_decimal
from cambist.model.observations import Fixing
from cambist.parse.amounts import POINT
from cambist.questions.rate_tables.days import MONTH, day_columns, expiry_warning
from cambist.questions.rate_tables.pairs import Pair, counted, named_pair, stated_in
from cambist.tabular import vocabulary as terms
from cambist.tabular.amount_column import BLANKS, DecimalMarkEvidence, number_in, parse_mark, read_cell
from cambist.tabular.date_column import DateColumn, without_times
from cambist.tabular.layout import ranked
from cambist.tabular.sheet import Row
from cambist.tabular.table import Table, find_table
from cambist.tabular.vocabulary import Headers, words

MOST_RATES = 1_000_000
_MOST_NAMED = 200

_BASE = Headers("base|base currency|from|from currency|source currency|von|基准货币|基準貨幣|原币|原幣|源币种")
_QUOTE = Headers("quote|quote currency|to|to currency|target currency|nach|报价货币|報價貨幣|本币|本幣|目标币种")
_PAIR = Headers("pair|currency pair|货币对|貨幣對|Währungspaar")
_RATE = Headers(
    "rate|exchange rate|fx rate|汇率|匯率|中间价|中間價|Kurs|Wechselkurs|taux|cours|tasa|cambio|koers",
    inside=r"\b(rates?|taux|cours|tasa|cambio|bid|ask|mid|buy(ing)?|sell(ing)?|spot|average|closing)\b|"
    r"(kurs|koers)\b|[汇匯]率|(中[间間]|折算|基[准準]|收[盘盤]|牌|[汇匯])[价價]|[买買][入进進]|[卖賣]出",
    unless=r"\b(date|type|source|tax|vat|interest|change)$|^(tax|vat|interest|rate units?$)\b|"
    r"(日期|时间|時間|[类類]型|[来來]源|[单單]位|[币幣][种種别別])$",
)
_UNITS = Headers("units|unit|per|单位|單位|Einheit|货币单位|貨幣單位|外币单位|外幣單位|汇率单位|匯率單位|currency unit")
_NO_RATE = {*BLANKS, "n/a", "na", "#n/a"}


_Columns = dict[int, Callable[[Row], Pair]]
"""Each column of rates, with how to tell a row's pair."""
Warn = Callable[[str], None]


def read_rates(file: BinaryIO, options: RateOptions, today: date, warn: Warn = lambda message: None) -> list[Fixing]:
    """Return all of a file's rates, or raise an error that names each bad row."""
    given, dates = parse_mark(options.decimal_mark), DateColumn(today, options.date_order, months=True)
    if options.units is not None and not _are_units(str(options.units)):
        raise InvalidArgument(f"{argument('units', options.units)} is not 1, 10, 100 or the like.")
    table = find_table(file, options.sheet, partial(_header_score, options))
    days, ends = day_columns(table, options.date_column)
    long = _long_form(table, options, [days, *ends], warn)
    columns = long or _wide_form(table, options, [days, *ends])
    rows = list(_rows(table, len(columns)))
    dates.decide(set(without_times([row[days] for _, row in rows])))
    mark = given or _mark(table, [row[column] for _, row in rows for column in columns])
    with_units = {column: _with_units(table, column, options, warn) for column in columns}

    rates: dict[tuple[date, str, str], tuple[int, Fixing]] = {}
    bad: list[str] = []
    day_of = cache(dates.day)
    for number, row in rows:
        try:
            if any(map(str.strip, row[table.width :])):
                raise InvalidArgument("It has more cells than the header. Quote any that has a separator.")
            day = day_of(row[days])
            for column, pair_of in columns.items():
                if not long and row[column].strip().lower() in _NO_RATE:
                    continue
                if not (rate := _fixing(day, with_units[column](pair_of(row)), row[column], mark)):
                    continue
                first, same = rates.setdefault((day, rate.base, rate.quote), (number, rate))
                if same.rate != rate.rate:
                    raise InvalidArgument(
                        f"Row {first} has {rate.base}/{rate.quote} at {format_decimal(same.rate)} that day."
                    )
        except BadFile:  # It is not one row's fault.
            raise
        except CambistError as error:
            bad.append(f"row {number}: {error.message}")
    if bad:
        more = [f"and {len(bad) - _MOST_NAMED:,} more"] * (len(bad) > _MOST_NAMED)
        raise BadFile("\n".join(["Nothing was imported. Correct these, and try again:", *bad[:_MOST_NAMED], *more]))
    if not rates:
        raise BadFile("The file has no rates. Fill them in below the header.")
    for notice in dates.notices:
        warn(notice.message)
    for end in ends:
        if spans := [(row[days], row[end]) for _, row in rows if row[end].strip()]:
            warn(expiry_warning(table.name(end), spans, day_of))
    return [rate for _, rate in rates.values()]


def _header_score(options: RateOptions, row: Sequence[str]) -> int:
    def has(given: str | None) -> bool:
        return bool(given and words(given) and words(given) in map(words, row))

    dates = {terms.DATE.rank(cell) for cell in row} - {None}
    is_dated = has(options.date_column) or any(cell in MONTH for cell in row) or bool(dates - {terms.DATE.loose})
    has_rates = has(options.rate_column) or any(_RATE.rank(cell) == 0 or named_pair(cell) for cell in row)
    # A title such as "记账汇率表, 制表日期" has telling words too.
    if is_dated or any(cell in names for cell in row for names in (_BASE, _QUOTE, _PAIR, terms.ASSET)):
        has_rates = has_rates or any(cell in _RATE for cell in row)
    return 2 * (is_dated or bool(dates)) + 2 * has_rates


def _rows(table: Table, rates_a_row: int) -> Iterator[tuple[int, Row]]:
    count = 0
    for chunk in table.sheet.chunks(len(table.top), table.width):
        for number, row in enumerate(chunk.rows, chunk.first):
            if any(map(str.strip, row)):
                if (count := count + rates_a_row) > MOST_RATES:
                    raise TooLarge(f"The file has over {MOST_RATES:,} rates. Split it into several tables.")
                yield number, row


def _mark(table: Table, cells: Sequence[str]) -> str | None:
    marks = DecimalMarkEvidence()
    marks.see_all(set(cells))
    if marks.point or marks.comma:
        return marks.shown
    # Rates such as 1.085 and 1,085 are both common, and either may be meant as the other.
    if marks.either and not (POINT in marks.either and table.sheet.separator != ";"):
        raise marks.undecided()
    return POINT


def _long_form(table: Table, options: RateOptions, dated: Sequence[int], warn: Warn) -> _Columns | None:
    base, quote, pair, units, other = (
        _first(table, names, dated) for names in (_BASE, _QUOTE, _PAIR, _UNITS, terms.ASSET)
    )
    rates = _rate_columns(table, options, dated)
    is_paired = (pair, other) != (None, None) or None not in (base, quote)
    if not rates or (not is_paired and all(named_pair(table.heading(n)) for n in rates)):
        return None
    best = [n for n in rates if _RATE.rank(table.heading(n)) == 0] or rates
    if len(best) > 1:
        raise BadFile(f"The rates can be in {table.names(best)}. Pass one of them as {argument('rate_column')}.")
    if others := [n for n in rates if n not in best]:
        warn(f"The rates are read from {table.names(best)}. For {table.names(others)}, pass {argument('rate_column')}.")

    def per(row: Row) -> str:
        return "" if units is None else row[units].strip()

    if pair is not None:
        return {best[0]: lambda row: _counting(_whole_pair(row[pair]), per(row))}
    sides: list[int | str | None] = [options.base if base is None else base, options.quote if quote is None else quote]
    if other not in (None, base, quote) and sides.count(None) == 1:
        sides[sides.index(None)] = other
    if None in sides:
        raise _no_direction()
    first, second = (_side(side) for side in sides)
    return {best[0]: lambda row: _counting(_joined(first(row), second(row)), per(row))}


def _rate_columns(table: Table, options: RateOptions, dated: Sequence[int]) -> list[int]:
    if options.rate_column:
        return [table.column(options.rate_column, "rate")]
    ranks = {n: _RATE.rank(table.heading(n)) for n in range(table.width) if n not in dated}
    # A bank leaves most of a column empty for currencies that it does not deal in.
    return [n for n, rank in ranks.items() if rank == 0 or (rank and any(map(read_cell, table.examples(n))))]


def _wide_form(table: Table, options: RateOptions, dated: Sequence[int]) -> _Columns:
    wanted = _rate_columns(table, options, dated) if options.rate_column else range(table.width)
    if not (named := {n: pair for n in wanted if (pair := named_pair(table.heading(n)))}):
        raise BadFile(
            f"No rates are found under {table.names()}. "
            f"Pass {argument('rate_column')}, or use the columns date, base, quote and rate, "
            "or date and one for each currency."
        )
    base, quote = _first(table, _BASE, dated), _first(table, _QUOTE, dated)
    if strays := [n for n in wanted if n not in (*named, *dated) and table.mostly(n, read_cell)]:
        raise BadFile(f"No currency is called {table.names(strays)}. Correct the header, or remove the column.")
    bases, quotes = (options.base if base is None else base), (options.quote if quote is None else quote)

    def pair_of(own: Pair) -> Callable[[Row], Pair]:
        if own.quote:
            return lambda row: own
        if (bases is None) == (quotes is None):
            raise _no_direction()
        fixed, side = _side(quotes if bases is None else bases), (own.base, own.units)
        return lambda row: _joined(side, fixed(row)) if bases is None else _joined(fixed(row), side)

    return {column: pair_of(own) for column, own in named.items()}


def _with_units(table: Table, column: int, options: RateOptions, warn: Warn) -> Callable[[Pair], Pair]:
    """A row's own units come first, then the option, then the header and the titles above it."""
    heading = "" if (own := named_pair(table.heading(column))) and own.units else table.heading(column)
    said = [stated_in(heading, is_header=True), *(stated_in(" ".join(filter(None, row))) for row in table.titles)]

    @cache
    def completed(pair: Pair) -> Pair:
        if pair.base == pair.quote:  # It is no rate, and so nothing about it is unclear.
            return pair._replace(units=pair.units or str(options.units or next((e.units for e in said if e), 1)))
        if pair.units or options.units:
            return pair._replace(units=pair.units or str(options.units))
        has_one_base = bool(options.base and not options.quote)
        readings = {each.units_of(pair, has_one_base=has_one_base): quoted(each.text, 80) for each in said if each}
        if len(readings) > 1:
            raise BadFile(f"{' and '.join(readings.values())} give different units. Pass {argument('units')}.")
        for units, text in readings.items():
            warn(f"The rates are read as per {units}, as {text} says. If they are not, pass {argument('units')}.")
        return pair._replace(units=next(iter(readings), "1"))

    return completed


def _no_direction() -> BadFile:
    return BadFile(
        f"The file does not say what its rates are against. "
        f"Pass {argument('base', 'EUR')} if they are what 1 EUR buys, "
        f"or {argument('quote', 'EUR')} if they are what 1 of each currency costs in EUR."
    )


def _first(table: Table, names: Headers, dated: Sequence[int]) -> int | None:
    return next((n for group in ranked(table, names, str.strip) for n in group if n not in dated), None)


def _side(side: int | str | None) -> Callable[[Row], tuple[str, str]]:
    """A column, or one currency for all rows."""
    if isinstance(side, int):
        return lambda row: counted(row[side])
    fixed = counted(side or "")
    return lambda row: fixed


def _joined(base: tuple[str, str], quote: tuple[str, str]) -> Pair:
    if quote[1] not in ("", "1"):
        raise BadFile(
            f"A rate for {quote[1]} {quote[0]} is their price. "
            f"Pass {argument('quote')}, and not {argument('base')}, or make that the base."
        )
    return Pair(base[0], quote[0], base[1])


def _whole_pair(text: str) -> Pair:
    if not ((pair := named_pair(text)) and pair.quote):
        raise InvalidArgument(f"{quoted(text)} is not a pair of currencies. Write it like EUR/USD.")
    return pair


def _counting(pair: Pair, units: str) -> Pair:
    """`units` is the row's cell in a column of them."""
    if pair.units and units not in ("", "1", pair.units):
        raise InvalidArgument(f"The units are both {pair.units} and {quoted(units)}.")
    return pair if pair.units or not units else pair._replace(units=units)


def _are_units(text: str) -> bool:
    return bool(re.fullmatch("10{0,9}", text))


def _fixing(day: date, pair: Pair, cell: str, mark: str | None) -> Fixing | None:
    """None for a currency against itself, which a wide table often has."""
    rate = number_in(cell, read_cell(cell), mark, "rate")
    if rate <= 0:
        raise InvalidArgument(f"The rate {format_decimal(rate)} is not above zero.")
    if not _are_units(pair.units):
        raise InvalidArgument(f"The units {quoted(pair.units)} are not 1, 10, 100 or the like.")
    if pair.base == pair.quote and rate not in (1, int(pair.units)):
        raise InvalidArgument(f"{pair.base}/{pair.quote} can only be 1.")
    per_unit = Decimal(f"{format_decimal(rate)}e-{len(pair.units) - 1}")
    return None if pair.base == pair.quote else Fixing(day, pair.base, pair.quote, per_unit)
