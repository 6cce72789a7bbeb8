"""The commands that ask one question each, such as `cambist convert`."""

import sys
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

import click

from cambist.blocking import ask
from cambist.cli.output import FAILED, IN_PART, show
from cambist.model.arguments import ConventionOptions, Options, arguments_as_flags, flag
from cambist.parse.pairs import pair_named

F = TypeVar("F", bound=Callable[..., None])

json_option = click.option("--json", "as_json", is_flag=True, help="Print the structured result.")


def flags_of(options: Options) -> Callable[[F], F]:
    """Give a command a flag for each field of `options`."""

    def declare(command: F) -> F:
        for field in reversed(fields(options)):
            kind: dict[str, Any] = {"type": int if field.type == int | None else str}
            if field.type is bool:
                kind = {"is_flag": True}
            command = click.option(flag(field.name), default=field.default, **kind, **field.metadata)(command)
        return command

    return declare


def pair_arguments(command: F) -> F:
    """Add BASE and QUOTE, of which a pair such as USD/CNY is both."""

    def quote_or_the_pairs(ctx: click.Context, parameter: click.Parameter, quote: str | None) -> str:
        if quote is None and not ctx.resilient_parsing and not pair_named(ctx.params["base"]):
            raise click.MissingParameter(ctx=ctx, param=parameter, param_hint="'QUOTE'")
        return quote or ""

    return click.argument("base")(click.argument("quote", required=False, callback=quote_or_the_pairs)(command))


def moment_options(command: F) -> F:
    """Add the options of a question about one moment."""
    for option in (
        json_option,
        click.option("--source", metavar="NAMES", help="Use only these sources, such as cfets or kraken,coinbase."),
        click.option("--timezone", metavar="ZONE", help="The zone of --on, such as Asia/Taipei or +08:00."),
        click.option("--on", metavar="WHEN", help="A date, a date and time, today or yesterday. Default: now."),
    ):
        command = option(command)
    return command


@click.command()
@click.argument("symbol")
@click.argument("quote", required=False)
@click.option("--quote", "quote_flag", metavar="ASSET", help="The same as QUOTE.")
@click.option("--details", is_flag=True, help="Add market value, rank, supply, 24-hour range and all-time high.")
@moment_options
def price(symbol: str, quote: str | None, quote_flag: str | None, as_json: bool, **options: Any) -> None:
    """The price of a coin, in USD unless QUOTE is given."""
    if quote and quote_flag:
        raise click.UsageError("Give QUOTE or --quote, not both.")
    with arguments_as_flags():
        show(ask(lambda cambist: cambist.price(symbol, quote or quote_flag or "USD", **options)), as_json=as_json)


@click.command()
@pair_arguments
@flags_of(ConventionOptions)
@moment_options
def rate(base: str, quote: str, as_json: bool, **options: Any) -> None:
    """What 1 BASE is worth in QUOTE."""
    with arguments_as_flags():
        show(ask(lambda cambist: cambist.rate(base, quote, **options)), as_json=as_json)


# Unknown options pass as arguments, so that -1.005 is an amount.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("amount")
@pair_arguments
@flags_of(ConventionOptions)
@moment_options
def convert(amount: str, base: str, quote: str, as_json: bool, **options: Any) -> None:
    """What AMOUNT of BASE is worth in QUOTE."""
    with arguments_as_flags():
        show(ask(lambda cambist: cambist.convert(amount, base, quote, **options)), as_json=as_json)


@click.command()
@pair_arguments
@click.option("--offered", metavar="RATE", help="A bank's rate, in QUOTE for each BASE.")
@click.option("--amount", metavar="AMOUNT", help="The BASE that you sell or buy.")
@click.option("--total", metavar="AMOUNT", help="The QUOTE that you pay or get for it, in place of --offered.")
@click.option("--fee", metavar="AMOUNT", help="A charge on top, with its currency: '15 EUR'.")
@click.option("--side", metavar="SIDE", help="sell if you hand over BASE, buy if you get it. Default: sell.")
@moment_options
def compare(base: str, quote: str, as_json: bool, **options: Any) -> None:
    """Every source's rate, and what an offer costs."""
    with arguments_as_flags():
        show(ask(lambda cambist: cambist.compare(base, quote, **options)), as_json=as_json)


@click.command()
@click.option("--limit", default=10, show_default=True, help="How many coins, up to 100.")
@click.option("--quote", default="USD", show_default=True, metavar="ASSET", help="The currency of the figures.")
@click.option("--order", default="market_cap", show_default=True, help="Or gainers or losers, among the top 250.")
@json_option
def top(limit: int, quote: str, order: str, as_json: bool) -> None:
    """The largest coins by market value."""
    show(ask(lambda cambist: cambist.top(limit, quote, order=order)), as_json=as_json)


@click.command()
@click.argument("query", nargs=-1, required=True)
@json_option
def find(query: tuple[str, ...], as_json: bool) -> None:
    """Find a currency or coin, and the string to pass for it."""
    show(ask(lambda cambist: cambist.find(" ".join(query))), as_json=as_json)


@click.command()
@click.option("--providers", is_flag=True, help="List the banks that frankfurter:<provider> can name instead.")
@json_option
def sources(providers: bool, as_json: bool) -> None:
    """The sources, with their coverage, keys and health."""
    show(ask(lambda cambist: cambist.sources(providers=providers)), as_json=as_json)


@click.command()
@click.option("--quick", is_flag=True, help="Ask each source only for a current figure.")
@json_option
@click.pass_context
def doctor(ctx: click.Context, quick: bool, as_json: bool) -> None:
    """Check the store, the proxy and every source.

    Every route is tried, and some past answers are held against published figures. The report of --json is safe to
    paste: it has no key, folder or address. Exits with 3 if some check failed, and 1 if no source answered.
    """
    if not quick and sys.stderr.isatty():
        click.echo("Trying every route. Without a CoinGecko key this takes a minute; --quick takes seconds.", err=True)
    checkup = ask(lambda cambist: cambist.doctor(quick=quick))
    show(checkup, as_json=as_json)
    if any(check.status == "failed" for check in checkup.checks):
        answered = any(check.status == "ok" and check.kind == "source" for check in checkup.checks)
        ctx.exit(IN_PART if answered else FAILED)


COMMANDS = (price, rate, convert, compare, top, find, sources, doctor)
