"""Makes `format_1/` by putting the questions of `cases.py` to release 3ba9ace, with the stand-in as every source.

The files are what users of that release have, so they are never made again to get a test to pass. To add a case:

    git worktree add ../released 3ba9ace
    PYTHONPATH=../released/src:tests python tests/released/make_store.py
"""

import asyncio
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

from released.cases import BETWEEN_CASES, CASES, FIRST_ASKED, FIRST_DAY, LAST_DAY, LOOSE_ROWS, RATE_TABLE
from standin import StandIn
from standin.world import World

from cambist import Cambist

FOLDER = Path(__file__).with_name("format_1")


class FewDays(World):
    """Has figures only around the cases' days, and an exchange's minutes only for one hour."""

    def price(self, source, coin, when):
        day = datetime.fromtimestamp(when, UTC)
        in_reach = source == "coingecko" or FIRST_DAY <= day.date() <= LAST_DAY
        return super().price(source, coin, when) if in_reach and (day.minute == 0 or day.hour == 10) else None

    def fixing(self, source, code, day):
        return super().fixing(source, code, day) if FIRST_DAY <= day <= LAST_DAY else None


async def fill(web):
    """Asks every case, and returns the answers by name."""
    answers = {}
    web.world, web.now = FewDays(), FIRST_ASKED
    for name, case in CASES.items():
        web.world.holes = case.holes
        web.fail("*", lambda request, down=case.down: "500" if _account(request) in down else None)
        async with Cambist(case.settings, clock=web.clock) as cambist:
            answers[name] = await case.ask(cambist)
        assert "+".join(answers[name]["sources"]) == case.answered_by, (name, answers[name])
        web.now += BETWEEN_CASES
    async with Cambist(clock=web.clock) as cambist:
        valued = await cambist.value_file(text=LOOSE_ROWS, quote="USD", source="coingecko")
    assert [row.row for row in valued.unpriced] == [3]
    return answers


def _account(request):
    provider = request.query.get("providers")
    return f"{request.source}:{provider.lower()}" if provider else request.source


def dump(database):
    """Every table and row of an SQLite file, as SQL that PostgreSQL reads too."""
    with closing(sqlite3.connect(database)) as connection:
        return "".join(f"{statement}\n" for statement in connection.iterdump())


def main():
    assert find_spec("cambist.market"), "this is not release 3ba9ace"
    with tempfile.TemporaryDirectory() as home, StandIn() as web:
        os.environ.update(web.env, CAMBIST_HOME=home, CAMBIST_TIMEOUT="40", NO_PROXY="127.0.0.1")
        add_table = [sys.executable, "-m", "cambist", "tables", "add", "books", "-", "--max-age", "40"]
        subprocess.run(add_table, input=RATE_TABLE, text=True, check=True)
        answers = asyncio.run(fill(web))
        FOLDER.mkdir(exist_ok=True)
        (FOLDER / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")
        for name in ("cambist", "tables"):
            (FOLDER / f"{name}.sql").write_text(dump(Path(home, f"{name}.db")))


if __name__ == "__main__":
    main()
