"""`value_file`: read the file once to learn which rates it needs, fetch those, then read it again to value it."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from cambist.model.assets import Asset
from cambist.model.errors import CambistError, InvalidArgument, quoted
from cambist.model.legs import Notice
from cambist.model.moments import Moment
from cambist.model.progress import ProgressTracker
from cambist.model.valuation import FileValuation
from cambist.parse.moments import resolve_moment
from cambist.questions.common.appraisal import MONTH_AVERAGE, MONTH_END, SPOT, Appraiser, condensed, parse_method
from cambist.questions.common.identify import identify
from cambist.questions.common.labels import Labels
from cambist.questions.common.services import Services
from cambist.tabular.amount_column import COMMA, POINT, parse_mark
from cambist.tabular.aside import Aside, aside
from cambist.tabular.csv_output import MOST_PAGES, CsvOutput, Output, Pages
from cambist.tabular.date_column import DateColumn, parse_order
from cambist.tabular.draft import Draft, check_output, reading, shown, writing
from cambist.tabular.entries import Ledger, changed
from cambist.tabular.layout import find_layout, header_score
from cambist.tabular.order import Order
from cambist.tabular.patience import Patience
from cambist.tabular.ratebook import RateBook
from cambist.tabular.report import reading_notices, reading_of, timezone_of, totals_of
from cambist.tabular.sheet import Row, letters
from cambist.tabular.table import find_table
from cambist.tabular.valuer import Valuer


async def answer_file(
    services: Services,
    order: Order,
    tracker: ProgressTracker,
    *,
    pages: Pages | None = None,
    patience: float | None = None,
) -> FileValuation:
    """`pages` takes the rows where there is no output. `patience` is the seconds that the rates may take."""
    # The arguments are checked first, so that a slip in one costs no reading.
    method, mark = parse_method(order.method), parse_mark(order.decimal_mark)
    moment = resolve_moment(order.on, order.timezone, services.settings.timezone, services.clock())
    stamps = DateColumn(
        services.clock().date(), parse_order(order.date_order), months=method in (MONTH_AVERAGE, MONTH_END)
    )
    if isinstance(order.output, Path):
        check_output(order.output, order.file, overwrite=order.overwrite)
    is_past = not (order.on and moment.needs_live_price(services.clock()))
    quote = await identify(
        services, order.quote, "quote", moment.day, order.source, services.deadline(2), is_past=is_past
    )
    labels = Labels(services, order.source, order.assets, order.base or "", is_past=is_past)
    await labels.check()
    pace = Patience(tracker, patience)
    appraiser = await Appraiser.using(services, quote.asset, order.source, pace)

    def needs_time(label: str) -> bool:
        return method == SPOT and (quote.asset.is_coin or not labels.is_currency(label))

    async with aside() as work:
        file = await work.do(lambda: work.opened.enter_context(reading(order.file)))
        version = _version(order.file)
        table = await work.do(lambda: find_table(file, order.sheet, partial(header_score, order)))
        ledger = Ledger(table, await work.do(lambda: find_layout(table, order)), None if order.on else needs_time)
        await work.drain(ledger.surveyed(), table.sheet.length, tracker, "read")
        moments = {"": moment} if order.on else await work.do(lambda: _moments(services, order, ledger, stamps))
        notices = [*quote.notices, *stamps.notices, *_settle_mark(ledger, mark, labels)]
        output, draft = await work.do(lambda: _open_output(work, order, ledger, quote.asset, pages))

        book = RateBook(quote.asset, labels, appraiser)
        async with pace.waiting(lambda: book.minutes):
            await book.fill(ledger.survey, moments, method, ledger.layout.header_zone or order.timezone)

        valuer = Valuer(ledger, book, quote.asset, undated=bool(order.on))
        with writing(shown(order.output) if isinstance(order.output, Path) else "The output"):
            await work.drain(_written(ledger, valuer, output, quote.asset), ledger.survey.rows, tracker, "valued")
            if _version(order.file) != version:
                raise changed()
            notices += condensed([*book.notices, *appraiser.caveats])
            if pages and pages.is_cut:
                notices.append(Notice("cut_short", f"Only {MOST_PAGES:,} pages are kept. For every row, pass output."))
            answer = FileValuation(
                quote=quote.asset.code,
                method=method,
                on=str(moment) if order.on else None,
                timezone=timezone_of(moments.values()),
                read=reading_of(ledger, stamps, dated=not order.on),
                provisional=book.provisional,
                stale=book.stale,
                sources=appraiser.sources,
                credits=appraiser.credits,
                warnings=services.warnings([*reading_notices(ledger, valuer), *notices]),
                **totals_of(valuer),
            )
            if output:
                await work.do(lambda: output.finish(answer, valuer.subtotals("{} {}".format, one_asset=True)))
            if draft:
                await work.do(draft.publish)
                return replace(answer, output=str(order.output))
        return answer


def _moments(services: Services, order: Order, ledger: Ledger, stamps: DateColumn) -> dict[str, Moment | CambistError]:
    texts = {when for when, _, _ in ledger.survey.keys}
    stamps.decide(texts)
    zone, now = ledger.layout.header_zone or order.timezone, services.clock()

    def moment_of(text: str) -> Moment | CambistError:
        try:
            return resolve_moment(stamps.spelled(text), zone, services.settings.timezone, now)
        except InvalidArgument as error:
            # Its advice is for an argument, which may be `today`.
            is_unread = "today, yesterday" in error.message
            return InvalidArgument(f"{quoted(text)} is not a date. Write it like 2024-03-05.") if is_unread else error
        except CambistError as error:
            return error

    return {text: moment_of(text) for text in texts}


def _settle_mark(ledger: Ledger, given: str | None, labels: Labels) -> Iterator[Notice]:
    marks, table = ledger.survey.marks, ledger.table
    ledger.mark = given or marks.shown
    if ledger.mark:
        return
    if marks.point and marks.comma:
        both = f"{quoted(marks.point)} and {quoted(marks.comma)}"
        yield Notice(
            "mixed_decimal_marks", f"The amounts have both decimal marks, as in {both}. Each is read by its own."
        )
        return
    ledger.mark = (marks.open and table.decimal_marks().shown) or POINT
    if not marks.open or table.decimal_marks().shown:
        return
    # Nobody would doubt 1,250 USD or 1.250 BTC, unless the file has other signs of Europe.
    has_coins = not all(labels.is_currency(unit or asset) for _, asset, unit in ledger.survey.keys if unit or asset)
    is_dotted = any(when.count(".") == 2 for when, _, _ in ledger.survey.keys)
    if table.sheet.separator == ";" or is_dotted or (COMMA in marks.open and has_coins):
        raise marks.undecided()
    message = f'{quoted(marks.open)} is read with a decimal point. If it has a decimal comma, pass decimal_mark=",".'
    yield Notice("decimal_mark_assumed", message)


def _open_output(
    work: Aside, order: Order, ledger: Ledger, quote: Asset, pages: Pages | None
) -> tuple[Output | None, Draft | None]:
    if not isinstance(path := order.output, Path):
        return (CsvOutput(path) if path else pages), None
    with writing(shown(path)):
        draft = work.opened.enter_context(closing(Draft(path, overwrite=order.overwrite)))
        if path.suffix.lower() != ".xlsx":
            signed = ledger.table.sheet.encoding != "ascii"
            return CsvOutput(draft.file, tabs=path.suffix.lower() == ".tsv", signed=signed), draft
        from cambist.tabular.xlsx_output import XlsxOutput, check_fit

        check_fit(ledger.survey.rows)
        return work.opened.enter_context(closing(XlsxOutput(draft.file, ledger, quote.minor_units))), draft


def _written(ledger: Ledger, valuer: Valuer, output: Output | None, quote: Asset) -> Iterator[int]:
    if output:
        output.start(_top(ledger, quote))
    rows = len(ledger.table.top)
    for block in valuer.blocks():
        if output:
            output.write(block)
        yield (rows := rows + len(block.values))


def _top(ledger: Ledger, quote: Asset) -> list[Row]:
    table, width = ledger.table, ledger.survey.width
    header = table.header or list(map(letters, range(width)))
    taken = {name.strip().casefold() for name in header}
    added = []
    for name in (f"value_{quote.code}", "rate", "rate_date", "source", "note"):
        while name.casefold() in taken:
            name = f"cambist_{name}"
        added.append(name)
    titles = table.top[:-1] if table.header else table.top
    return [*titles, [*header, *[""] * (width - len(header)), *added]]


def _version(file: Path | bytes) -> object:
    try:
        return (status.st_size, status.st_mtime_ns) if isinstance(file, Path) and (status := file.stat()) else None
    except OSError:
        return None
