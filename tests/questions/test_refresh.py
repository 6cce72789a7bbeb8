"""`cambist refresh`, the one way to move a booked figure."""

import json
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from decimal import Decimal

import pytest
from sums import codes, publishers, seconds

from cambist import InvalidArgument, SourceUnavailable

pytestmark = pytest.mark.anyio
DAY, END = "2024-03-05", seconds("2024-03-06")


@pytest.fixture(params=["sqlite", "postgres"])
def either(request, monkeypatch):
    if request.param == "postgres":
        monkeypatch.setenv("CAMBIST_DATABASE_URL", request.getfixturevalue("database_url"))


async def test_a_wrong_close_is_replaced_and_a_running_server_follows(either, start, web):
    running, true = start(), web.world.price("coinbase", "BTC", END)
    web.world.past["coinbase", "BTC", END] = "80000"
    assert (await running.price("BTC", on=DAY)).rate == 80000
    web.world.past.clear()
    answer = await start().refresh(["BTC/USD"], "2024-03")
    (pair,) = answer.pairs
    assert [(str(each.date), each.old_rate, each.rate) for each in pair.changes] == [(DAY, 80000, true)]
    assert (answer.complete, answer.replaced, pair.days) == (True, 1, 31)
    for source in (None, "coinbase"):
        after = await running.price("BTC", on=DAY, source=source)
        assert (after.rate, codes(after), "80000" in after.warnings[0].message) == (true, ["corrected"], True)


async def test_a_booked_fallback_gives_way_in_both_directions_and_in_a_series(either, cambist, web):
    web.fail("cbc", "html")
    booked = await cambist.rate("TWD", "USD", on=DAY)
    await cambist.history("USD", "TWD", "2024-03")
    web.heal()
    web.now += timedelta(hours=1)
    await cambist.refresh("USD/TWD", "2024-03")
    assert publishers(booked) == ["frankfurter"]
    assert publishers(await cambist.rate("TWD", "USD", on=DAY)) == ["cbc"]
    history = await cambist.history("USD", "TWD", "2024-03")
    assert ([each.source for each in history.sources], history.summary.count) == (["cbc"], 21)


async def test_minutes_are_refreshed_too_and_old_values_are_on_record(cambist, web, home):
    minute = seconds(f"{DAY} 10:07")
    web.world.past["coinbase", "BTC", minute] = "80000"
    await cambist.price("BTC", on=f"{DAY} 10:07")
    web.fail("coinbase", "html")
    booked = await cambist.price("BTC", on=f"{DAY} 20:07")
    web.heal()
    web.world.past.clear()
    await cambist.refresh("BTC/USD", DAY)
    assert (await cambist.price("BTC", on=f"{DAY} 10:07")).rate == web.world.price("coinbase", "BTC", minute)
    assert publishers(await cambist.price("BTC", on=f"{DAY} 20:07")) == ["coinbase"]
    with closing(sqlite3.connect(home / "cambist.db")) as db:
        assert {Decimal(rate) for (rate,) in db.execute("SELECT old_rate FROM corrections")} == {80000, booked.rate}


async def test_days_outside_the_period_do_not_move(cambist, web):
    before = await cambist.price("BTC", on="2024-03-06")
    web.world.past["coinbase", "BTC", seconds("2024-03-07")] = "80000"
    await cambist.refresh("BTC/USD", DAY)
    assert await cambist.price("BTC", on="2024-03-06") == before


@pytest.mark.parametrize("failing", ["*", "coinbase"])
async def test_nothing_is_lost_when_the_fetch_fails(either, start, web, failing):
    before = await start().history("BTC", "USD", "2024-03")
    web.fail(failing, "html")
    with pytest.raises(SourceUnavailable, match="nothing was changed"):
        await start().refresh("BTC/USD", "2024-03")
    assert await start(CAMBIST_OFFLINE="1").history("BTC", "USD", "2024-03") == before


async def test_a_refresh_names_its_days(cambist):
    with pytest.raises(InvalidArgument, match="pass period"):
        await cambist.refresh("BTC/USD")


@pytest.mark.heavy
def test_the_command_prints_what_changed_and_exits_3_for_a_pair_that_failed(web, command):
    web.world.fixings["cbc", "TWD", date(2024, 3, 5)] = "30.1"
    assert command("sync", "USD/TWD", "BTC/USD", "--period", DAY).returncode == 0
    web.world.fixings["cbc", "TWD", date(2024, 3, 5)] = "31.2"
    web.fail("coinbase", "html")
    done = command("refresh", "USD/TWD", "BTC/USD", "--period", DAY)
    assert (done.returncode, f"{DAY}: 30.1 (cbc) is now 31.2 (cbc)" in done.stdout) == (3, True)
    assert "are as they were: coinbase" in done.stdout
    assert json.loads(command("rate", "USD", "TWD", "--on", DAY, "--json").stdout)["rate"] == "31.2"


@pytest.mark.heavy
async def test_no_tool_can_refresh(session):
    assert not [tool.name for tool in (await session.list_tools()).tools if "refresh" in tool.model_dump_json()]
