"""Making files, reading outputs, and working the figures out without the code under test."""

import csv
import io
import os
import subprocess
import sys
from datetime import date, timedelta

import openpyxl
from standin import ecb_rate
from sums import product, rounded, seconds

COMMAND = [sys.executable, "-m", "cambist"]
HEADER = "Date,Description,Amount,Currency\n"


def fixing(code, day):
    """The ECB's rate that stands on a day."""
    day = date.fromisoformat(str(day)[:10])
    return next(filter(None, (ecb_rate(code, day - timedelta(days=back)) for back in range(7))))


def at_ecb(amount, code, quote, day, places=2):
    return rounded(product(amount, fixing(quote, day), over=[fixing(code, day)]), places)


def coin_in(web, amount, coin, quote, when, source="coinbase"):
    """At the last finished minute of a UTC time, or at the close of a day."""
    end = seconds(when) // 60 * 60 if len(when) > 10 else seconds(when) + 86400
    price = web.world.price(source, coin, end)
    return rounded(product(amount, price, fixing(quote, when), over=[fixing("USD", when)]), 2)


def rows_of(text):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


async def valued(cambist, content, quote="EUR", **options):
    """The answer, and the output's rows below its header as (value, rate, rate date, source, note)."""
    output = io.BytesIO()
    answer = await cambist.value_file(text=content, quote=quote, output=output, **options)
    return answer, [row[-5:] for row in rows_of(output.getvalue().decode())[answer.read.header_row or 1 :]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def expenses(count):
    days = [date(2024, 1, 1) + timedelta(days=n) for n in range(50)]
    return HEADER + "".join(f"{days[n % 50]},Item {n},{n % 997}.25,{('USD', 'GBP')[n % 2]}\n" for n in range(count))


def run(*words, env=None, **options):
    environment = os.environ | (env or {})
    words = [*COMMAND, *map(str, words)]
    return subprocess.run(words, capture_output=True, encoding="utf-8", timeout=240, env=environment, **options)
