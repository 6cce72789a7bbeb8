"""The answer of `exchange_gains`."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from cambist.model.arguments import argument
from cambist.model.formatting import counted, format_decimal
from cambist.model.valuation import FileAnswer


@dataclass(frozen=True, slots=True, kw_only=True)
class GainSubtotal:
    """The exchange differences of one currency, or those that fall in one month."""

    name: str
    rows: int
    realised: Decimal
    unrealised: Decimal
    total: Decimal
    fees: Decimal | None = None
    open_amount: Decimal | None = None
    """Of a currency: the sum of its open rows, in that currency."""
    open_value: Decimal | None = None
    """What that is worth at the close."""


@dataclass(frozen=True, slots=True, kw_only=True)
class GainRow:
    """One invoice: what it was booked at, and what it was worth when it was settled or at the close."""

    row: int
    amount: Decimal
    asset: str
    status: str
    """`settled`, `open` or `part paid`."""
    booked: Decimal
    """What it started the period at."""
    booked_rate: Decimal
    value: Decimal
    rate: Decimal
    difference: Decimal
    realised: Decimal | None = None
    """Of a row that is part paid: how much of `difference` is realised."""
    fee: Decimal | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class JournalLine:
    """One line to post, in the books' currency. Either its debit or its credit is zero."""

    date: dt.date
    account: str
    debit: Decimal
    credit: Decimal
    memo: str


@dataclass(frozen=True, kw_only=True)
class ExchangeGains(FileAnswer):
    """The answer of `exchange_gains`. A gain is positive, and `total` is `realised` and `unrealised` together."""

    realised: Decimal
    unrealised: Decimal
    fees: Decimal
    """What the banks charged for the payments. It is a cost, and no part of `total`."""
    previous_close: dt.date | None = None
    by_currency: tuple[GainSubtotal, ...]
    by_month: tuple[GainSubtotal, ...]
    """A realised difference falls in the month of settlement, and an unrealised one in that of the close."""
    journal: tuple[JournalLine, ...]
    """Each debit is followed by its credit."""
    first_rows: tuple[GainRow, ...]

    def __str__(self) -> str:
        headline = self._headline("row")
        if not self.complete and self.priced == self.rows:
            headline = f"Partial: {format_decimal(self.total)} {self.quote} for {counted(self.rows, 'row')}"
        if self.total:
            headline += f", a net {'loss' if self.total < 0 else 'gain'}"
        since = f", since {self.previous_close}" if self.previous_close else ""
        fees = f". Bank fees, apart: {format_decimal(self.fees)}" if self.fees else ""
        return "\n".join([f"{headline}: {_split(self)} {self._when}{since}{fees}", *self._what_if()])

    @property
    def timing(self) -> str:
        """At which dates the rows are valued."""
        start = f"on {self.previous_close} or its own later date" if self.previous_close else "on its own date"
        return f"each row {start}, and again when it was settled or {self._when}"

    @property
    def _when(self) -> str:
        return "now" if self.on == "now" else f"on {self.on}"

    def _figures(self) -> list[str]:
        lines = [f"{name}: {_each(parts)}." for name, parts in self._groups().items() if len(parts) > 1]
        if held := [part for part in self.by_currency if part.open_amount]:
            lines.append(f"Open at the close: {'; '.join(map(self._open, held))}.")
        return [*lines, *self._journal()]

    def _journal(self) -> Iterator[str]:
        if not self.journal:
            return
        covers = (
            ""
            if self.previous_close
            else f", from each row's start (for one period, pass {argument('previous_close')})"
        )
        yield f"Journal of {self.journal[0].date}{covers}:"
        for debit, credit in zip(self.journal[::2], self.journal[1::2], strict=False):
            yield f"  {format_decimal(debit.debit)} debit {debit.account}, credit {credit.account}: {debit.memo}."

    def _groups(self) -> dict[str, Sequence[GainSubtotal]]:
        return {"By currency": self.by_currency, "By month": self.by_month}

    def _open(self, part: GainSubtotal) -> str:
        amount, value = (format_decimal(number or Decimal(0)) for number in (part.open_amount, part.open_value))
        return f"{amount} {part.name} = {value} {self.quote}"


def _split(gains: ExchangeGains | GainSubtotal) -> str:
    return f"realised {format_decimal(gains.realised)}, unrealised {format_decimal(gains.unrealised)}"


def _each(parts: Sequence[GainSubtotal]) -> str:
    return "; ".join(f"{part.name} {format_decimal(part.total)} ({_split(part)})" for part in parts)
