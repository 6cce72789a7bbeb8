"""The commands `cambist history`, `sync` and `refresh`."""

from pathlib import Path
from typing import Any

import click

from cambist.blocking import ask
from cambist.cli.output import IN_PART, show
from cambist.cli.progress import progress_bar
from cambist.cli.questions import F, json_option, pair_arguments
from cambist.cli.sheet import run_sheet
from cambist.model.arguments import arguments_as_flags


def period_options(command: F) -> F:
    """Add the options of a question about a period."""
    for option in (
        json_option,
        click.option("--source", metavar="NAMES", help="Use only these sources, such as cfets or kraken,coinbase."),
        click.option("--timezone", metavar="ZONE", help="The zone in which a coin's days end. Default: UTC."),
        click.option("--end", metavar="DAY", help="The last day. Default: today."),
        click.option("--start", metavar="DAY", help="The first day, instead of --period."),
        click.option(
            "--period", metavar="PERIOD", help="2025, 2025-Q1, 2025-03, 2020..2025, ytd, 30d or 5y. Default: 30d."
        ),
    ):
        command = option(command)
    return command


@click.command()
@pair_arguments
@period_options
@click.option(
    "--interval",
    metavar="UNIT",
    help="hour or 4h (coins), day, week, month, quarter or year. "
    "Default: the finest with few points; day for --format.",
)
@click.option("--candles", is_flag=True, help="Add the open, high, low and volume at one exchange.")
@click.option("--format", "form", type=click.Choice(["csv", "json", "beancount", "ledger"]), help="Export the points.")
@click.option("--chart", metavar="FILE.png", type=click.Path(dir_okay=False, path_type=Path), help="Save a chart.")
@click.option("--force", is_flag=True, help="Replace the chart's file if it exists.")
@click.pass_context
def history(
    ctx: click.Context,
    /,
    base: str,
    quote: str,
    interval: str | None,
    form: str | None,
    chart: Path | None,
    force: bool,
    candles: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """The rates of a period, with their average, low and high.

    Exits with 3 if some days have no rate.
    """
    from cambist.cli.history_output import check_chart, save_chart, show_history
    from cambist.parse.periods import DEFAULT_PERIOD

    if as_json and form not in (None, "json"):
        raise click.UsageError("Give --json or --format, not both.")
    if chart:
        check_chart(chart, overwrite=force)
    options["interval"] = interval or ("day" if form else "auto")
    is_ledger = form in ("beancount", "ledger")
    if candles and is_ledger:
        raise click.UsageError("A ledger has no place for candles. Use --format csv.")
    if chart or not is_ledger:
        with progress_bar() as progress, arguments_as_flags():
            answer = ask(lambda cambist: cambist.history(base, quote, candles=candles, progress=progress, **options))
    if chart:
        save_chart(answer, chart, overwrite=force)
    if is_ledger:
        # A ledger's prices are those of a sheet with one pair.
        if not (options["period"] or options["start"] or options["end"]):
            options["period"] = DEFAULT_PERIOD
        run_sheet(ctx, [base], [quote], output="-", format=form, as_json=False, **options | {"interval": interval})
    show_history(answer, "json" if as_json else form, with_points=bool(interval))
    ctx.exit(0 if answer.complete else IN_PART)


@click.command()
@click.argument("pairs", nargs=-1, required=True, metavar="BASE/QUOTE...")
@period_options
@click.pass_context
def sync(ctx: click.Context, /, pairs: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Store the daily rates of pairs, for work offline.

    Each reply is stored as it comes, so a run that was interrupted resumes. Exits with 3 if a source failed.
    """
    with progress_bar() as progress:
        answer = ask(lambda cambist: cambist.sync(pairs, progress=progress, **options))
    show(answer, as_json=as_json)
    ctx.exit(0 if answer.complete else IN_PART)


@click.command()
@click.argument("pairs", nargs=-1, required=True, metavar="BASE/QUOTE...")
@period_options
@click.pass_context
def refresh(ctx: click.Context, /, pairs: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Fetch days again, and replace their stored and booked figures.

    It prints what changed, and keeps the old values as corrections. Days that cannot be fetched stay as they were,
    and the command then exits with 3.
    """
    with progress_bar() as progress:
        answer = ask(lambda cambist: cambist.refresh(pairs, progress=progress, **options))
    show(answer, as_json=as_json)
    ctx.exit(0 if answer.complete else IN_PART)


COMMANDS = (history, sync, refresh)
