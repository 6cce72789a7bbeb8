"""Times the valuing of an exchange's trades whose prices are stored, against as many rows of a bank's statement.

Each trade has two sides and a fee in a third coin, and falls on a random second of one year, so nearly every one needs
prices of its own minute. Both sides are whole processes that write the file with its values.
"""

import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench import QUICK
from bench.files import SHAPES, write_expenses
from bench.processes import compared, in_turns, watched

TRADES, _DAYS, _TURNS = (1000, 10, 1) if QUICK else (100_000, 365, 3)
_START = int(datetime(2025, 1, 1, tzinfo=UTC).timestamp())
_END = _START + _DAYS * 86400
_COINS = {"BTC": ("bitcoin", 90000), "ETH": ("ethereum", 3000), "SOL": ("solana", 150), "USDT": ("tether", 1)}
_MARKETS = (("BTC", "USDT"), ("ETH", "USDT"), ("ETH", "BTC"))


def measure() -> Iterator[tuple[str, float]]:
    """Give each figure's label and value."""
    with TemporaryDirectory() as name:
        home = Path(name)
        store_prices(home)
        write_trades(few := home / "few.csv", TRADES // 10)
        write_trades(many := home / "many.csv", TRADES)
        write_expenses(bank := home / "bank.csv", TRADES, SHAPES["as banks write it"])
        value = ("-m", "cambist", "value", "--quote", "USD", "--output", home / "valued.csv", "--force")
        # The command fails unless every row is valued.
        commands = (*value, bank), (*value, few), (*value, many), (*value, many, "--method", "daily_close")
        banks, tenth, by_minute, by_day = in_turns(home, _TURNS, *commands)
    for job, runs in ((f"{TRADES:,} trades at their minutes", by_minute), ("The same at daily closes", by_day)):
        yield f"{job}, s", round(median(run.seconds for run in runs), 2)
        yield from compared(f"{job} ÷ as many bank rows", runs, banks)
        yield f"{job}, peak MB", round(max(run.megabytes for run in runs))
    yield from compared("Trades at their minutes ÷ a tenth as many", by_minute, tenth)


def write_trades(path: Path, count: int) -> None:
    """Write trades as Binance exports them."""
    pick = random.Random(count)
    with path.open("w") as file:
        file.write("Date(UTC),Market,Type,Price,Amount,Total,Fee,Fee Coin\n")
        for second in sorted(pick.randrange(_START + 60, _END) for _ in range(count)):
            base, quote = pick.choice(_MARKETS)
            price, amount = round(_COINS[base][1] / _COINS[quote][1], 6), pick.randrange(1, 5000) / 1000
            figures = f"{price:.6f},{amount:.3f},{price * amount:.8f},{amount / 100:.5f}"
            when, side = datetime.fromtimestamp(second, UTC), pick.choice(("BUY", "SELL"))
            file.write(f"{when:%Y-%m-%d %H:%M:%S},{base}{quote},{side},{figures},SOL\n")


def store_prices(home: Path) -> None:
    """Fill a store with every minute and day of the year, as if they had been fetched from Coinbase."""
    watched(home, "-m", "cambist", "sources")  # which creates it
    with closing(sqlite3.connect(home / "cambist.db")) as db, db:
        for name, level in _COINS.values():
            for step in (60, 86400):
                series = ("coinbase", f"coin:{name}/USD", step)
                slots = range(_START, _END + 1, step)
                rows = ((*series, slot, f"{level * (1 + slot % 997 / 1e5):.5f}", slot) for slot in slots)
                db.executemany("INSERT INTO observations VALUES (?, ?, ?, ?, ?, 0, 1, ?, 0, NULL)", rows)
                db.execute("INSERT INTO coverage VALUES (?, ?, ?, ?, ?, NULL)", (*series, _START, _END))
