"""Pegs and changeovers answer offline and exactly, and never in place of a source that was named."""

import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

from cambist import Cambist, NoRate, SourceUnavailable

pytestmark = pytest.mark.anyio
ON = "2024-03-05"
FORMAT_1 = Path(__file__).parents[1] / "released" / "format_1" / "cambist.sql"


def sources(answer):
    return [leg.source for leg in answer.legs]


@pytest.mark.parametrize(
    ("base", "quote", "rate"),
    [
        *[("EUR", "XOF", "655.957"), ("EUR", "XAF", "655.957"), ("XPF", "EUR", "0.00838"), ("EUR", "KMF", "491.96775")],
        *[("EUR", "CVE", "110.265"), ("EUR", "BAM", "1.95583"), ("USD", "AED", "3.6725"), ("USD", "SAR", "3.75")],
        *[("USD", "QAR", "3.64"), ("USD", "BHD", "0.376"), ("USD", "OMR", "0.3845"), ("USD", "JOD", "0.709")],
        *[("USD", "XCD", "2.70"), ("SGD", "BND", "1")],
    ],
)
async def test_a_peg_is_labelled_and_keeps_its_issuers_digits(offline, base, quote, rate):
    for on in (ON, None):
        answer = await offline.rate(base, quote, on=on)
        assert (str(answer.rate), sources(answer), answer.provisional) == (rate, ["peg"], False)


async def test_another_pair_goes_through_the_anchor(offline):
    answer = await offline.convert("1000", "EUR", "AED", on=ON)
    assert (str(answer.result), sources(answer)) == ("3984.30", ["ecb", "peg"])  # 1000 × 1.0849 × 3.6725
    assert (await offline.convert("3984.30", "AED", "EUR", on=ON)).result == 1000
    assert (await offline.convert("655957", "XOF", "SAR", on=ON)).result == Decimal("4068.38")  # 1084.9 × 3.75


async def test_a_coin_is_priced_through_a_peg(cambist):
    dollars, riyals = [await cambist.price("BTC", quote, on=ON) for quote in ("USD", "SAR")]
    assert riyals.rate == dollars.rate * Decimal("3.75")


async def test_a_peg_holds_only_from_its_start(offline):
    assert sources(await offline.rate("USD", "QAR", on="2001-07-09")) == ["peg"]
    with pytest.raises(SourceUnavailable):
        await offline.rate("USD", "QAR", on="2001-07-08")
    series = await offline.history("USD", "QAR", start="2001-07-06", end="2001-07-10")
    assert [str(point.date) for point in series.points] == ["2001-07-09", "2001-07-10"]


async def test_a_series_through_a_peg_has_the_anchors_days(offline):
    pegged, anchor = [await offline.history("EUR", quote, "2024-03") for quote in ("SAR", "USD")]
    assert [(p.date, p.rate) for p in pegged.points] == [(p.date, p.rate * Decimal("3.75")) for p in anchor.points]


async def test_a_named_source_comes_before_a_peg_and_does_not_move_it(web, start):
    blended = web.world.fixing("frankfurter", "AED", date(2024, 3, 5))
    cambist = start()
    assert (await cambist.rate("USD", "AED", on=ON, source="frankfurter")).rate == blended
    assert (await start(CAMBIST_SOURCES="ecb,frankfurter").rate("USD", "AED", on=ON)).rate == blended
    assert sources(await cambist.rate("USD", "AED", on=ON)) == ["peg"]
    assert sources(await start(CAMBIST_SOURCES="ecb").rate("USD", "AED", on=ON)) == ["peg"]
    with pytest.raises(NoRate):
        await cambist.rate("EUR", "XOF", on=ON, source="ecb")


@pytest.mark.parametrize(
    ("new", "old", "day", "rate"),
    [
        ("BYN", "BYR", "2016-07-01", 10_000),
        ("MRU", "MRO", "2018-01-01", 10),
        ("STN", "STD", "2018-01-01", 1000),
        ("SLE", "SLL", "2022-07-01", 1000),
        ("ZMW", "ZMK", "2013-01-01", 1000),
    ],
)
async def test_a_changeover_holds_from_its_day(offline, new, old, day, rate):
    assert [(await offline.rate(new, old, on=on)).rate for on in (day, ON)] == [rate, rate]
    with pytest.raises(NoRate, match=f"began on {day}.*ask for {old}"):
        await offline.rate(new, "USD", on="2012-06-01")


@pytest.mark.parametrize(("pair", "day"), [("EUR/AED", "2024-03-05"), ("USD/SLL", "2023-03-06")])
async def test_a_figure_that_the_first_release_gave_from_the_blend_stands(home, pair, day):
    slot = int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp())
    home.mkdir()
    with closing(sqlite3.connect(home / "cambist.db")) as store, store:
        store.executescript(FORMAT_1.read_text())
        series = ("frankfurter", pair, 86400, slot)
        store.execute("INSERT INTO observations VALUES (?, ?, ?, ?, '4.0123', 0, 1, ?, ?, NULL)", (*series, slot, slot))
        store.execute("INSERT INTO coverage VALUES (?, ?, ?, ?, ?, NULL)", (*series, slot))
    base, quote = pair.split("/")
    async with Cambist() as cambist:
        there, back = await cambist.rate(base, quote, on=day), await cambist.rate(quote, base, on=day)
        assert (str(there.rate), sources(there), back.legs) == ("4.0123", ["frankfurter"], (there.legs[0].flipped(),))
        if quote == "AED":
            assert sources(await cambist.rate(base, quote, on="2024-03-06")) == ["ecb", "peg"]
            await cambist.refresh(pair, start=day, end=day)
            assert sources(await cambist.rate(base, quote, on=day)) == ["ecb", "peg"]
