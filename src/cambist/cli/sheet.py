"""The command `cambist sheet`."""

import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import click

from cambist.blocking import ask
from cambist.cli.output import IN_PART, show
from cambist.cli.progress import progress_bar
from cambist.cli.questions import flags_of, moment_options
from cambist.model.arguments import ConventionOptions, arguments_as_flags


@click.command()
@click.argument("lists", nargs=-1, required=True, metavar="BASES [QUOTES]")
@click.option("--quote", metavar="ASSETS", help="The same as QUOTES. With it, every argument is a base.")
@click.option("--amount", metavar="AMOUNT", help="Convert this much of each base.")
@click.option("--period", metavar="PERIOD", help="Instead of --on: 2025-03, 2025-Q1, 2020..2025, ytd or 30d.")
@click.option("--start", metavar="DAY", help="The first day, instead of --period.")
@click.option("--end", metavar="DAY", help="The last day. Default: today.")
@click.option("--interval", metavar="UNIT", help="Divide the period by day, week, month, quarter or year.")
@flags_of(ConventionOptions)
@click.option("--output", "-o", metavar="FILE", help="Write a .csv, .tsv, .xlsx, .beancount or .ledger file.")
@click.option(
    "--format",
    type=click.Choice(["csv", "tsv", "xlsx", "json", "beancount", "ledger"]),
    help="Write this format: to --output whatever its name, or else to stdout.",
)
@click.option("--force", "overwrite", is_flag=True, help="Replace the output if it exists.")
@moment_options
@click.pass_context
def sheet(ctx: click.Context, /, lists: tuple[str, ...], quote: str | None, **options: Any) -> None:
    """Many pairs at once, as in `sheet USD,EUR,JPY TWD --period 2025-03`.

    BASES and QUOTES are lists. With no QUOTES, a coin is priced in USD and a currency in the major ones.
    Exits with 3 if some pairs or days have no rate.
    """
    if len(lists) > 2 and not quote:
        raise click.UsageError("Join each list with commas, as in BTC,ETH,SOL USD, or name the quotes with --quote.")
    if not quote and len(lists) == 2:
        quote, lists = lists[1], lists[:1]
    if options["format"] == "json":
        options |= {"format": None, "as_json": True}
    elif options["format"] and not options["output"]:
        options["output"] = "-"
    if options["output"] == "-" and options["as_json"]:
        raise click.UsageError("Both --json and the export would go to stdout. Give one, or --output FILE.")
    if options["output"] == "-" and options["format"] == "xlsx" and sys.stdout.isatty():
        raise click.UsageError("A workbook cannot be shown in a terminal. Give --output FILE.xlsx.")
    run_sheet(ctx, ",".join(lists), quote, **options)


def run_sheet(
    ctx: click.Context,
    base: str | Sequence[str],
    quote: str | Sequence[str] | None,
    *,
    output: str | None,
    as_json: bool,
    **options: Any,
) -> NoReturn:
    """Ask for a sheet, print it and exit. Where `output` is `-`, stdout has the export alone."""
    target = sys.stdout.buffer if output == "-" else output
    with arguments_as_flags(), progress_bar() as progress:
        answer = ask(lambda cambist: cambist.rate_sheet(base, quote, output=target, progress=progress, **options))
    if output == "-":
        click.echo("\n".join([answer.headline, *answer.failures(), answer.details()]), err=True)
    else:
        show(answer, as_json=as_json)
    ctx.exit(0 if answer.complete else IN_PART)
