"""Writes a sheet to a file or a stream, in the format that is named or that the file's name shows."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from cambist.export.delimited import CsvOutput
from cambist.export.files import SHEET_FORMATS, AtomicFile, check_place, quoted_path, writing
from cambist.export.ledgers import LEDGERS, Prices, price_list
from cambist.export.sheet_table import sheet_columns, sheet_summary, sheet_texts
from cambist.export.terminal import encoded_for
from cambist.export.xlsx import Report, XlsxOutput
from cambist.model.arguments import argument
from cambist.model.errors import InvalidArgument, quoted
from cambist.model.legs import Notice
from cambist.model.moments import Moment
from cambist.model.rate_sheet import RateSheet
from cambist.questions.rate_sheet.pairs import PairResult
from cambist.valuation.worker_thread import worker_thread


@dataclass(frozen=True)
class SheetOutput:
    """Where a sheet goes, and in which format."""

    target: Path | BinaryIO
    form: str
    overwrite: bool

    @classmethod
    def to(cls, target: Path | BinaryIO | None, form: str | None, *, overwrite: bool) -> "SheetOutput | None":
        """Check the arguments `output` and `format`. A stream takes CSV by default."""
        forms = dict.fromkeys(SHEET_FORMATS.values())
        if form and form not in forms:
            raise InvalidArgument(f"{argument('format')} {quoted(form)} is unknown. Use {', '.join(forms)}.")
        if target is None:
            if form:
                raise InvalidArgument("format says how output is written. Pass output too: a path, or a binary stream.")
            return None
        if not isinstance(target, Path):
            return cls(target, form or "csv", overwrite)
        if not (form := form or SHEET_FORMATS.get(target.suffix.lower())):
            suffixes = ", ".join(SHEET_FORMATS)
            raise InvalidArgument(f"{argument('output')} {quoted_path(target)} names no format. End it in {suffixes}.")
        check_place(target, overwrite=overwrite)
        return cls(target, form, overwrite)

    def check(self, moment: Moment) -> None:
        """Refuse a question whose answer this format cannot hold."""
        if self.form in LEDGERS and moment.instant:
            raise InvalidArgument(f"A ledger keeps one price a day. Pass {argument('on', moment.day)}, with no time.")

    async def write(self, sheet: RateSheet, results: Sequence[PairResult], now: datetime) -> RateSheet:
        """Write the sheet, and return it with what there is to say about that."""
        if self.form in LEDGERS:
            sheet = replace(sheet, warnings=(*sheet.warnings, *_left_out(results)))
        async with worker_thread() as worker:
            with writing(self.target):
                if not isinstance(target := self.target, Path):
                    await worker.run_through(self._write(worker.opened, target, sheet, results, now))
                    await worker.run(target.flush)
                    return sheet
                atomic = await worker.run(
                    lambda: worker.opened.enter_context(closing(AtomicFile(target, overwrite=self.overwrite)))
                )
                await worker.run_through(self._write(worker.opened, atomic.file, sheet, results, now))
                # A step of its own, so that no file appears after the call was cancelled.
                await worker.run(atomic.publish)
        return replace(sheet, output=str(target))

    def _write(
        self, opened: ExitStack, file: BinaryIO, sheet: RateSheet, results: Sequence[PairResult], now: datetime
    ) -> Iterator[None]:
        """Write the sheet, yielding after each batch of rows."""
        if self.form in LEDGERS:
            pairs = [Prices(each.pair.base, each.pair.quote, each.prices) for each in results if each.pair]
            file.write(encoded_for(file, price_list(self.form, _comments(sheet), pairs)))
            return
        columns = sheet_columns(sheet)
        output: CsvOutput | XlsxOutput
        if self.form == "xlsx":
            output = opened.enter_context(closing(XlsxOutput(file, list(columns.values()), str, 0)))
        else:
            texts = ("".join(cells) for some in sheet_texts(sheet) for cells in some)
            with_bom = isinstance(self.target, Path) and not all(map(str.isascii, texts))
            output = CsvOutput(file, "\t" if self.form == "tsv" else ",", with_bom=with_bom)
        output.start([list(columns)])
        for some in sheet_texts(sheet):
            output.write(some)
            yield
        used = [rate for result in results for rate in result.used]
        summary = sheet_summary(sheet)
        output.finish(Report(title=sheet.headline, made=now, summary=summary, summary_name="About", rates=used))


def _left_out(results: Sequence[PairResult]) -> Iterator[Notice]:
    if count := sum(result.unfinished for result in results):
        advice = f"Export them once the day has closed, or pass {argument('on', 'yesterday')}."
        yield Notice("prices_left_out", f"The ledger leaves out rates that may still change: {count}. {advice}")


def _comments(sheet: RateSheet) -> list[str]:
    """Write a ledger's comments: where its prices came from, and what was wrong with them."""
    return [sheet.headline, *sheet.failures(), *sheet.details().split("\n")]
