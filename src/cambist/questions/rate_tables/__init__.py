"""Imports, exports and removes a company's own rate tables."""

import asyncio
import re
from pathlib import Path
from typing import BinaryIO

from cambist.export.delimited import as_csv
from cambist.export.files import atomic_write, check_place, quoted_path, writing
from cambist.model.arguments import RateOptions, argument
from cambist.model.errors import InvalidArgument, NotAllowed, quoted
from cambist.model.formatting import format_decimal
from cambist.model.observations import Fixing
from cambist.model.tables import RateTable
from cambist.pricing.own_tables import needing_tables
from cambist.questions.common.services import Services
from cambist.questions.common.worker_thread import worker_thread
from cambist.questions.rate_tables.check import check_rates
from cambist.questions.rate_tables.days import MOST_DAYS
from cambist.questions.rate_tables.reader import read_rates
from cambist.sources.own_table import TABLE_PREFIX
from cambist.tabular.input_file import open_input


async def add_table(
    services: Services, name: str, file: Path | bytes, options: RateOptions, max_age: int, *, replace: bool, check: bool
) -> tuple[RateTable, list[str]]:
    """Import a file as a table, all of it or nothing. Return the table, and the warnings about how it was read."""
    if not 0 <= max_age <= MOST_DAYS:
        raise InvalidArgument(f"{argument('max_age')} {max_age} is out of range. Pass 0 to {MOST_DAYS:,} days.")
    name, now, warnings = _name(name), services.clock(), list[str]()
    async with worker_thread() as worker:
        opened = await worker.enter(open_input(file))
        rates = await worker.run(lambda: read_rates(opened, options, now.date(), warnings.append))
        if check:
            await worker.run(lambda: check_rates(rates, warnings.append))
    with needing_tables():
        if not await services.store.tables.put(name, rates, max_age, int(now.timestamp()), replace=replace):
            raise NotAllowed(
                f"There is a table {quoted(name)} already. Choose another name, or pass {argument('overwrite')}."
            )
    return await services.tables.describe(name), list(dict.fromkeys(warnings))


async def export_table(services: Services, name: str, output: Path | BinaryIO, *, overwrite: bool) -> None:
    """Write a table as CSV, which `add_table` reads back to the same rates."""
    table = await services.tables.describe(_name(name))
    with needing_tables():
        rates = await services.store.tables.rates(table.name)
    content = as_csv(["date", "base", "quote", "rate"], map(_record, rates)).encode()
    await asyncio.to_thread(_write, content, output, overwrite=overwrite)


async def remove_table(services: Services, name: str) -> RateTable:
    """Delete a table, and return what it was."""
    table = await services.tables.describe(_name(name))
    with needing_tables():
        await services.store.tables.remove(table.name)
    return table


def _write(content: bytes, output: Path | BinaryIO, *, overwrite: bool) -> None:
    if not isinstance(output, Path):
        with writing(output):
            output.write(content)
            output.flush()
        return
    if output.suffix.lower() != ".csv":
        raise InvalidArgument(f"A table is exported as CSV. End {quoted_path(output)} in .csv.")
    check_place(output, overwrite=overwrite)
    atomic_write(output, content, overwrite=overwrite)


def _record(rate: Fixing) -> dict[str, object]:
    return {"date": rate.day, "base": rate.base, "quote": rate.quote, "rate": format_decimal(rate.rate)}


def _name(text: str) -> str:
    """`source` is a list in any letter case, so a name has one case and no separator."""
    name = text.strip().lower().removeprefix(TABLE_PREFIX)
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise InvalidArgument(f"{quoted(text)} cannot name a table. Use up to 64 letters, digits, - and _.")
    return name
