"""Telling a file's own totals and remarks from its transactions."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import accumulate

from cambist.questions.common.labels import is_known
from cambist.tabular.amount_column import read_cell
from cambist.tabular.date_column import is_date
from cambist.tabular.entries import Block, Ledger
from cambist.tabular.vocabulary import TOTAL_WORDS, says_balance, says_total

_TOTAL = "It is the file's own total or balance, so it is not counted."
_REMARK = "It has neither a date nor an amount, so it is taken for a remark."
_MAY_SAY_TOTAL = re.compile(rf"{TOTAL_WORDS}|forward|[计計期页頁结結转轉额額]")
# Every row of a dated file is searched for these, so they are few. Chinese costs nothing to seek in other text.
_PARTS_OF_TOTAL = ("total", "summe", "balance", "saldo", "forward", *"计計期页頁结結转轉额額")
# 余额 is also a way to pay, and would raise a doubt on every row.
_MEANS_OF_PAYMENT = re.compile(r"[余餘][额額]")


class TotalRows:
    """It must be asked about rows in their order."""

    def __init__(self, ledger: Ledger, earlier: Callable[[], Decimal], *, undated: bool) -> None:
        """`earlier` gives the sum of all the amounts before the present block."""
        self._ledger, self._earlier, self._undated = ledger, earlier, undated
        self._sums: list[Decimal] = []
        self._own_totals = Decimal(0)
        self._last_total = (len(ledger.table.top), Decimal(0))
        """Its row, and the sum of the transactions above it."""

    def suspects(self, block: Block) -> set[int]:
        """The rows that may be totals even if they have a rate: the last, and those with a label."""
        self._sums = []
        last, slab = self._ledger.survey.last_amount - block.first, block.slab
        places = {last} if 0 <= last < slab.height else set()
        if self._undated or not slab.text or self._has_label(slab.text):
            for cells in slab.columns:
                if self._has_label("\n".join(cells)):
                    places.update(place for place, cell in enumerate(cells) if says_total(cell) or says_balance(cell))
        return places

    def _has_label(self, text: str) -> bool:
        text = text.lower()
        return bool(_MAY_SAY_TOTAL.search(text)) if self._undated else any(map(text.__contains__, _PARTS_OF_TOTAL))

    def reason(self, row: Sequence[str], block: Block, place: int) -> str | None:
        """Why a row is no transaction, if it is none."""
        layout, has_amount = self._ledger.layout, place not in block.problems
        when = "" if layout.date is None else row[layout.date]
        has_date = is_date(when, or_count=True)
        has_asset = layout.asset is not None and is_known(row[layout.asset].strip())
        filled = [cell for cell in row if cell.strip()]
        # A footer has only the first cell, which may be the amount's.
        has_figure = has_amount or (len(filled) > 1 and any(c.isdigit() for n in layout.amounts for c in row[n]))
        # A payment to a firm called Total has a date, or other words before that one.
        first = next((cell for cell in filled if not (read_cell(cell) or is_date(cell) or is_known(cell.strip()))), "")
        is_labelled = says_total(first, strictly=True)
        is_total = (is_labelled and not (has_date and has_figure)) or any(map(says_balance, filled))
        if has_figure and not is_total:
            # Any other label must be borne out by the sum.
            labels = [cell for cell in filled if says_total(cell) and not (has_date and _MEANS_OF_PAYMENT.search(cell))]
            is_bare = not (has_date or has_asset) and all(map(read_cell, filled)) and self._has_words()
            is_total = bool(is_bare or labels) and self._sums_those_above(block, place)
            if labels and is_total and not is_labelled:
                self._ledger.doubt("total_assumed", block.first + place)
            elif labels and not is_total and has_amount and (has_date or self._undated):
                self._ledger.doubt("total_suspected", block.first + place)
        if is_total:
            self._last_total = (block.first + place, self._above(block, place))
            self._own_totals += block.amounts[place]
            return _TOTAL
        meant_as_date = re.match(r"\s*\d+[-/.年]\d+[-/.月]\d", when)
        return None if has_date or has_asset or has_figure or meant_as_date else _REMARK

    def _has_words(self) -> bool:
        """In a file of nothing but numbers, a row of nothing but numbers is not remarkable."""
        return any(cell.strip() and not read_cell(cell) for row in self._ledger.table.sample[:2] for cell in row)

    def _sums_those_above(self, block: Block, place: int) -> bool:
        """All of them, or those since the last total. One row alone is no sum: it may just be the same again."""
        amount, above, (row, before) = block.amounts[place], self._above(block, place), self._last_total
        spans = ((len(self._ledger.table.top), above), (row, above - before))
        return bool(amount) and any(block.first + place > start + 2 and amount == total for start, total in spans)

    def _above(self, block: Block, place: int) -> Decimal:
        self._sums = self._sums or list(accumulate(block.amounts, initial=self._earlier()))
        return self._sums[place] - self._own_totals
