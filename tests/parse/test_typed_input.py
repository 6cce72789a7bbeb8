"""Amounts, dates, zones and names as people type them."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cambist import AmbiguousDate, CambistError, FutureDate, InvalidArgument, TooLarge
from cambist.parse.amounts import parse_amount
from cambist.parse.assets import clean_name, resolve_asset, unknown_asset
from cambist.parse.moments import resolve_moment

NOW = datetime(2026, 12, 17, 18, 30, tzinfo=UTC)


def moment(on, zone=None, setting=None):
    return resolve_moment(on, zone, setting, NOW)


def near(*pieces):
    """Text made of a grammar's own pieces, which reaches further into it than random letters do."""
    parts = st.sampled_from(pieces) | st.integers(0, 10000).map(str) | st.characters()
    return st.lists(parts, max_size=14).map("".join)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[
            (text, "1250.5")
            for text in ("1250.5", "1,250.5", "1.250,5", "1 250,5", "1'250.5", "１２５０．５", "1250,5")
        ],
        *[("1,250", "1250"), ("1.250", "1.250"), ("12,34,567", "1234567"), ("1.5e3", "1500"), (".5", "0.5")],
        *[("−3万", "-30000"), ("1.2億", "120000000"), (0.1, "0.1"), (1e-7, "0.0000001"), ("-0", "0")],
    ],
)
def test_amounts(text, value):
    assert f"{parse_amount(text):f}" == value


@pytest.mark.parametrize(
    "text", ["", "NaN", "inf", "1,25,0", "1.2.3", "10²", "0x10", "$5", "1 2", "--1", True, 0.1 + 0.2]
)
def test_what_is_not_an_amount(text):
    with pytest.raises(InvalidArgument):
        parse_amount(text)


@pytest.mark.parametrize("text", ["1e60", "1e-61", "9" * 61, "1e" + "9" * 200, "1" * 10**6, 10**5000], ids=range(6))
def test_an_amount_past_sixty_digits_is_refused(text):
    with pytest.raises(TooLarge):
        parse_amount(text)


@given(st.decimals(-(10**20), 10**20, places=2), st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]))
def test_a_grouped_amount_reads_back(amount, marks):
    assert parse_amount(f"{amount:,f}".translate(str.maketrans(",.", marks))) == amount


@given(near(*"-+.,' eE_万亿", "−", "000", "９"))
def test_fuzz_amounts(text):
    with suppress(CambistError):
        amount = parse_amount(text)
        assert isinstance(amount, Decimal)
        assert parse_amount(f"{amount:f}") == amount


SPELLINGS = [
    "{0:%Y-%m-%d}",
    "{0:%Y%m%d}",
    "{0.year}/{0.month}/{0.day}",
    "{0.year}年{0.month}月{0.day}日",
    "民國{1}年{0.month}月{0.day}日",
    "{0.day} {0:%B %Y}",
    "{0:%a, %b} {0.day}, {0.year}",
    "{0:%d-%b-%Y}",
]


@given(st.dates(date(1912, 1, 1), NOW.date()), st.sampled_from(SPELLINGS))
def test_every_spelling_of_a_date_reads_back(day, spelling):
    read = moment(spelling.format(day, day.year - 1911))
    assert (read.day, read.instant) == (day, None)


@given(
    st.datetimes(datetime(1999, 1, 1), datetime(2026, 1, 1)),  # noqa: DTZ001
    st.integers(-48, 56),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S%z", "%Y/%m/%d %I:%M:%S %p UTC%z", "%Y年%m月%d日%H时%M分%S秒 %z"]),
)
def test_every_spelling_of_an_instant_reads_back(local, quarters, spelling):
    instant = local.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    read = moment(instant.strftime(spelling), "Asia/Tokyo")
    assert (read.instant, read.day) == (instant, local.date())


@pytest.mark.parametrize(
    ("on", "zone", "setting", "understood"),
    [
        ("2024-03-05 14:30Z", "Asia/Taipei", "+03:00", "2024-03-05T14:30:00+00:00"),
        ("2024-03-05 14:30", "asia/taipei", "+03:00", "2024-03-05T14:30:00+08:00"),
        ("2024-03-05 14:30", None, "+03:00", "2024-03-05T14:30:00+03:00"),
        ("2024-03-05 下午2点30分 北京时间", None, None, "2024-03-05T14:30:00+08:00"),
        ("113/03/05", None, None, "2024-03-05"),
        ("13/03/2024", None, None, "2024-03-13"),
        ("today", "Asia/Taipei", None, "2026-12-18"),
        ("Yesterday", "America/Chicago", None, "2026-12-16"),
        (" NOW ", None, None, "now"),
    ],
)
def test_moments_and_whose_zone_counts(on, zone, setting, understood):
    assert str(moment(on, zone, setting)) == understood


@pytest.mark.parametrize(
    ("on", "error"),
    [
        ("03/04/2024", AmbiguousDate),
        ("24/03/05", AmbiguousDate),
        ("2024-10-27 02:30 Europe/Berlin", AmbiguousDate),
        ("2024-03-31 02:30 Europe/Berlin", InvalidArgument),
        ("March 2024", InvalidArgument),
        ("2023-02-29", InvalidArgument),
        ("2024-03-05 24:01", InvalidArgument),
        ("2024-03-05 14:30 CST", InvalidArgument),
        ("2026-12-17 19:00", FutureDate),
        ("9999-12-31 23:59 -12:00", FutureDate),
    ],
)
def test_what_is_not_one_past_moment(on, error):
    with pytest.raises(error):
        moment(on)


@given(
    near(*"-/.: ,+TZ年月日点", "民國", "2024", "03", "pm", "下午", "march", "today", "utc", "Asia/Taipei"),
    st.none() | near("+", ":", "utc"),
)
def test_fuzz_dates(on, zone):
    with suppress(CambistError):
        read = moment(on, zone)
        assert str(moment(str(read), read.zone_name)) == str(read)
        assert read.day_end


@given(near(*":/-$¥ .", "coin:", "cmc:", "currency:", "ethereum:", "0x" + "a" * 40, "USD", "BTC", "美元", "dollar"))
def test_fuzz_assets(text):
    with suppress(CambistError):
        name = clean_name(text, "base")
        if resolved := resolve_asset(name, NOW.date()):
            assert resolved.asset.id.isprintable()
        else:
            assert unknown_asset(name, "nobody lists it").message.isprintable()
