"""Times the valuing of a large file, against the loop that one would write instead.

Both are whole processes that read the same CSV and write it with its values. The file comes in two shapes: plain,
and as banks write it, with quoted text and amounts such as "1,250.50".
"""

import os
import random
import subprocess
import sys
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench.ratios import median_ratio

ROWS, TURNS = 1_000_000, 5
DAYS = [str(date(2020, 1, 2) + timedelta(days=n)) for n in range(5 * 365)]
CURRENCIES = ("USD", "GBP", "JPY", "CHF", "CNY", "SEK", "AUD", "EUR")
SHAPES = {
    "plain": "{day},Invoice {number},{amount},{currency}\n",
    "as banks write it": '{day},"Card payment, invoice {number}","{amount:,}",{currency}\n',
}

PLAIN_LOOP = """
import csv, sys
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from currency_converter import CurrencyConverter

converter = CurrencyConverter(decimal=True, fallback_on_missing_rate=True, fallback_on_missing_rate_method="last_known")
cent, total = Decimal("0.01"), 0
with open(sys.argv[1], newline="") as source, open(sys.argv[2], "w", newline="") as target:
    rows, writer = csv.reader(source), csv.writer(target)
    writer.writerow([*next(rows), "value"])
    for row in rows:
        value = converter.convert(Decimal(row[2].replace(",", "")), row[3], "EUR", date.fromisoformat(row[0]))
        value = value.quantize(cent, ROUND_HALF_UP)
        total += value
        writer.writerow([*row, value])
print(total)
"""
# A child's peak includes its parent's size, so a small process stands between.
WATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
said = subprocess.run(sys.argv[1:], capture_output=True, text=True, check=True).stdout.split()[0]
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, peak / 1e6, said)
"""


def write_expenses(path: Path, rows: int, shape: str) -> None:
    """Write a file of random expenses, a third of them negative."""
    pick = random.Random(rows)
    with path.open("w") as file:
        file.write("date,description,amount,currency\n")
        for number in range(rows):
            amount = Decimal(pick.randrange(100, 2_000_000) * (1 if number % 3 else -1)).scaleb(-2)
            file.write(
                shape.format(day=pick.choice(DAYS), number=number, amount=amount, currency=pick.choice(CURRENCIES))
            )


def watched(home: Path, *command: object) -> tuple[float, float, str]:
    """Run Python, and return its seconds, its megabytes and the total that it printed."""
    environment = os.environ | {"CAMBIST_HOME": str(home), "CAMBIST_OFFLINE": "1"}
    # An installed package is compiled already, which a checkout may not be.
    environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(home / "bytecode")}
    words = [sys.executable, "-c", WATCH, sys.executable, *map(str, command)]
    seconds, megabytes, total = subprocess.check_output(words, env=environment, text=True).split()
    return float(seconds), float(megabytes), total


def measure() -> list[tuple[str, float, str]]:
    """Return each figure with its name and its target."""
    return [(f"{name}: {what}", *rest) for name, shape in SHAPES.items() for what, *rest in measure_shape(shape)]


def measure_shape(shape: str) -> list[tuple[str, float, str]]:
    """Run both in turns on one shape of file, and check that their totals agree."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        large, small, output = folder / "large.csv", folder / "small.csv", folder / "valued.csv"
        write_expenses(large, ROWS, shape)
        write_expenses(small, ROWS // 10, shape)
        value = ("-m", "cambist", "value", "--quote", "EUR", "--output", output, "--force")
        commands = ((*value, small), (*value, large), ("-c", PLAIN_LOOP, large, output))
        watched(folder, *commands[0])  # which compiles the bytecode
        turns = [[watched(folder, *command) for command in commands] for _ in range(TURNS)]
    if len(totals := {run[2] for _, *runs in turns for run in runs}) > 1:
        raise AssertionError(f"The totals differ from the plain loop's: {totals}.")
    tenth, ours, plain = ([seconds for seconds, _, _ in runs] for runs in zip(*turns, strict=True))
    return [
        (f"seconds to value {ROWS:,} rows", round(median(ours), 2), "no target"),
        ("times as long as a csv loop over CurrencyConverter", median_ratio(ours, plain), "at most 1.25"),
        ("MB at the peak", round(max(megabytes for _, (_, megabytes, _), _ in turns)), "under 200"),
        ("times as long for ten times the rows", median_ratio(ours, tenth, places=1), "at most 11"),
    ]
