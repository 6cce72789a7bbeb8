"""The steps of a file question: read the file once for the rates that it needs, fetch those, and read it again."""

from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from cambist.export.cells import Cell, CellType, Money
from cambist.export.delimited import Columns
from cambist.export.files import writing
from cambist.export.pages import Pages
from cambist.export.xlsx import Report
from cambist.fairness.held_rates import holding_rates
from cambist.model.arguments import argument
from cambist.model.errors import BadFile, CambistError
from cambist.model.formatting import one_line
from cambist.model.legs import Notice
from cambist.model.moments import Moment
from cambist.model.progress import ProgressTracker
from cambist.model.spans import Span
from cambist.parse.dates import WrittenDate
from cambist.parse.moments import moment_of
from cambist.tabular.accounts import Accounts
from cambist.tabular.entries import EntryReader
from cambist.tabular.entry import DatedAsset, Entry
from cambist.tabular.formats.input_file import NamedContent, file_changed, open_input, version_of
from cambist.tabular.header_zone import default_zone, zone_notices
from cambist.tabular.opened import Ask
from cambist.tabular.table import Table
from cambist.valuation.appraisal import Appraiser
from cambist.valuation.book_warnings import for_books
from cambist.valuation.file_output import Output, open_output
from cambist.valuation.files.comparable import keep_to_one_year_and_unit
from cambist.valuation.files.request import CheckedRequest
from cambist.valuation.files.row_rates import RowRates, is_by_minute
from cambist.valuation.files.uncounted import UncountedRows
from cambist.valuation.services import Services
from cambist.valuation.worker_thread import WorkerThread, worker_thread

T = TypeVar("T")

_MOST_ZONES = 10


@asynccontextmanager
async def read_file(
    services: Services, request: CheckedRequest, tracker: ProgressTracker, ask: Ask
) -> AsyncIterator["FileRun"]:
    """Find the file's table and make the first pass. Its open questions are then in `reader.questions`."""
    given, convention = request.given, request.appraiser.convention

    @cache
    def keeps_time(label: str) -> bool:
        return is_by_minute(convention, request.quote.asset, is_coin=not request.labels.is_currency(label))

    async with worker_thread() as worker:
        file: BinaryIO | Table = (
            given.file if isinstance(given.file, Table) else await worker.enter(open_input(given.file))
        )
        version = version_of(given.file)
        reader = await worker.run(lambda: EntryReader(file, ask))
        reader.extra.check_units(reader.layout.asset, request.is_quote)
        request.labels.expects_coins = reader.layout.lists_coins
        scan = reader.first_pass(request.labels.is_currency, keeps_time)
        await worker.run_in_steps(scan, reader.table.sheet.length, tracker, "read")
        async with holding_rates(len(reader.dated_assets) + len(reader.extra.dates)):
            yield FileRun(services, request, tracker, worker, reader, version)


class FileRun:
    """One question's work on a file that was scanned.

    Call `open_output`, `plan_rates`, `fetch_rates` inside `fetching`, `write_rows` and `publish`, in that order.
    """

    def __init__(
        self,
        services: Services,
        request: CheckedRequest,
        tracker: ProgressTracker,
        worker: WorkerThread,
        reader: EntryReader,
        version: object,
    ) -> None:
        self.request, self.reader = request, reader
        self.quote, self.convention = request.quote.asset, request.appraiser.convention
        self.rates: list[RowRates] = []
        """Every set of rates that was asked for."""
        self._services, self._tracker, self._worker, self._version = services, tracker, worker, version
        self._timezone = default_zone(reader.layout.header_zone, request.given.timezone)
        self._output: Output | None = None
        self._publish: Callable[[], None] = lambda: None
        self._added: list[str] = []

    async def open_output(self, added: Mapping[str, CellType]) -> None:
        """Open any output, for the input's columns and the `added` ones. Done first, a slip in it costs no waiting.

        It fails with the reader's questions, if any are open.
        """
        self.reader.require_clear()
        self._added, given, places = list(added), self.request.given, self.convention.places(self.quote)
        if (target := given.output) is not None:
            opened, how = self._worker.opened, {"overwrite": given.overwrite, "keep_format": given.reading.keep_format}
            with writing(target):
                self._output, self._publish = await self._worker.run(
                    lambda: open_output(opened, target, self.reader, added, places, **how)
                )

    async def plan_rates(
        self, dated_assets: Iterable[DatedAsset], on: Moment | None = None, appraiser: Appraiser | None = None
    ) -> RowRates:
        """Ask for these assets' rates, each at its own date or all `on` one. `fetch_rates` fills them in."""
        rates = RowRates(self.quote, appraiser or self.request.appraiser, self.reader.amounts.most_digits)
        target = self.request.given.output
        rates.used = [] if isinstance(target, Path) and target.suffix.lower() == ".xlsx" else None
        await self._worker.run(lambda: self._place_in_time(dated_assets, on, rates))
        self.rates.append(rates)
        return rates

    async def on_thread(self, work: Callable[[], T]) -> T:
        """Do work that grows with the file on the file's thread, so that a server goes on answering."""
        return await self._worker.run(work)

    @property
    def today(self) -> date:
        """The last day that has begun where the rows' days are counted."""
        return moment_of(None, self._timezone, self._services.settings.timezone, self.request.started).day

    @asynccontextmanager
    async def fetching(self) -> AsyncIterator[None]:
        """Keep the look-ups and requests inside within the request's time."""
        async with self.request.deadline.enforced(lambda: sum(rates.minutes for rates in self.rates)):
            with self.reader.explained():
                yield

    async def fetch_rates(self, *planned: RowRates) -> None:
        """Fetch these sets of rates, or else all that were planned."""
        keep_to_one_year_and_unit(self.request, self.rates)
        for rates in planned or self.rates:
            await rates.fetch(self.request.labels, self._timezone)

    async def read_accounts(self) -> Accounts:
        """Make a pass for each account's movements by day, and its opening balance."""
        accounts = Accounts(self.reader.layout, self.reader.balance, self.request.labels.identity)
        await self._worker.run_in_steps(self.reader.follow(accounts), self.reader.last_row, self._tracker, "followed")
        return accounts

    async def write_rows(self, calculate: Callable[[Sequence[Entry]], Columns]) -> None:
        """Make the second pass. `calculate` gets the entries in chunks, and returns the output's rows for them."""

        def rows_done() -> Iterator[int]:
            if self._output:
                self._output.start(self.reader.top_rows(self._added))
            for entries in self.reader.entries():
                columns = calculate(entries)
                if self._output:
                    self._output.write(columns)
                yield entries[-1].number

        with writing(self.request.given.output):
            await self._worker.run_in_steps(rows_done(), self.reader.last_row, self._tracker, "valued")
        if version_of(self.request.given.file) != self._version:
            raise file_changed()

    async def publish(
        self,
        summary: Iterable[Sequence[Cell]],
        totals: Mapping[str, Decimal] | None = None,
        *,
        complete: bool = True,
        tables: Mapping[str, Sequence[Sequence[Cell]]] | None = None,
    ) -> None:
        """Finish any output, and give it its name. A workbook gets the summary, `totals` and further `tables`."""
        if output := self._output:
            with writing(self.request.given.output):
                report = partial(self._report, summary, totals or {}, complete=complete)
                await self._worker.run(lambda: output.finish(replace(report(), tables=tables or {})))
                await self._worker.run(self._publish)

    def require_rows(self, count: int) -> None:
        """Fail if no row was a transaction, since a total of zero would pass for an answer."""
        if count:
            return
        options = self.request.given.reading
        with self.reader.explained():
            if given := [argument(name) for name in ("where", "period") if getattr(options, name)]:
                raise BadFile(f"No row with an amount is within {' and '.join(given)}. Check that against the file.")
            column = argument("amount_column")
            raise BadFile(f"No row below the header has an amount. Check the file, or pass {column}.")

    def answer_fields(self, priced: int, uncounted: UncountedRows, notices: Iterable[Notice]) -> dict[str, Any]:
        """Return the fields of `FileAnswer`, but for the total. `notices` are the question's own."""
        convention, on, target = self.convention, self.request.on, self.request.given.output
        appraisers = [rates.appraiser for rates in self.rates]
        return {
            "quote": self.quote.code,
            "rows": priced + uncounted.unpriced_count,
            "priced": priced,
            "complete": not uncounted.unpriced_count,
            "provisional": any(rates.provisional for rates in self.rates),
            "stale": any(rates.stale for rates in self.rates),
            "unpriced": tuple(uncounted.unpriced),
            "left_out": tuple(uncounted.left_out),
            "left_out_count": uncounted.left_out_count,
            "on": str(on) if on else None,
            "timezone": self._zones(),
            "output": str(target) if isinstance(target, Path) else None,
            "read": self.reader.how_read(),
            "sources": tuple(sorted({source for each in appraisers for source in each.sources})),
            "credits": tuple(dict.fromkeys(credit for each in appraisers for credit in each.credits or ())) or None,
            "warnings": self._warnings([*notices, *uncounted.notices()]),
            "method": "rule" if convention.rule else convention.method.name,
        } | convention.fields(self.quote)

    def _warnings(self, own: Iterable[Notice]) -> tuple[Notice, ...]:
        """Return the warnings of the reading, the question's `own`, and those of the rates and the output."""
        notices = [*self.reader.notices(), *own, *self.request.quote.notices]
        if own_moments := [
            each for rates in self.rates for each in rates.moments.values() if each is not self.request.on
        ]:
            notices += zone_notices(self.request.given.timezone, own_moments)
        of_rates = [notice for rates in self.rates for notice in rates.notices]
        notices += for_books(self.quote, of_rates, (each for rates in self.rates for each in rates.appraiser.caveats))
        if isinstance(output := self._output, Pages) and (kept := len(output.texts())) and output.is_cut:
            notices.append(Notice("cut_short", f"Only {kept:,} pages are kept. For every row, pass output."))
        return self._services.warnings(notices)

    def _zones(self) -> str | None:
        """The zones that the rows are read in. A day ends in UTC unless its zone was given."""
        moments = (moment for rates in self.rates for moment in rates.moments.values())
        zones = {"UTC" if each.is_day and not each.zone_given else each.zone_name for each in moments}
        return ", ".join(sorted(zones)[:_MOST_ZONES]) or None

    def _report(self, summary: Iterable[Sequence[Cell]], totals: Mapping[str, Decimal], *, complete: bool) -> Report:
        file = self.request.given.file
        name = one_line(file.name, 255) if isinstance(file, Path | NamedContent) else "(passed as text)"
        return Report(
            title=f"{name} in {self.quote.code}"
            if isinstance(file, Path | NamedContent)
            else f"Values in {self.quote.code}",
            made=self.request.started,
            summary=chain([("File", name)], self._scope(), summary),
            total_label="Total" if complete else "Total (partial)",
            totals=[Money(totals[column]) if column in totals else "" for column in self._added] if totals else (),
            rates=[used for rates in self.rates for used in rates.used or ()],
        )

    def _scope(self) -> Iterator[Sequence[Cell]]:
        """Which of the file's rows were taken. The period is the one asked for, or else that of their dates."""
        if sheet := self.reader.table.sheet.name:
            yield "Sheet", sheet
        days = self.request.period or [each.day for each in self.reader.dated_assets if not each.skipped]
        if known := [day for day in days if day]:
            # Beside a close or a financial year, the rows' own dates would pass for that period.
            yield (
                "Rows dated" if self.request.on and not self.request.period else "Period",
                str(Span(min(known), max(known))),
            )
        if where := self.request.given.reading.where:
            yield "Rows kept", where

    def _place_in_time(self, dated_assets: Iterable[DatedAsset], on: Moment | None, rates: RowRates) -> None:
        """Give each date and asset the moment of its rate. One that has none, being in the future, gets a problem."""
        now, zone_setting = self._services.clock(), self._services.settings.timezone

        @cache
        def own_moment(written: WrittenDate) -> Moment:
            return moment_of(written, self._timezone, zone_setting, now, ahead=self.convention.looks_ahead)

        for dated_asset in dated_assets:
            try:
                if on and not dated_asset.problem:
                    rates.moments[dated_asset] = on
                elif dated_asset.when:
                    rates.moments[dated_asset] = own_moment(dated_asset.when)
            except CambistError as error:
                rates.problems[dated_asset] = error
