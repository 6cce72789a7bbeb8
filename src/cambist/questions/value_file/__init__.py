"""`value_file`: reads a file once to learn which rates it needs, fetches those, then reads it again to value it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

from cambist.export.files import check_output, writing
from cambist.export.pages import Pages
from cambist.model.arguments import ConventionOptions, EntryOptions, argument
from cambist.model.errors import BadFile, CambistError
from cambist.model.legs import Notice
from cambist.model.moments import Moment
from cambist.model.progress import ProgressTracker
from cambist.model.valuation import FileValuation
from cambist.parse.dates import WrittenDate
from cambist.parse.moments import moment_of
from cambist.parse.periods import resolve_period
from cambist.questions.common.appraisal import Appraiser, Convention
from cambist.questions.common.caveats import condensed
from cambist.questions.common.fetch_deadline import FetchDeadline
from cambist.questions.common.file_output import Output, Target, open_output
from cambist.questions.common.identify import identify
from cambist.questions.common.labels import Labels
from cambist.questions.common.services import Services
from cambist.questions.common.worker_thread import worker_thread
from cambist.questions.value_file.columns import added_columns, summary_rows
from cambist.questions.value_file.row_rates import RowRates, is_by_minute
from cambist.questions.value_file.valuer import Valuer
from cambist.tabular.entries import EntryReader
from cambist.tabular.entry import DatedAsset
from cambist.tabular.input_file import file_changed, open_input, version_of

_MOST_ZONES = 10


@dataclass(frozen=True, kw_only=True)
class FileRequest:
    """The arguments of `Cambist.value_file`."""

    file: Path | bytes
    quote: str
    reading: EntryOptions
    output: Target | None
    overwrite: bool
    assets: str | None
    on: str | date | None
    convention: ConventionOptions
    timezone: str | None
    source: str | None
    fetch_seconds: float | None


async def answer_file(services: Services, request: FileRequest, tracker: ProgressTracker) -> FileValuation:
    """Value every row of a file, and write them to any output."""
    # The arguments are checked first, so that a slip in one costs no reading.
    now, convention, source = services.clock(), Convention.read(request.convention), request.source
    moment = convention.moment(request.on, request.timezone, services.settings.timezone, now)
    on = moment if request.on else None
    period = None
    if (request.reading.period or "").strip():
        days = resolve_period(request.reading.period, None, None, request.timezone, services.settings.timezone, now)
        period = days.start, days.end
    if isinstance(request.output, Path):
        check_output(request.output, request.file, overwrite=request.overwrite)
    is_past = not (on and on.needs_live_price(now))
    quote = await identify(services, request.quote, "quote", moment.day, source, services.deadline(2), is_past=is_past)
    labels = Labels(services, source, request.assets, request.reading.base or "", is_past=is_past)
    await labels.check()
    deadline = FetchDeadline(tracker, request.fetch_seconds)
    appraiser = await Appraiser.using(services, convention, source, deadline)
    added = added_columns(quote.asset.code)

    def keeps_time(label: str) -> bool:
        return is_by_minute(convention, quote.asset, is_coin=not labels.is_currency(label))

    async with worker_thread() as worker:
        file, version = await worker.enter(open_input(request.file)), version_of(request.file)
        months = convention.by_month
        reader = await worker.run(
            lambda: EntryReader(file, request.reading, now.date(), dated=not on, months=months, period=period)
        )
        scan = reader.first_pass(labels.is_currency, keeps_time)
        await worker.run_in_steps(scan, reader.table.sheet.length, tracker, "read")

        # The output is opened before the rates are fetched, so that a slip in it costs no waiting.
        output, publish = None, None
        if (target := request.output) is not None:
            with writing(target):
                output, publish = await worker.run(
                    lambda: open_output(
                        worker.opened,
                        target,
                        reader,
                        added,
                        convention.places(quote.asset),
                        overwrite=request.overwrite,
                    )
                )

        rates = RowRates(quote.asset, convention, reader.amounts.most_digits)
        timezone = reader.layout.header_zone or request.timezone
        moments = await worker.run(lambda: _moments(services, reader, on, timezone, rates))
        async with deadline.enforced(lambda: rates.minutes):
            with reader.explained():
                await rates.fetch(moments, labels, appraiser, timezone)

        valuer = Valuer(reader, rates)
        with writing(request.output):
            await worker.run_in_steps(_value_rows(reader, valuer, output, added), reader.last_row, tracker, "valued")
            if version_of(request.file) != version:
                raise file_changed()
            total, unpriced = valuer.total(), valuer.unpriced_assets.total()
            priced = total.rows + valuer.neutral_count
            if not priced + unpriced:
                with reader.explained():
                    raise _no_rows(request.reading)
            notices = [*reader.notices(), *valuer.notices(), *_later_rows(reader, on), *quote.notices]
            notices += condensed([*rates.notices, *appraiser.caveats])
            if isinstance(output, Pages) and (kept := len(output.texts())) and output.is_cut:
                notices.append(Notice("cut_short", f"Only {kept:,} pages are kept. For every row, pass output."))
            answer = FileValuation(
                quote=quote.asset.code,
                total=total.value,
                rows=priced + unpriced,
                priced=priced,
                complete=not unpriced,
                provisional=rates.provisional,
                stale=rates.stale,
                unpriced=tuple(valuer.unpriced),
                on=str(on) if on else None,
                timezone=_zones(moments.values()),
                output=str(request.output) if isinstance(request.output, Path) else None,
                read=reader.reading(),
                sources=appraiser.sources,
                left_out=tuple(valuer.left_out),
                left_out_count=valuer.left_out_count,
                by_asset=valuer.subtotals(lambda asset, _: asset, one_asset=True),
                by_month=valuer.subtotals(lambda _, month: month, one_asset=False),
                by_type=valuer.by_type(),
                first_rows=tuple(valuer.first_rows),
                credits=appraiser.credits,
                warnings=services.warnings(notices),
                **{"method": "rule" if convention.rule else convention.method.name, **convention.fields(quote.asset)},
            )
            if output and publish:
                by_asset_and_month = valuer.subtotals("{} {}".format, one_asset=True)
                summary = summary_rows(answer, by_asset_and_month, rounds_up=convention.rounds_up(quote.asset))
                await worker.run(lambda: output.finish(summary))
                await worker.run(publish)
        return answer


def _moments(
    services: Services, reader: EntryReader, on: Moment | None, timezone: str | None, rates: RowRates
) -> dict[DatedAsset, Moment]:
    """The moment at which each date and asset is valued. One that has none, being in the future, gets a problem."""
    now, moments = services.clock(), {}

    @cache
    def own_moment(written: WrittenDate) -> Moment:
        return moment_of(written, timezone, services.settings.timezone, now, ahead=bool(rates.convention.rule))

    for dated_asset in reader.dated_assets:
        try:
            if on and not dated_asset.problem:
                moments[dated_asset] = on
            elif dated_asset.when:
                moments[dated_asset] = own_moment(dated_asset.when)
        except CambistError as error:
            rates.problems[dated_asset] = error
    return moments


def _no_rows(options: EntryOptions) -> BadFile:
    if given := [argument(name) for name in ("where", "period") if getattr(options, name)]:
        return BadFile(f"No row with an amount is within {' and '.join(given)}. Check that against the file.")
    return BadFile(f"No row below the header has an amount. Check the file, or pass {argument('amount_column')}.")


def _later_rows(reader: EntryReader, on: Moment | None) -> Iterator[Notice]:
    """A balance at a year's end must not include January's rows."""
    days = [each.when.day for each in reader.dated_assets if each.when and each.when.day] if on else []
    if on and days and max(days) > on.day:
        period = argument("period", f"{min(*days, on.day)}..{on.day}")
        message = f"Rows dated after {on.day}, up to {max(days)}, are in the total. To leave them out, pass {period}."
        yield Notice("rows_after_on", message)


def _value_rows(reader: EntryReader, valuer: Valuer, output: Output | None, added: Iterable[str]) -> Iterator[int]:
    """The second pass. It yields the number of the last row of each chunk."""
    if output:
        output.start(reader.top_rows(list(added)))
    for entries in reader.entries():
        rows = valuer.value(entries)
        if output:
            output.write(rows)
        yield entries[-1].number


def _zones(moments: Iterable[Moment]) -> str | None:
    """The zones that the rows are read in. A day ends in UTC unless its zone was given."""
    zones = {"UTC" if each.is_day and not each.zone_given else each.zone_name for each in moments}
    return ", ".join(sorted(zones)[:_MOST_ZONES]) or None
