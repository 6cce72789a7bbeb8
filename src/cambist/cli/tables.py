"""The commands under `cambist tables`."""

import json
import sys
from typing import Any

import click

from cambist.blocking import ask
from cambist.cli.questions import flags_of, json_option
from cambist.cli.valuations import read_stdin
from cambist.model.arguments import RateOptions, arguments_as_flags
from cambist.model.formatting import to_json


@click.group()
def tables() -> None:
    """Your own rate tables. Use one with --source table:NAME."""


@tables.command()
@click.argument("name")
@click.argument("file")
@click.option("--no-check", is_flag=True, help="Import rates that look inverted or per 100 beside the ECB's.")
@click.option(
    "--max-age",
    type=click.IntRange(0, 36_500),
    metavar="DAYS",
    help="A rate holds until the next, but at most so long after its own day. Default: to its expiry, or else 31.",
)
@click.option("--append", is_flag=True, help="Add to the table of that name, and keep its other rates.")
@click.option("--force", "overwrite", is_flag=True, help="Replace that table or, with --append, its rates that differ.")
@flags_of(RateOptions)
def add(name: str, file: str, **options: Any) -> None:
    """Import FILE as the table NAME: all of it, or nothing.

    It has the columns date, base, quote and rate, or date and one for each currency.
    """
    options |= {"text": read_stdin()} if file == "-" else {"path": file}
    with arguments_as_flags():
        table, warnings = ask(lambda cambist: cambist.add_table(name, **options))
    click.echo(table)
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)


@tables.command("list")
@json_option
def list_tables(as_json: bool) -> None:
    """Each table's pairs, days and age limit."""
    found = ask(lambda cambist: cambist.tables())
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
    """The table as CSV: date, base, quote, rate, and valid_to where rates have a last day."""
    target = sys.stdout.buffer if output == "-" else output
    ask(lambda cambist: cambist.export_table(name, target, overwrite=force))


@tables.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete the table for good."""
    click.echo(f"Removed {ask(lambda cambist: cambist.remove_table(name))}")
