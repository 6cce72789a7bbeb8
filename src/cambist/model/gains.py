"""The answer of `exchange_gains`."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from cambist.model.formatting import format_decimal
from cambist.model.valuation import FileAnswer, first_few


@dataclass(frozen=True, slots=True, kw_only=True)
class GainSubtotal:
    """The exchange differences of one currency, or those that fall in one month."""

    name: str
    rows: int
    realised: Decimal
    unrealised: Decimal
    total: Decimal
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
    """`settled` or `open`."""
    booked: Decimal
    booked_rate: Decimal
    value: Decimal
    rate: Decimal
    difference: Decimal


@dataclass(frozen=True, kw_only=True)
class ExchangeGains(FileAnswer):
    """The answer of `exchange_gains`. A gain is positive, and `total` is `realised` and `unrealised` together."""

    realised: Decimal
    unrealised: Decimal
    by_currency: tuple[GainSubtotal, ...]
    by_month: tuple[GainSubtotal, ...]
    """A realised difference falls in the month of settlement, and an unrealised one in that of the close."""
    first_rows: tuple[GainRow, ...]

    def __str__(self) -> str:
        kind = "loss" if self.total < 0 else "gain"
        headline = f"{self._headline('row')}, a net {kind}" if self.total else self._headline("row")
        return f"{headline}: {_split(self)} on {self.on}"

    @property
    def timing(self) -> str:
        """At which dates the rows are valued."""
        return f"each row on its own date, and again when it was settled or on {self.on}"

    def _figures(self) -> list[str]:
        lines = [f"{name}: {_each(parts)}." for name, parts in self._groups().items() if len(parts) > 1]
        if held := [part for part in self.by_currency if part.open_amount]:
            lines.append(f"Open at the close: {first_few([self._open(part) for part in held])}.")
        return lines

    def _groups(self) -> dict[str, Sequence[GainSubtotal]]:
        return {"By currency": self.by_currency, "By month": self.by_month}

    def _open(self, part: GainSubtotal) -> str:
        amount, value = (format_decimal(number or Decimal(0)) for number in (part.open_amount, part.open_value))
        return f"{amount} {part.name} = {value} {self.quote}"


def _split(gains: ExchangeGains | GainSubtotal) -> str:
    return f"realised {format_decimal(gains.realised)}, unrealised {format_decimal(gains.unrealised)}"


def _each(parts: Sequence[GainSubtotal]) -> str:
    return first_few([f"{part.name} {format_decimal(part.total)} ({_split(part)})" for part in parts])
