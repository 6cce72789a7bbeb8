"""Reads a table of transactions as `Entry` movements, in two passes, so that no file is held in memory.

The first pass finds what only whole columns show, and the dates and assets that occur. The audit then lists what is
still open. The second pass yields the movements.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from decimal import localcontext
from typing import BinaryIO

from cambist.calc.rounding import EXACT
from cambist.model.arguments import argument
from cambist.model.errors import AmbiguousAsset, AmbiguousDate, BadFile, FileQuestion, InvalidArgument, UnclearFile
from cambist.model.legs import Notice
from cambist.model.unclear import unclear_file
from cambist.model.valuation import Reading as HowRead
from cambist.parse.amounts import POINT
from cambist.parse.dates import WrittenDate
from cambist.parse.labels import is_known
from cambist.tabular import vocabulary as terms
from cambist.tabular.accounts import Accounts
from cambist.tabular.amount_column import parse_mark
from cambist.tabular.apply import Movements
from cambist.tabular.audit import audit, only_if
from cambist.tabular.audit.dropped_rows import row_questions, rows_outside_balance
from cambist.tabular.audit.formats import ask_about_remarks
from cambist.tabular.audit.missing_sides import MissingSides
from cambist.tabular.audit.subject import Subject
from cambist.tabular.date_column import DateColumn
from cambist.tabular.entry import DatedAsset, Entry
from cambist.tabular.find_table import encoding_doubt
from cambist.tabular.formats.input_file import file_changed
from cambist.tabular.formats.sheet import Chunk, Row, letters
from cambist.tabular.grouping import grouping
from cambist.tabular.kept_chunks import KeptChunks
from cambist.tabular.late_rows import LateRows
from cambist.tabular.layout import Layout
from cambist.tabular.opened import Ask, OpenedTable
from cambist.tabular.propose.balance import Balance
from cambist.tabular.reading import Setting
from cambist.tabular.row_dates import DatedAssets, RowDates
from cambist.tabular.rows import RowPass
from cambist.tabular.selection import Selection
from cambist.tabular.styles import settle_dates, settle_mark, zone_questions
from cambist.tabular.table import Table

# A longer file is not read a third time only to ask about its rows before its rates are fetched, rather than after.
_MOST_ROWS_TRIED = 5000
_MOST_TYPE_COLUMNS = 3


class EntryReader:
    """Finds the table in a file and reads it. Run through `first_pass`, see to its `questions`, then take `entries`."""

    def __init__(self, file: BinaryIO | Table, ask: Ask) -> None:
        self._ask, self.today = ask, ask.today
        self._opened = opened = OpenedTable(file, ask)
        self.table = opened.table
        with self.explained():
            self.extra = opened.find_extra_columns()
            self._ask = ask = opened.ask
            self._proposal = opened.propose()
            self.layout = layout = Layout(self.table, self._proposal.reading, ask.base)
            self.selection = Selection(self.table, ask.options.where)
            self.grouping = grouping(self.table, ask.options.group_by)
            self.dates = DateColumn(ask.today, layout.reading.get("date_order"), months=ask.months)
            self._dates = RowDates(
                self.table,
                layout,
                self.dates,
                dated=ask.needs_dates,
                period=ask.period,
                timezone=ask.timezone,
                by_day=ask.by_day,
            )
            self.amounts = Movements(self.table, layout, parse_mark(layout.reading.get("decimal_mark")))
        self.width = max([self.table.width, *map(len, self.table.top)])
        self.last_row = 0
        self.dated_assets: list[DatedAsset] = []
        """Each one that is wanted, after the first pass."""
        self.questions: list[FileQuestion] = list(opened.questions)
        """What is still open, after the first pass."""
        self.date_doubt = ""
        """Why dates that the question can do without were not read."""
        self._by_chunk: list[list[list[DatedAsset]]] = []
        # Other formats are in memory already, and a workbook's cells are more than their text.
        self._kept = KeptChunks() if self.table.sheet.separator else None
        self._missing_sides = MissingSides(self.table, layout)
        self._doubtful: set[DatedAsset] = set()
        self._skips_rows = False
        self._notices: list[Notice] = []
        self._pass: RowPass | None = None

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Add the headers and a few cells to an error in reading the table, so that its reader can settle it."""
        try:
            yield
        except UnclearFile:
            raise
        except (AmbiguousAsset, AmbiguousDate, BadFile, InvalidArgument) as error:
            raise type(error)(
                f"{error.message} The columns: {self.table.shown()}. {self._encoding_doubt}".strip()
            ) from None

    def first_pass(self, is_currency: Callable[[str], bool], keeps_time: Callable[[str], bool]) -> Iterator[int]:
        """Scan the file, yielding the number of the last row of each chunk.

        Both tests are given an asset's label. Where `keeps_time` says no, the rows of a day share a `DatedAsset`.
        """
        wanted, idle, dropped, late_rows = DatedAssets(), DatedAssets(), DatedAssets(), LateRows(self.table)
        for chunk in self._chunks():
            self.width, self.last_row = max(self.width, len(chunk.columns)), chunk.first + chunk.height - 1
            if self._kept:
                self._kept.add(chunk)
            unwanted, skipped = self.selection.dropped(chunk), self.layout.rules.skipped(chunk)
            labels, assets = self.amounts.scan(chunk), []
            for own, texts in zip(
                labels, self._dates.texts(chunk, [each[:2] for each in labels], keeps_time), strict=True
            ):
                if others := dict.fromkeys(own.idle | skipped, idle) | dict.fromkeys(unwanted, dropped):
                    rows = enumerate(zip(texts.dates, texts.labels, strict=True))
                    assets.append([others.get(index, wanted).of_row(*row) for index, row in rows])
                else:
                    assets.append(wanted.of(texts))
            self._by_chunk.append(assets)
            self.amounts.note_assets(labels, assets)
            self.extra.scan(chunk)
            self._missing_sides.scan(chunk)
            late_rows.see(chunk, unwanted | skipped)
            yield self.last_row
        for *_, dated_asset in dropped.found:
            dated_asset.skipped = f"It does not match {argument('where')}."
        with self.explained():
            self._settle_styles(wanted, [wanted, idle, dropped], is_currency, keeps_time)
            self._audit(late_rows.rows)
        if self.questions or self.last_row <= _MOST_ROWS_TRIED:
            for entries in self._read():
                yield entries[-1].number
            self.questions += self._row_questions()

    def require_clear(self) -> None:
        """Fail with the open questions, if there are any."""
        if self.questions:
            error = unclear_file(self.questions, self._encoding_doubt if self._may_be_garbled else "")
            error.examples = self.table.few_cells({each["column"] for each in self.questions})
            raise error

    def entries(self, *, despite_questions: bool = False) -> Iterator[list[Entry]]:
        """Yield every movement below the header, in chunks and in file order. It may be called again."""
        yield from self._read()
        self.questions += [each for each in self._row_questions() if each not in self.questions]
        if not despite_questions:
            self.require_clear()

    def follow(self, accounts: Accounts) -> Iterator[int]:
        """Fill in the accounts, after the first pass, yielding the number of the last row of each chunk."""
        for entries in self._read(accounts):
            yield entries[-1].number
        accounts.finish(self._pass.reconciliation if self._pass else None, self.table.sheet.openings)

    @property
    def balance(self) -> Balance | None:
        """The running balance, if the reading has one."""
        return self._opened.columns.balance if self.layout.balance is not None else None

    def read_date(self, cell: str) -> WrittenDate:
        """Read a cell of the question's second date as the rows' own are read, after the first pass."""
        return self._dates.partial.read(cell)

    @property
    def types(self) -> list[int]:
        """The columns of type and status. One whose header only ends so counts where there is no better one."""
        table = self.table
        found = [n for n in range(table.width) if table.heading(n) in terms.TYPE and table.examples(n)]
        known = [n for n in found if terms.TYPE.rank(table.heading(n)) != terms.TYPE.loose]
        return (known or [n for n in found if len(table.distinct(n)) > 1])[:_MOST_TYPE_COLUMNS]

    def top_rows(self, added: Sequence[str]) -> list[Row]:
        """Return an output's titles and header, which ends in a question's `added` columns."""
        header = self.table.header or list(map(letters, range(self.width)))
        taken = {name.strip().casefold() for name in header}
        names = []
        for name in added:
            while name.casefold() in taken:
                name = f"cambist_{name}"
            names.append(name)
        return [*self.table.titles, [*header, *[""] * (self.width - len(header)), *names]]

    def how_read(self) -> HowRead:
        """Say how the file was read."""
        table, layout, sheet, rules = self.table, self.layout, self.table.sheet, self.layout.rules
        check, is_dated = self._pass and self._pass.reconciliation, self._ask.needs_dates

        def name(column: int | None) -> str | None:
            return None if column is None else table.as_argument(column)

        found = [Setting("date_order", self.dates.order)] if self.dates.order and is_dated else []
        return HowRead(
            reading=str(layout.reading + found),
            export=self._opened.export_name,
            sheet=sheet.name,
            encoding=sheet.encoding,
            separator=sheet.separator,
            header_row=len(table.top) if table.header else None,
            date_column=name(layout.date) if is_dated else None,
            time_column=name(layout.time),
            zone_column=name(layout.zone),
            amount_column=table.as_argument(layout.amount),
            debit_column=name(layout.debit),
            asset_column=name(layout.asset),
            header_unit=layout.terms[0].unit or None,
            sign_column=name(rules.sign),
            negative=rules.negative.text if rules.negative else None,
            fee_column=",".join(table.as_argument(each.column) for each in layout.terms if each.role == "fee") or None,
            balance_column=name(layout.balance),
            reconciles=sheet.reconciles if sheet.format else check.reconciles if check else None,
            date_order=self.dates.order if is_dated else None,
            decimal_mark=self.amounts.mark or POINT,
            **{
                f"{role}_column": name(n)
                for role, n in self.extra.columns.items()
                if hasattr(HowRead, f"{role}_column")
            },
        )

    def notices(self) -> Iterator[Notice]:
        """Yield what a reader of the figure should know about the file, once all the entries are read."""
        yield from (*self.table.sheet.notices, *self.layout.notices, *self._notices, *self.selection.notices())
        if self.layout.rules.negative:
            yield from self.layout.rules.negative.notices()
        if self._pass and self._pass.reconciliation:
            yield from self._pass.reconciliation.notices()
        if self._may_be_garbled and self._encoding_doubt:
            yield Notice("encoding_assumed", f"Some of {self.table.names()} is not understood. {self._encoding_doubt}")
        if self._ask.needs_dates:
            yield from self._dates.partial.notices()

    @property
    def _encoding_doubt(self) -> str:
        return "" if self._opened.stated.get("encoding") else encoding_doubt(self.table.sheet)

    @property
    def _may_be_garbled(self) -> bool:
        headings = (self.table.heading(n) for n in (self.layout.date, *self.layout.amounts) if n is not None)
        has_unknown = any(not any(each in names for names in (terms.DATE, *terms.NUMERIC)) for each in headings)
        return (has_unknown and not self._opened.export_name) or bool(self._pass and self._pass.has_garbled_cells)

    def _chunks(self) -> Iterator[Chunk]:
        return self.table.sheet.chunks(len(self.table.top), self.table.width)

    def _settle_styles(
        self,
        wanted: DatedAssets,
        every: Sequence[DatedAssets],
        is_currency: Callable[[str], bool],
        keeps_time: Callable[[str], bool],
    ) -> None:
        """Decide what only whole columns show. Rows that are not wanted are evidence too."""
        found = [each for group in every for each in group.found]
        date_texts, has_dates = {text for text, _, _ in found}, True
        try:
            self.questions += settle_dates(
                self.table, self.layout, self._dates, date_texts | self.extra.dates, self._ask
            )
        except AmbiguousDate as error:
            if self._ask.needs_dates:
                raise
            self.date_doubt, has_dates = error.message, False
        for text, zone, each in found:
            self._dates.complete(each, text if has_dates else "", zone)
            label = each.unit or each.asset
            if each.problem or not (is_known(label) if label else self._ask.base):
                self._doubtful.add(each)
        self.dated_assets = [each for _, _, each in wanted.found if not each.skipped]
        self._skips_rows = any(each.skipped for _, _, each in found)
        labels = {each.unit or each.asset or self._ask.base for each in self.dated_assets}
        for outcome in settle_mark(self.table, self.amounts, labels, date_texts, is_currency):
            if isinstance(outcome, Notice):
                self._notices.append(outcome)
            else:
                self.questions.append(outcome)
        self.extra.decide_marks(self.amounts.mark)
        if not self._ask.timezone:
            self.questions += zone_questions(self.table, self.layout, self.dated_assets, keeps_time)

    def _audit(self, late_rows: list[Row]) -> None:
        opened, ask = self._opened, self._ask
        table = replace(self.table, sample=self.table.sample + late_rows) if late_rows else self.table
        columns = opened.columns_with(late_rows)
        subject = Subject(
            table,
            columns,
            opened.given,
            opened.known,
            opened.bound,
            self._proposal,
            self.selection,
            self.amounts.mark,
            ask.quote,
            ask.is_settled,
        )

        def assuming(settings: list[Setting]) -> Subject:
            return replace(subject, given=opened.given + settings, proposal=opened.propose(settings))

        found = audit(subject, ask.checks, assuming)
        self.questions += (
            found if opened.is_like_the_others else (only_if("the first table is meant", each) for each in found)
        )
        if not self.layout.reading.get("remarks"):
            remarks = (each for each in self.amounts.terms if each.remark)
            self.questions += [
                ask_about_remarks(table, each.term.column, each.remark, each.term.role) for each in remarks
            ][:1]

    def _read(self, accounts: Accounts | None = None) -> Iterator[list[Entry]]:
        self._pass = rows = RowPass(
            self.table,
            self.layout,
            self.amounts,
            self._missing_sides,
            self.balance,
            self._doubtful,
            dated=self._ask.needs_dates,
            skips_rows=self._skips_rows,
            accounts=accounts,
        )
        chunks = self._kept if self._kept and self._kept.is_whole else self._chunks()
        for chunk, assets in zip(chunks, self._by_chunk, strict=False):
            if chunk.height != len(assets[0]):
                raise file_changed()
            with localcontext(EXACT):  # Not across the yield, where it would leak to the caller.
                entries = rows.entries(chunk.widened(self.width), assets)
            yield entries

    def _row_questions(self) -> list[FileQuestion]:
        """Return the questions that the last pass leaves. An export that we know has no totals among its rows."""
        if not self._pass or self._opened.export_name:
            return []
        found = list(row_questions(self.table, self.layout, self._pass.totals, self._pass.reconciliation))
        if not any("moved if" in str(each["choices"]) for each in (*self.questions, *found)):
            found += rows_outside_balance(self.table, self.layout, self._pass.reconciliation)
        return found
