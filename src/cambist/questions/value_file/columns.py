"""What `value_file` puts in its output: five added columns, and a workbook's summary."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from cambist.catalog.methods import SPOT
from cambist.export.cells import Cell, CellType, Heading, Money, Quantity
from cambist.model.formatting import parse_time
from cambist.model.valuation import FileValuation, Subtotal


def added_columns(quote: str) -> dict[str, CellType]:
    """Return the added columns' names, in the order of `Valuer`'s cells, and how a workbook holds each."""
    return {f"value_{quote}": Money, "rate": Decimal, "rate_date": parse_time, "source": str, "note": str}


def summary_rows(
    answer: FileValuation, by_asset_and_month: Sequence[Subtotal], *, rounds_up: bool
) -> Iterator[Sequence[Cell]]:
    """Yield the rows of a workbook's second sheet."""
    yield f"Total in {answer.quote}{'' if answer.complete else ' (partial)'}", Money(answer.total)
    yield "Rows priced", f"{answer.priced:,} of {answer.rows:,}"
    yield "Rows left out", answer.left_out_count
    yield "Method", answer.method, f"all rows on {answer.on}" if answer.on else "each row on its own date"
    if answer.rule:
        yield "Rule", answer.rule, answer.legal_source or ""
    yield "Rate", answer.explanation or f"The rate is {SPOT.wording}."
    rounding = "up" if rounds_up else "half away from zero"
    yield "Rounding", f"Each row is rounded {rounding}. A total is the sum of its rounded rows."
    yield "Sources", ", ".join(answer.sources)
    yield from (("Credit", credit) for credit in answer.credits or ())
    groups = {"By asset": answer.by_asset, "By month": answer.by_month, "By asset and month": by_asset_and_month}
    for part in answer.by_type:
        groups[f"By {part.column}"] = [each for each in answer.by_type if each.column == part.column]
    for title, parts in groups.items():
        yield ()
        yield [Heading(text) for text in (title, "rows", "sum of amounts", f"sum in {answer.quote}")]
        for part in parts:
            yield part.name, part.rows, "" if part.amount is None else Quantity(part.amount), Money(part.value)
    yield ()
    yield from (("Warning", notice.message) for notice in answer.warnings)
