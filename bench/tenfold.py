"""Runs each long job once at ten times its size. Where that is past a limit, it times the refusal and the largest job.

Every figure is against one run of the job at its usual size.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import QUICK
from bench.files import ROWS, SHAPES, write_expenses
from bench.long_sheets import sheet_command
from bench.processes import Run, watched
from bench.trade_files import TRADES, store_prices, write_trades

_MOST_YEARS = 15  # for which the ECB has all 28 currencies
_TOO_LARGE = "" if QUICK else "too_large"


def measure() -> Iterator[tuple[str, float]]:
    """Give each figure's label and value."""
    with TemporaryDirectory() as name:
        store_prices(home := Path(name))
        for job in (_sheets, _bank_rows, _trades):
            yield from job(home)


def _sheets(home: Path) -> Iterator[tuple[str, float]]:
    watched(home, *sheet_command("USD", "month", 1))  # which compiles the bytecode
    for interval, output in (("day", ("--output", home / "sheet.xlsx", "--force")), ("month", ())):
        usual = watched(home, *sheet_command("USD", interval), *output)
        largest = watched(home, *sheet_command("USD", interval, 2 if QUICK else _MOST_YEARS), *output)
        refused = watched(home, *sheet_command("USD", interval, 100), *output, error="too_large")
        yield from _figures(f"A sheet by {interval} for {_MOST_YEARS} years", largest, usual)
        yield from _figures(f"Refusing a sheet by {interval} for 100 years", refused, usual)


def _bank_rows(home: Path) -> Iterator[tuple[str, float]]:
    write_expenses(path := home / "bank.csv", ROWS, SHAPES["as banks write it"])
    header, _, rows = path.read_text().partition("\n")

    def valued(copies: int, error: str = "") -> Run:
        with path.open("w") as file:
            file.writelines([header, "\n", *[rows] * copies])
        return watched(home, *_value(path, "EUR"), error=error)

    usual = valued(1)
    yield from _figures(f"{5 * ROWS:,} bank rows", valued(5), usual)
    yield from _figures(f"Refusing {10 * ROWS:,} bank rows", valued(10, _TOO_LARGE), usual)


def _trades(home: Path) -> Iterator[tuple[str, float]]:
    write_trades(usual := home / "usual.csv", TRADES)
    write_trades(tenfold := home / "tenfold.csv", 10 * TRADES)
    by_day = [watched(home, *_value(path, "USD"), "--method", "daily_close") for path in (tenfold, usual)]
    yield from _figures(f"{10 * TRADES:,} trades at daily closes", *by_day)
    refused = watched(home, *_value(tenfold, "USD"), error=_TOO_LARGE)
    yield from _figures("Refusing them at their minutes", refused, watched(home, *_value(usual, "USD")))


def _value(path: Path, quote: str) -> tuple[object, ...]:
    return "-m", "cambist", "value", path, "--quote", quote, "--output", path.with_name("valued.csv"), "--force"


def _figures(job: str, run: Run, usual: Run) -> Iterator[tuple[str, float]]:
    yield f"{job} ÷ the usual job, in CPU time", round(run.cpu_seconds / usual.cpu_seconds, 2)
    yield f"{job}, peak MB", round(run.megabytes)
