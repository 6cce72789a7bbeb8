"""Frankfurter's slots, directions and hybrid rows."""

import asyncio
from datetime import date
from decimal import Context, Decimal

import pytest
from standin.world import PROVIDERS
from sums import product, twelve_digits

from cambist import NoRate, SourceUnavailable
from cambist.catalog.currencies import currency
from cambist.sources.frankfurter import Provider
from cambist.sources.frankfurter_providers import known_providers

pytestmark = pytest.mark.anyio

DAY = date(2024, 3, 5)
TWELVE = ["JPY", "CNY", "HKD", "CHF", "CAD", "SGD", "KRW", "THB", "VND", "MOP", "AED", "SEK"]


def codes(answer):
    return [warning.code for warning in answer.warnings]


async def test_a_provider_is_asked_in_its_own_direction_and_keeps_its_digits(cambist, web):
    web.world.prints["nbp", "EUR", DAY] = "4.2603"
    answer = await cambist.rate("EUR", "PLN", on=DAY, source="frankfurter:nbp")
    assert (str(answer.rate), codes(answer)) == ("4.2603", [])
    (request,) = web.asked("frankfurter")
    assert request.query == {"base": "EUR", "quotes": "PLN", "date": "2024-03-05", "providers": "NBP"}


@pytest.mark.parametrize(
    ("provider", "frequency", "dated"),
    [("hmrc", "monthly", "2024-03-01"), ("inforeuro", "monthly", "2024-03-01"), ("ust", "quarterly", "2023-12-31")],
)
async def test_a_period_provider_gives_its_printed_row(cambist, web, provider, frequency, dated):
    answer = await cambist.rate(PROVIDERS[provider].pivot, "JPY", on=dated, source=f"frankfurter:{provider}")
    assert answer.rate == web.world.printed(provider, "JPY", date.fromisoformat(dated))
    assert Provider(provider).frequency == frequency


@pytest.mark.parametrize(("provider", "pair"), [("boe", ("GBP", "USD")), ("nbs", ("USD", "HUF"))])
async def test_an_unknown_direction_is_said_to_put_the_digits_in_doubt(cambist, provider, pair):
    assert codes(await cambist.rate(*pair, on=DAY, source=f"frankfurter:{provider}")) == ["digits_unverified"]


def test_every_providers_pivot_is_a_currency():
    assert [key for key, facts in known_providers().items() if not currency(facts.pivot)] == []


async def test_single_days_and_the_blend_answer_while_the_slots_are_taken(cambist, web):
    web.world.range_slots.acquire()
    web.world.range_slots.acquire()
    sunday = await cambist.rate("USD", "PLN", on="2024-03-03", source="frankfurter:nbp")
    assert (sunday.rate, codes(sunday)) == (web.world.printed("nbp", "USD", date(2024, 3, 1)), ["closed_day"])
    with pytest.raises(SourceUnavailable, match="asked for a pause"):
        await cambist.history("EUR", "PLN", "2024-02", source="frankfurter:nbp")
    assert (await cambist.rate("USD", "VND", on=DAY)).rate == web.world.fixing("frankfurter", "VND", DAY)


async def test_provider_ranges_take_turns_among_processes(start, web):
    web.world.range_slots.acquire()
    web.world.range_seconds = 0.05
    first, second = start(), start()
    asked = [(first, "USD", "PLN", "nbp"), (second, "EUR", "PLN", "nbp"), (first, "USD", "CAD", "boc")]
    series = await asyncio.gather(*(c.history(a, b, "2024-02", source=f"frankfurter:{p}") for c, a, b, p in asked))
    assert [len(each.points) for each in series] == [21] * 3


@pytest.mark.parametrize("source", ["frankfurter", "frankfurter:fred"])
async def test_twelve_currencies_share_their_requests(cambist, web, source):
    web.delay = 0.3
    series = await asyncio.gather(*(cambist.history("USD", code, "2024-03", source=source) for code in TWELVE))
    for code, each in zip(TWELVE, series, strict=True):
        assert each.points[0].rate == web.world.fixing(source, code, date(2024, 3, 1))
    assert len(web.asked("frankfurter")) <= 2


async def test_an_unknown_currency_does_not_fail_those_that_shared_its_request(cambist, web):
    web.delay = 0.1
    asked = (cambist.rate("USD", code, on=DAY, source="frankfurter") for code in ("JPY", "VND", "KES", "MOP"))
    _, dong, shilling, pataca = await asyncio.gather(*asked, return_exceptions=True)
    assert [dong.rate, pataca.rate] == [web.world.fixing("frankfurter", code, DAY) for code in ("VND", "MOP")]
    assert isinstance(shilling, NoRate)


async def test_the_row_before_a_range_is_not_kept(cambist, web):
    await cambist.history("USD", "PLN", start="2024-03-06", end="2024-03-29", source="frankfurter:nbp")
    await cambist.history("EUR", "PLN", start="2024-03-06", end="2024-03-29", source="frankfurter:nbp")
    assert web.asked("frankfurter")[-1].query["from"] == "2024-02-25"  # a Sunday, so the reply opens with Friday
    friday = date(2024, 2, 23)
    answer = await cambist.rate("EUR", "PLN", on=friday, source="frankfurter:nbp")
    assert answer.rate == web.world.printed("nbp", "EUR", friday)


async def test_a_blended_cross_does_not_depend_on_what_was_asked_first(cambist, web):
    await cambist.rate("VND", "EUR", on="2024-04-02")
    dong, euro = (web.world.fixing("frankfurter", code, DAY) for code in ("VND", "EUR"))
    in_dollars = Context(prec=5).divide(1, euro)
    assert (await cambist.rate("EUR", "VND", on=DAY)).rate == twelve_digits(product(in_dollars, dong))
    assert all("USD" in (request.query["base"], request.query["quotes"]) for request in web.asked("frankfurter"))


async def test_a_rate_too_small_for_five_places_is_asked_the_other_way(cambist, web):
    web.world.fixings["frankfurter", "VND", DAY] = Decimal("0.00047123")
    assert str((await cambist.rate("VND", "USD", on=DAY)).rate) == "2122.1"


async def test_the_providers_are_listed_with_their_pairs_and_no_request(start, web):
    listed = (await start(CAMBIST_SOURCES="frankfurter").sources(providers=True)).sources
    coverage = {source.name.removeprefix("frankfurter:"): source.coverage for source in listed}
    assert (set(coverage), {source.use for source in listed}) == (set(known_providers()), {"when_named"})
    assert coverage["nbp"].endswith("daily rates, as X/PLN.")
    assert coverage["fred"].endswith("as USD/X, but X/USD for AUD, EUR, GBP, NZD.")
    assert coverage["boe"].endswith("against GBP; the last digits may not be its own.")
    assert web.requests == []
