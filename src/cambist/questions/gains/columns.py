"""What `exchange_gains` puts in its output: the added columns, and a workbook's summary."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from cambist.export.cells import Cell, CellType, Heading, Money, Quantity
from cambist.model.formatting import parse_time
from cambist.model.gains import ExchangeGains


def added_columns(quote: str) -> dict[str, CellType]:
    """Return the added columns' names, in the order of `Differences`' cells, and how a workbook holds each."""
    return {
        "status": str,
        f"booked_{quote}": Money,
        "booked_rate": Decimal,
        "booked_rate_date": parse_time,
        f"value_{quote}": Money,
        "rate": Decimal,
        "rate_date": parse_time,
        "realised": Money,
        "unrealised": Money,
        "source": str,
        "note": str,
    }


ADDED_COUNT = len(added_columns(""))


def total_rows(answer: ExchangeGains) -> Iterator[Sequence[Cell]]:
    """Yield the figures at the top of a workbook's summary."""
    yield "Realised", Money(answer.realised)
    yield "Unrealised", Money(answer.unrealised)


def subtotal_rows(answer: ExchangeGains) -> Iterator[Sequence[Cell]]:
    """Yield the tables by currency and by month."""
    headings = ("rows", "realised", "unrealised", "total")
    yield ()
    yield [Heading(text) for text in ("By currency", *headings, "open", f"open in {answer.quote}")]
    for part in answer.by_currency:
        still_open = Quantity(part.open_amount or 0), Money(part.open_value or 0)
        yield part.name, part.rows, Money(part.realised), Money(part.unrealised), Money(part.total), *still_open
    yield ()
    yield [Heading(text) for text in ("By month", *headings)]
    for part in answer.by_month:
        yield part.name, part.rows, Money(part.realised), Money(part.unrealised), Money(part.total)
