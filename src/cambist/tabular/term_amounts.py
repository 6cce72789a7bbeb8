"""Reads the numbers and the assets of one column that moves money."""

import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache

from cambist.catalog.units import is_weight
from cambist.model.errors import CambistError
from cambist.model.formatting import MAX_DIGITS
from cambist.parse.amounts import COMMA, POINT, WrittenAmount, are_plain, plain_numbers
from cambist.parse.labels import same_asset
from cambist.tabular.amount_column import BLANKS, NOT_GIVEN, DecimalMarkEvidence, number_in, read_cell, without_remark
from cambist.tabular.formats.sheet import Chunk
from cambist.tabular.layout import Layout, Term
from cambist.tabular.pairs import pair_in
from cambist.tabular.row_rules import REVERSED, Minus
from cambist.tabular.table import Table
from cambist.tabular.units import is_shared
from cambist.tabular.vocabulary import IN, OUT

Problems = dict[int, CambistError]
"""Why rows cannot be read, by their index in a chunk."""

_SUM_IN_WORDS = r"[\s:：(（]*([^\w\s]{0,2}\s?[0-9][0-9.,]*(?<![.,])(?: ?[A-Z0-9]*[A-Z][A-Z0-9]*\b)?)"


class TermAmounts:
    """One term's cells. `scan` every chunk, then `read` every chunk with the decimal mark that was settled."""

    def __init__(self, table: Table, layout: Layout, term: Term) -> None:
        self.term, self._table, self._layout = term, table, layout
        self.most_digits = 0
        """No amount has more."""
        self.remark = ""
        """A cell that has words in brackets after its amount, which no setting reads."""
        is_reversed = layout.reading.get("sign").lower() == REVERSED
        self.minus = Minus(table, term.column, layout.rules, layout.reading.get("minus"), is_reversed=is_reversed)
        self._known_plain: set[tuple[str, int, int]] = set()
        self._blanks = BLANKS | NOT_GIVEN if term is not layout.terms[0] else BLANKS
        self._after = re.compile(re.escape(term.setting.after) + _SUM_IN_WORDS) if term.setting.after else None
        self._read_remarks = [each.setting.after for each in layout.terms if each.column == term.column]
        self._pairs = next((each.source.column for each in layout.terms if each.source.side is not None), None)
        self._sides = {written.side for written in filter(None, map(read_cell, table.examples(term.column)))}

    def scan(self, chunk: Chunk, evidence: DecimalMarkEvidence) -> tuple[Sequence[str], Sequence[str] | None]:
        """Gather what a chunk shows of the decimal mark. Return the cells, and the units in them if any has one."""
        cells, units = self._cells(chunk)
        filled = cells if "" not in cells else [cell for cell in cells if cell]
        digits = abs(self.term.scale) + (0 if self.term.times is None else MAX_DIGITS)
        if mark := next((mark for mark in (POINT, COMMA) if self._plain(filled, mark)), None):
            evidence.see_plain(filled, mark)
            self._sides.add(0)
            self.most_digits = max(self.most_digits, digits + max(map(len, cells)))
            return cells, units
        self.most_digits = digits + MAX_DIGITS
        units = units or [""] * len(cells)
        for index, cell in enumerate(cells):
            if cell and (written := self._written(cell)):
                evidence.see(cell, written)
                self._sides.add(written.side)
                units[index] = units[index] or written.unit
        return cells, units if any(units) else None

    def labels(self, chunk: Chunk, in_cells: Sequence[str] | None) -> tuple[Sequence[str], Sequence[str]]:
        """Return each row's asset as its column names it, and the unit that its cell or header has."""
        term, source = self.term, self.term.source
        assets = [source.label] * chunk.height if source.column is None else chunk.column(source.column)
        if (side := source.side) is not None:
            assets = [pair[side] if (pair := pair_in(cell)) else "" if side else cell for cell in assets]
        units = [term.unit] * len(assets)
        if self._layout.unit is not None and not term.setting.asset:
            units = [cell.strip() or term.unit for cell in chunk.column(self._layout.unit)]
        if in_cells is None:
            return assets, units
        # A fee may be in another asset than its row.
        trusts_cell = term.is_fee or side is not None or bool(self._after)
        labels = [_label(*each, trusts_cell) for each in zip(assets, units, in_cells, strict=True)]
        return [asset for asset, _ in labels], [unit for _, unit in labels]

    def read(self, chunk: Chunk, mark: str | None, problems: Problems) -> list[Decimal | None]:
        """Return each row's number, scaled and with its column's sign, or None where it has none."""
        term, (cells, _) = self.term, self._cells(chunk)
        numbers = self._numbers(cells, mark, problems)
        if term.times is not None:
            prices = self._numbers(chunk.column(term.times), mark, problems)
            numbers = [size * price if size and price else None for size, price in zip(numbers, prices, strict=True)]
        if (factor := term.factor * Decimal(10) ** term.scale) != 1:
            numbers = [number and number * factor for number in numbers]
        return numbers

    def figures(self, cells: Sequence[str], mark: str | None) -> Sequence[Decimal | None]:
        """Read another column, such as the balance, with this one's scale."""
        numbers: Sequence[Decimal | None]
        if mark and self._plain(cells, mark):
            numbers = list(plain_numbers(cells, mark))
        else:
            numbers = list(map({cell: _figure(cell, mark) for cell in set(cells)}.__getitem__, cells))
        scale = self.term.scale
        return [number and number.scaleb(scale) for number in numbers] if scale else numbers

    def _cells(self, chunk: Chunk) -> tuple[Sequence[str], list[str] | None]:
        """Return the texts of the amounts, and any tickers that were parted from them."""
        cells = chunk.column(self.term.column)
        if self.term.rows:
            passing = self.term.rows.passing(chunk)
            cells = [cell if index in passing else "" for index, cell in enumerate(cells)]
        if after := self._after:
            return [found[1] if (found := after.search(cell[:1000])) else "" for cell in cells], None
        if self._pairs is None or not re.search("[A-Z]", "".join(cells)):
            return cells, None
        # Only the pair shows where the number ends in 5.51INCH.
        cells, units = list(cells), [""] * len(cells)
        for index, pair in enumerate(map(pair_in, chunk.column(self._pairs))):
            for ticker in sorted(pair or (), key=len, reverse=True):
                number = cells[index].strip().removesuffix(ticker).rstrip()
                if number != cells[index].strip() and number[-1:].isdigit():
                    cells[index], units[index] = number, ticker
                    break
        return cells, units

    def _numbers(self, cells: Sequence[str], mark: str | None, problems: Problems) -> list[Decimal | None]:
        filled = cells if "" not in cells else [cell for cell in cells if cell]
        if mark and not self._marks_only_credits and self._plain(filled, mark):
            found = plain_numbers(filled, mark)
            return list(found) if filled is cells else [next(found) if cell else None for cell in cells]
        numbers: list[Decimal | None] = []
        for index, cell in enumerate(cells):
            try:
                numbers.append(None if cell.strip() in self._blanks else self._number(cell, mark))
            except CambistError as error:
                numbers.append(None)
                problems.setdefault(index, error.with_traceback(None))
        return numbers

    @property
    def _marks_only_credits(self) -> bool:
        """Whether refunds have CR after them and purchases nothing, as on card statements."""
        return self._sides == {0, IN} and self.term.role == "amount" and not self._layout.rules.has_directions

    def _number(self, cell: str, mark: str | None) -> Decimal:
        number = number_in(cell, written := self._written(cell), mark, "fee" if self.term.is_fee else "amount")
        if not (written and number and (written.side or self._marks_only_credits)):
            return number
        number = -abs(number) if written.minus else abs(number)
        is_directed = self._layout.rules.has_directions or self.term.role in ("debit", "credit") or self.term.is_fee
        return number if is_directed else self.minus.signed(number, written.side or OUT)

    def _written(self, cell: str) -> WrittenAmount | None:
        if written := read_cell(cell):
            return written
        written = read_cell(without_remark(cell))
        if written and not any(words and words in cell for words in self._read_remarks):
            self.remark = self.remark or cell.strip()
        return written

    def _plain(self, cells: Sequence[str], mark: str) -> bool:
        """Tell whether all the cells are plain numbers. A later pass knows by their hash what the first found."""
        # A workbook's own numbers have a point, whatever its texts have.
        if mark == COMMA and self._table.sheet.separator is None:
            return False
        key = mark, len(cells), hash("\n".join(cells))
        if key not in self._known_plain and (not cells or are_plain(cells, mark)):
            self._known_plain.add(key)
        return key in self._known_plain


@lru_cache(4096)
def _label(asset: str, header_unit: str, cell_unit: str, trusts_cell: bool) -> tuple[str, str]:
    """Return the asset and the unit of an amount, from its column of assets, its header and its own cell."""
    if not cell_unit:
        return asset, header_unit
    if is_shared(cell_unit):  # Under "Amount (CAD)", the $ of a cell is that dollar.
        return asset or ("" if is_shared(header_unit) else header_unit), cell_unit
    if same_asset(asset, cell_unit):
        return asset, ""
    return (cell_unit, "") if trusts_cell and not is_weight(cell_unit) else (asset, cell_unit)


def _figure(cell: str, mark: str | None) -> Decimal | None:
    # Where the amounts are whole numbers, they have not shown the file's decimal mark.
    for each in (mark, None):
        with suppress(CambistError):
            return number_in(cell, read_cell(cell), each)
    return None
