"""Eight processes share one store, and each is killed in the middle of a write."""

import signal
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from decimal import Decimal
from subprocess import PIPE

import pytest
from faults import published
from faults.size import SEED, sized
from faults.spawn import spawn
from faults.victim import table_rates

from cambist import Cambist

pytestmark = pytest.mark.heavy

KILLS = sized(quick=12, full=200)
_CODES = {"coin:bitcoin/USD": "BTC/USD", "coin:ethereum/USD": "ETH/USD"}


@contextmanager
def snapshot(path):
    with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as db:
        db.execute("BEGIN")
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        # The first process may have died before it had made the schema.
        has_schema = db.execute("SELECT 1 FROM sqlite_master").fetchone()
        yield lambda *query: db.execute(*query).fetchall() if has_schema else []


def whole_ranges(home, world, checked):
    """Each range that is marked as fetched. `checked` has the rows whose rates were found right before."""
    with snapshot(home / "cambist.db") as select:
        ranges = select("SELECT source, pair, step, first_slot, last_slot FROM coverage")
        rows = select("SELECT source, pair, step, slot, rate, inverted FROM observations")
    slots = {(*series, slot) for *series, first, last in ranges for slot in range(first, last + 1, series[2])}
    assert slots == {row[:4] for row in rows}, "ranges and rows do not go together"
    for source, pair, _, slot, rate, inverted in set(rows) - checked:
        series = (world, source, *_CODES.get(pair, pair).split("/")[:: -1 if inverted else 1])
        day = datetime.fromtimestamp(slot, UTC).date()
        assert Decimal(rate) == (published.price(*series, slot) or published.fixing(*series, day))
    checked.update(rows)
    return ranges


def whole_tables(home):
    with snapshot(home / "tables.db") as select:
        names = {name for (name,) in select("SELECT name FROM rate_tables")}
        assert names == {name for (name,) in select("SELECT DISTINCT name FROM table_rates")}
        for name in names:
            rates = select("SELECT day, rate FROM table_rates WHERE name = ? ORDER BY day", (name,))
            assert rates == table_rates(rates[0][1].partition(".")[0]), "a table is not whole"
    return names


@pytest.mark.anyio
async def test_after_each_kill_the_store_opens_with_whole_ranges_and_whole_tables(web, home):
    def run(number):
        with spawn("victim", f"{SEED} {number}", stdout=PIPE, stderr=PIPE, text=True) as victim:
            return *victim.communicate(), victim.returncode

    home.mkdir()
    places, rows, tables = Counter(), set(), set()
    with ThreadPoolExecutor(8) as pool:
        for place, log, code in pool.map(run, range(KILLS)):
            assert code == -signal.SIGKILL, log
            assert all("locked" in line for line in log.splitlines()), log
            places[place] += 1
            ranges = whole_ranges(home, web.world, rows)
            before, tables = tables, whole_tables(home)
            assert before <= tables, "a table was lost in being replaced"
    print(f"\n{KILLS} kills at {dict(places)}: {len(ranges)} ranges, {len(rows)} rows, {len(tables)} tables")
    assert ranges
    assert tables
    async with Cambist({"CAMBIST_OFFLINE": "1"}) as cambist:
        for source, pair, _, _, last in ranges:
            when = datetime.fromtimestamp(last, UTC)
            if source == "frankfurter":
                answer = await cambist.rate(*pair.split("/"), on=when.date(), source=source)
                (leg,) = answer.legs
                assert leg.rate == published.fixing(web.world, source, leg.base, leg.quote, when.date())
