"""`value_file`: each row of a file at its own date's rate, or all at one moment's."""

from collections.abc import Iterator

from cambist.model.arguments import argument
from cambist.model.legs import Notice
from cambist.model.moments import Moment
from cambist.model.progress import ProgressTracker
from cambist.model.valuation import FileValuation
from cambist.questions.common.appraisal import Convention
from cambist.questions.common.files import FileRequest, FileRun, check_request, read_file
from cambist.questions.common.files.row_rates import RowRates
from cambist.questions.common.services import Services
from cambist.questions.value_file.columns import added_columns, summary_rows
from cambist.questions.value_file.valuer import Valuer
from cambist.tabular.entries import EntryReader


async def answer_file(services: Services, request: FileRequest, tracker: ProgressTracker) -> FileValuation:
    """Value every row of a file, and write them to any output."""
    convention, on = Convention.read(request.convention), None
    if request.on:
        on = convention.moment(request.on, request.timezone, services.settings.timezone, services.clock())
    checked = await check_request(services, request, convention, on, tracker)
    async with read_file(services, checked, tracker, dated=not on) as run:
        await run.open_output(added_columns(run.quote.code))
        rates = await run.plan_rates(run.reader.dated_assets, on)
        await run.fetch_rates()
        valuer = Valuer(run.reader, rates)
        await run.write_rows(valuer.value)
        answer = _answer(run, rates, valuer)
        by_asset_and_month = valuer.subtotals("{} {}".format, one_asset=True)
        summary = summary_rows(answer, by_asset_and_month, rounds_up=convention.rounds_up(run.quote))
        await run.publish(summary, {f"value_{answer.quote}": answer.total}, complete=answer.complete)
        return answer


def _answer(run: FileRun, rates: RowRates, valuer: Valuer) -> FileValuation:
    total, unpriced = valuer.total(), valuer.unpriced_assets.total()
    priced, convention, on = total.rows + valuer.neutral_count, run.convention, run.request.on
    run.require_rows(priced + unpriced)
    return FileValuation(
        quote=run.quote.code,
        total=total.value,
        rows=priced + unpriced,
        priced=priced,
        complete=not unpriced,
        provisional=rates.provisional,
        stale=rates.stale,
        unpriced=tuple(valuer.unpriced),
        on=str(on) if on else None,
        timezone=run.zones,
        output=run.output_path,
        read=run.reader.reading(),
        sources=rates.appraiser.sources,
        left_out=tuple(valuer.left_out),
        left_out_count=valuer.left_out_count,
        by_asset=valuer.subtotals(lambda asset, _: asset, one_asset=True),
        by_month=valuer.subtotals(lambda _, month: month, one_asset=False),
        by_type=valuer.by_type(),
        first_rows=tuple(valuer.first_rows),
        credits=rates.appraiser.credits,
        warnings=run.warnings([*valuer.notices(), *_later_rows(run.reader, on)]),
        **{"method": "rule" if convention.rule else convention.method.name, **convention.fields(run.quote)},
    )


def _later_rows(reader: EntryReader, on: Moment | None) -> Iterator[Notice]:
    """A balance at a year's end must not include January's rows."""
    days = [each.when.day for each in reader.dated_assets if each.when and each.when.day] if on else []
    if on and days and max(days) > on.day:
        period = argument("period", f"{min(*days, on.day)}..{on.day}")
        message = f"Rows dated after {on.day}, up to {max(days)}, are in the total. To leave them out, pass {period}."
        yield Notice("rows_after_on", message)
