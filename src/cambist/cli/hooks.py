"""The commands that do more than pass their flags on. Each declares only the parameters that are special to it."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from cambist.api import Cambist
from cambist.cli.adapter import answer, call
from cambist.cli.output import FAILED, IN_PART, show
from cambist.question_table import Method


@click.command()
@click.argument("second", required=False, metavar="[QUOTE]")
@click.option("--quote", metavar="ASSET", help="The same as QUOTE.")
def price(second: str | None, quote: str | None, **options: Any) -> None:
    """Take the quote as a second word or as a flag."""
    if second and quote:
        raise click.UsageError("Give QUOTE or --quote, not both.")
    answer(Cambist.price, quote=second or quote or "USD", **options)


@click.command()
@click.argument("query", nargs=-1, required=True)
def find(query: tuple[str, ...], **options: Any) -> None:
    """Take a name of several words without quotation marks."""
    answer(Cambist.find, query=" ".join(query), **options)


# Unknown options pass as arguments, so that -0.5 is an amount.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("holdings", nargs=-1, required=True)
def holdings(holdings: tuple[str, ...], **options: Any) -> None:
    """Take the holdings as separate words."""
    from cambist.parse.holdings import join_words

    if unknown := [word for word in holdings if word.startswith("--")]:
        raise click.NoSuchOption(unknown[0], ctx=click.get_current_context())
    answer(Cambist.value_holdings, holdings=join_words(holdings), **options)


@click.command()
@click.argument("base", nargs=-1, required=True, metavar="BASES [QUOTES]")
@click.option("--quote", metavar="ASSETS", help="The same as QUOTES. With it, every argument is a base.")
@click.option(
    "--format",
    type=click.Choice(["csv", "tsv", "xlsx", "json", "beancount", "ledger"]),
    help="Write this format: to --output whatever its name, or else to stdout. JSON goes only to stdout.",
)
def sheet(base: tuple[str, ...], quote: str | None, **options: Any) -> None:
    """Take one or two lists, and send an export to stdout unless it has a file."""
    if len(base) > 2 and not quote:
        raise click.UsageError("Join each list with commas, as in BTC,ETH,SOL USD, or name the quotes with --quote.")
    if not quote and len(base) == 2:
        quote, base = base[1], base[:1]
    if options["format"] == "json":
        if options["output"] not in (None, "-"):
            raise click.UsageError("JSON goes to stdout. Leave out --output, and redirect it with > FILE.")
        options |= {"format": None, "output": None, "as_json": True}
    elif options["format"] and not options["output"]:
        options["output"] = "-"
    if options["output"] == "-" and options["format"] == "xlsx" and sys.stdout.isatty():
        raise click.UsageError("A workbook cannot be shown in a terminal. Give --output FILE.xlsx.")
    answer(Cambist.rate_sheet, base=",".join(base), quote=quote, **options)


@click.command()
@click.option(
    "--interval",
    metavar="UNIT",
    help="hour or 4h (coins), day, week, month, quarter or year. "
    "Default: the finest with few points; day for --format.",
)
@click.option("--format", "form", type=click.Choice(["csv", "json", "beancount", "ledger"]), help="Export the points.")
@click.option("--chart", metavar="FILE.png", type=click.Path(dir_okay=False, path_type=Path), help="Save a chart.")
@click.option("--force", is_flag=True, help="Replace the chart's file if it exists.")
def history(
    interval: str | None, form: str | None, chart: Path | None, force: bool, candles: bool, as_json: bool, **asked: Any
) -> None:
    """Draw the series in a terminal or a PNG file, or export its points."""
    from cambist.cli.history_output import check_chart, save_chart, show_history
    from cambist.parse.periods import DEFAULT_PERIOD

    if as_json and form not in (None, "json"):
        raise click.UsageError("Give --json or --format, not both.")
    if chart:
        check_chart(chart, overwrite=force)
    is_ledger = form in ("beancount", "ledger")
    if candles and is_ledger:
        raise click.UsageError("A ledger has no place for candles. Use --format csv.")
    if chart or not is_ledger:
        series = call(Cambist.history, interval=interval or ("day" if form else "auto"), candles=candles, **asked)
    if chart:
        save_chart(series, chart, overwrite=force)
    if is_ledger:
        # A ledger's prices are those of a sheet with one pair.
        asked |= {"base": [asked["base"]], "quote": [asked["quote"]]}
        if not (asked["period"] or asked["start"] or asked["end"]):
            asked["period"] = DEFAULT_PERIOD
        answer(Cambist.rate_sheet, output="-", format=form, interval=interval, as_json=False, **asked)
    else:
        show_history(series, "json" if as_json else form, with_points=bool(interval))
        click.get_current_context().exit(0 if series.complete else IN_PART)


@click.command()
@click.option(
    "--chart", metavar="FILE.png", type=click.Path(dir_okay=False, path_type=Path), help="Save a chart of the balances."
)
def value(chart: Path | None, **options: Any) -> None:
    """Show any balances: in a terminal as a table and a line, in a pipe as lines, and in a PNG file."""
    if not (chart or options["balances"]):
        return answer(Cambist.value_file, **options)
    from cambist.cli.history_output import check_chart, show_balances

    if chart:
        check_chart(chart, overwrite=options["overwrite"])
    presenting = partial(show_balances, chart=chart, overwrite=options["overwrite"])
    options["balances"] = options["balances"] or "month"
    return answer(Cambist.value_file, presenting=presenting, **options)


@click.command()
def doctor(quick: bool, as_json: bool) -> None:
    """Say that the wait will be long, and exit by how many checks failed."""
    if not quick and sys.stderr.isatty():
        click.echo("Trying every route. Without a CoinGecko key this takes a minute; --quick takes seconds.", err=True)
    checkup = call(Cambist.doctor, quick=quick)
    show(checkup, as_json=as_json)
    if any(check.status == "failed" for check in checkup.checks):
        answered = any(check.status == "ok" and check.kind == "source" for check in checkup.checks)
        click.get_current_context().exit(IN_PART if answered else FAILED)


HOOKS: dict[Method, click.Command] = {
    Cambist.price: price,
    Cambist.find: find,
    Cambist.value_holdings: holdings,
    Cambist.rate_sheet: sheet,
    Cambist.history: history,
    Cambist.value_file: value,
    Cambist.doctor: doctor,
}
