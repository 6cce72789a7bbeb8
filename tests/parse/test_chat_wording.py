"""Amounts, names, days and options in the words of a chat."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cambist import CambistError
from cambist.parse.amounts import parse_amount, read_amount
from cambist.parse.holdings import parse_holding, split_holdings
from cambist.parse.labels import known_asset
from cambist.parse.moments import resolve_moment
from cambist.parse.periods import resolve_period

NOW = datetime(2026, 12, 17, 10, 30, tzinfo=UTC)  # a Thursday


def cases(table):
    return [(text, meaning) for meaning, texts in table.items() for text in texts.split("|")]


AMOUNTS = {
    "2500000": "two and a half million|2 and a half million|Two million five hundred thousand",
    "1500000": "a million and a half|fifteen lakh",
    "250000": "a quarter of a million|quarter million|two hundred and fifty thousand",
    "2000": "2 grand|two grand|2000个",
    "1200": "twelve hundred",
    "150000000": "1.5个亿|一点五個億",
    "0.5": "half|half a|半个",
    "2.5": "两个半|2個半",
}


@pytest.mark.parametrize(("text", "number"), cases(AMOUNTS))
def test_an_amount_may_be_said(text, number):
    assert parse_amount(text) == Decimal(number)


@pytest.mark.parametrize("text", ["two fifty", "two million five", "a few", "one two", "million", "and", "5m", "ONE"])
def test_words_that_are_no_one_number_are_refused(text):
    with pytest.raises(CambistError):
        parse_amount(text)


def test_a_cell_in_words_is_no_amount():
    assert read_amount("one") is None


@given(st.integers(1, 9), st.integers(2, 9), st.integers(1, 9), st.integers(1, 9))
def test_words_add_up_by_their_places(a, b, c, d):
    ones = ["", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    tens = ["", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
    text = f"{ones[a]} hundred and {tens[b]}-{ones[c]} thousand {ones[d]} hundred"
    assert parse_amount(text) == int(f"{a}{b}{c}{d}00")


HOLDINGS = {
    "0.5 bitcoin;3 eth;10000 doge": "half a bitcoin, 3 eth and 10k doge|half a bitcoin, three eth, and 10k doge",
    "2.5 BTC;150 ETH": "two and a half BTC and one hundred and fifty ETH|2.5 BTC + 150 ETH|BTC 2.5 & ETH 150",
    "10 以太坊;50000 U": "十个以太坊和5万U|10個以太坊還有五萬 U",
    "5 Trinidad and Tobago dollars": "5 Trinidad and Tobago dollars",
    "500 one": "one 500|500 one",
}


@pytest.mark.parametrize(("text", "meaning"), cases(HOLDINGS))
def test_holdings_may_be_a_sentence(text, meaning):
    read = [parse_holding(entry) for entry in split_holdings(text)]
    assert ";".join(f"{amount:f} {name}" for amount, name in read) == meaning


NAMES = {"GBP": "quid|UK pounds", "AUD": "Aussie dollars", "CNY": "软妹币|人仔", "RUB": "rubles", "BTC": "bitcoins"}


@pytest.mark.parametrize(("text", "code"), cases(NAMES))
def test_slang_and_plurals_name_an_asset(text, code):
    assert known_asset(text).code == code


DAYS = {
    "2025-12-25": "last Christmas|Christmas|去年聖誕節|Christmas Day last year",
    "2024-12-31": "New Year’s Eve 2024|2024年跨年夜",
    "2025-11-11": "去年双十一|2025年雙11那天",
    "2026-02-17": "今年春節|大年初一",
    "2024-09-17": "2024年中秋节",
    "2024-11-28": "Thanksgiving 2024",
    "2025-12-17": "this time last year|去年这个时候",
    "2026-12-03": "a couple of weeks ago|a fortnight ago",
    "2024-12-24T15:00:00+00:00": "Christmas Eve 2024 at 3pm|2024年平安夜下午三点",
}


@pytest.mark.parametrize(("text", "meaning"), cases(DAYS))
def test_a_day_may_be_said(text, meaning):
    assert str(resolve_moment(text, "UTC", None, NOW)) == meaning


def test_last_is_unclear_just_after_the_day():
    with pytest.raises(CambistError, match="2026-11-26 or 2025-11-27"):
        resolve_moment("last Thanksgiving", "UTC", None, NOW)


def test_a_tax_year_needs_its_days():
    with pytest.raises(CambistError, match="differ by country"):
        resolve_period("2024/25 tax year", None, None, "UTC", None, NOW)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("tool", "arguments", "name", "word", "value"),
    [
        ("fx_rate", {"base": "EUR", "quote": "USD", "on": "2024"}, "method", "年末", "year_end"),
        ("fx_rate", {"base": "USD", "quote": "EUR", "on": "2024-03"}, "rule", "German VAT", "de-vat"),
        ("rate_history", {"base": "EUR", "quote": "USD", "period": "2024"}, "interval", "每月", "month"),
    ],
)
async def test_an_option_may_be_given_in_other_words(session, tool, arguments, name, word, value):
    result = await session.call_tool(tool, arguments | {name: word})
    assert not result.is_error, result.content
    assert result.structured_content[name] == value


@pytest.mark.anyio
async def test_an_order_may_be_given_in_other_words(cambist):
    assert (await cambist.top(1, order="Biggest losers")).order == "losers"


WITHOUT_YEAR = {
    "2026-03-15": "March 15th|15 March|the 15th of March|Mar. 15|3月15日|三月十五号|March 15 at 2pm|3月15日下午2点",
    "2026-12-17": "Dec 17",
    "2025-12-31": "December 31st",
    "2026-09-30": "end of Q3|9月底|the end of September|第三季度末",
    "2026-10-01": "国庆节",
}


@pytest.mark.parametrize(("text", "day"), cases(WITHOUT_YEAR))
def test_a_day_without_a_year_is_the_latest(text, day):
    assert str(resolve_moment(text, "UTC", None, NOW).day) == day


PERIODS_WITHOUT_YEAR = {
    "2026-11-01 2026-11-30": "November|nov|11月|十一月份",
    "2026-03-01 2026-03-31": "last March|March 1 to March 31|2026-03-01 to March 31",
    "2026-01-01 2026-06-30": "H1|上半年|January to June|1月到6月",
    "2026-07-01 2026-09-30": "Q3|third quarter|三季度",
}


@pytest.mark.parametrize(("text", "days"), cases(PERIODS_WITHOUT_YEAR))
def test_a_period_without_a_year_is_the_latest(text, days):
    period = resolve_period(text, None, None, "UTC", None, NOW)
    assert f"{period.start} {period.end}" == days


@pytest.mark.parametrize(
    "text", ["Dec 18", "Feb 29", "last November", "2024-01-01 to March 15", "Jan to March 2024", "Nov to Feb", "13月"]
)
def test_a_year_that_is_in_doubt_is_not_guessed(text):
    with pytest.raises(CambistError):
        resolve_period(text, None, None, "UTC", None, NOW)


@pytest.mark.parametrize(("text", "advice", "number"), [("1.5w", "1.5万", 15_000), ("5m", "5 million", 5_000_000)])
def test_the_advice_on_an_unclear_scale_is_about_the_number_that_was_typed(text, advice, number):
    with pytest.raises(CambistError, match=f"'{advice}'"):
        parse_amount(text)
    assert parse_amount(advice) == number


@pytest.mark.anyio
async def test_w_is_ten_thousand_beside_a_chinese_name_and_cents_may_be_american(offline):
    assert (await offline.convert("1.2w", "美元", "美分", on="2024-03-05")).result == 1_200_000
    assert (await offline.value_holdings("1.2w美元", on="2024-03-05")).total == 12_000
    with pytest.raises(CambistError, match="unclear scale"):
        await offline.convert("5000w", "KRW", "USD", on="2024-03-05")
