"""Importing, exporting and removing a company's own rate tables."""

import re
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from cambist.model.errors import InvalidArgument, NotAllowed, quoted
from cambist.model.formatting import format_decimal
from cambist.model.tables import RateTable
from cambist.pricing.own_tables import needing_tables
from cambist.questions.common.services import Services
from cambist.sources.own_table import TABLE_PREFIX, OwnTable
from cambist.tabular.aside import aside
from cambist.tabular.draft import Draft, check_output, reading, shown, writing
from cambist.tabular.rate_check import check_rates
from cambist.tabular.rate_file import RateOptions, read_rates


async def add_table(
    services: Services, name: str, file: Path | bytes, options: RateOptions, max_age: int, *, replace: bool, check: bool
) -> tuple[RateTable, list[str]]:
    """The table, and the warnings about how it was read."""
    name, now, warnings = _name(name), services.clock(), list[str]()
    async with aside() as work:
        opened = await work.do(lambda: work.opened.enter_context(reading(file)))
        rates = await work.do(lambda: read_rates(opened, options, now.date(), warnings.append))
        if check:
            await work.do(lambda: check_rates(rates, warnings.append))
    with needing_tables():
        if not await services.store.tables.put(name, rates, max_age, int(now.timestamp()), replace=replace):
            raise NotAllowed(f"There is a table {quoted(name)} already. Choose another name, or pass --force.")
    return await services.tables.load(OwnTable(name)), list(dict.fromkeys(warnings))


async def export_table(services: Services, name: str, output: Path | BinaryIO, *, overwrite: bool) -> None:
    """In the long form, which `add_table` reads back to the same rates."""
    table = await services.tables.load(OwnTable(_name(name)))
    with needing_tables():
        rates = await services.store.tables.rates(table.name)
    lines = (f"{rate.day},{rate.base},{rate.quote},{format_decimal(rate.rate)}\n" for rate in rates)
    _write("".join(["date,base,quote,rate\n", *lines]).encode(), output, overwrite=overwrite)


async def remove_table(services: Services, name: str) -> RateTable:
    table = await services.tables.load(OwnTable(_name(name)))
    with needing_tables():
        await services.store.tables.remove(table.name)
    return table


def _write(content: bytes, output: Path | BinaryIO, *, overwrite: bool) -> None:
    if not isinstance(output, Path):
        with writing("The output"):
            output.write(content)
            output.flush()
        return
    if output.suffix.lower() != ".csv":
        raise InvalidArgument(f"A table is exported as CSV. End {shown(output)} in .csv.")
    check_output(output, None, overwrite=overwrite)
    with writing(shown(output)), closing(Draft(output, overwrite=overwrite)) as draft:
        draft.file.write(content)
        draft.publish()


def _name(text: str) -> str:
    """`source` is a list in any letter case, so a name has one case and no separator."""
    name = text.strip().lower().removeprefix(TABLE_PREFIX)
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise InvalidArgument(f"{quoted(text)} cannot name a table. Use up to 64 letters, digits, - and _.")
    return name
