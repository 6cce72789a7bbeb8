"""`cambist tables`."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from cambist.blocking import ask
from cambist.cli.questions import json_option
from cambist.cli.valuations import read_stdin, with_reading_options
from cambist.model.formatting import to_json


@click.group()
def tables() -> None:
    """Your own rate tables. Use one with --source table:NAME."""


@tables.command()
@click.argument("name")
@click.argument("file")
@click.option("--base", metavar="CURRENCY", help="The rates are what 1 of this buys, where the file does not say.")
@click.option("--quote", metavar="CURRENCY", help="The rates are prices in this, where the file does not say.")
@click.option("--units", type=int, metavar="N", help="The rates are for so many units, such as 100.")
@click.option("--rate-column", metavar="COLUMN", help="A header or a letter. Default: found by the header.")
@click.option("--no-check", is_flag=True, help="Import rates that look inverted or per 100 beside the ECB's.")
@click.option(
    "--max-age",
    type=click.IntRange(0, 36_500),
    default=31,
    show_default=True,
    metavar="DAYS",
    help="A rate holds until the next, but at most so long after its own day.",
)
@click.option("--force", is_flag=True, help="Replace a table of that name.")
@with_reading_options
def add(name: str, file: str, max_age: int, force: bool, no_check: bool, **options: Any) -> None:
    """Import FILE as the table NAME: all of it, or nothing.

    It has the columns date, base, quote and rate, or date and one for each currency.
    """
    from cambist.tabular.order import as_path
    from cambist.tabular.rate_file import RateOptions
    from cambist.tabular.rate_tables import add_table

    source = read_stdin() if file == "-" else as_path(file)
    table, warnings = ask(
        lambda c: add_table(
            c._services, name, source, RateOptions(**options), max_age, replace=force, check=not no_check
        )
    )
    click.echo(table)
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)


@tables.command("list")
@json_option
def list_tables(as_json: bool) -> None:
    """Each table's pairs, days and age limit."""
    found = ask(lambda cambist: cambist._services.tables.all())
    if as_json:
        click.echo(json.dumps({"tables": to_json(found)}, indent=2))
    elif found:
        click.echo("\n".join(map(str, found)))
    else:
        click.echo("There are no tables. Import one with `cambist tables add`.", err=True)


@tables.command()
@click.argument("name")
@click.option("--output", "-o", metavar="FILE.csv", default="-", help="Default: stdout.")
@click.option("--force", is_flag=True, help="Replace the output if it exists.")
def export(name: str, output: str, force: bool) -> None:
    """The table as CSV: date, base, quote, rate."""
    from cambist.tabular.rate_tables import export_table

    target = sys.stdout.buffer if output == "-" else Path(output)
    ask(lambda cambist: export_table(cambist._services, name, target, overwrite=force))


@tables.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete the table for good."""
    from cambist.tabular.rate_tables import remove_table

    click.echo(f"Removed {ask(lambda cambist: remove_table(cambist._services, name))}")
