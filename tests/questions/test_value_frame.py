"""A data frame is valued as the same file would be."""

import io
from datetime import date
from decimal import Decimal

import pandas as pd
import pytest
from file_kit import at_ecb, coin_in, expenses, valued

import cambist
from cambist import BadFile, InvalidArgument

pytestmark = pytest.mark.anyio
ADDED = ["value_EUR", "rate", "rate_date", "source", "note"]


def payments(amounts, **more):
    return pd.DataFrame({"date": "2024-03-05", "amount": amounts, "currency": "EUR", **more})


def test_the_frame_comes_back_with_added_columns_on_the_same_index_and_is_itself_unchanged():
    frame = payments([1250.0, None, -89.0], currency=["USD", "USD", "TWD"]).set_axis([7, 7, "x"])
    before = frame.copy()
    result = cambist.value_frame(frame, "EUR")
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(result.drop(columns=ADDED), before)
    assert result["value_EUR"].tolist() == [at_ecb(1250, "USD", "EUR", "2024-03-05"), None, None]
    assert (result["rate_date"].iloc[0], result["note"].iloc[2][:18]) == (date(2024, 3, 5), "source_unavailable")
    assert (frame.attrs, result.attrs["cambist"]["complete"]) == ({}, False)
    assert result["value_EUR"].sum() == Decimal(result.attrs["cambist"]["total"])


@pytest.mark.parametrize("options", [{}, {"parse_dates": ["Date"]}, {"parse_dates": ["Date"], "index_col": "Date"}])
async def test_it_has_the_figures_of_the_same_csv(offline, options):
    _, rows = await valued(offline, expenses(1500))
    result = await offline.value_frame(pd.read_csv(io.StringIO(expenses(1500)), **options), "EUR")
    assert [list(map(str, row)) for row in result[ADDED].to_numpy()] == rows


@pytest.mark.parametrize(
    ("amounts", "expected"),
    [
        ([1.005, 2.675, 0.1 + 0.2, 1e-7, 1.5e15], ["1.01", "2.68", "0.30", "0.00", "1500000000000000.00"]),
        (pd.array([1.005, None], dtype="float32"), ["1.01", "None"]),
        (pd.array([1.005, None], dtype="Float32"), ["1.01", "None"]),
        (pd.array([1.005, None], dtype="Float64"), ["1.01", "None"]),
        (pd.array([2**60 + 1, None], dtype="Int64"), [f"{2**60 + 1}.00", "None"]),
        (
            [Decimal("1.005"), "1,250.50", 3, float("inf"), Decimal("1e999999999")],
            ["1.01", "1250.50", "3.00", "None", "None"],
        ),
    ],
    ids=range(6),
)
async def test_a_float_is_what_a_spreadsheet_shows_and_other_numbers_are_exact(offline, amounts, expected):
    result = await offline.value_frame(payments(amounts), "EUR")
    assert list(map(str, result["value_EUR"])) == expected
    assert "decimal_mark_assumed" not in str(result.attrs)


async def test_a_decimal_comma_is_for_the_texts_alone(offline):
    result = await offline.value_frame(payments([1.255, 2.125]), "EUR", decimal_mark=",")
    assert result["value_EUR"].tolist() == [Decimal("1.26"), Decimal("2.13")]


async def test_an_index_of_times_with_a_zone_gives_a_coin_its_minute(cambist, web):
    times = pd.DatetimeIndex(["2024-03-05 22:30", "2024-03-06 08:00"], tz="Asia/Taipei")
    frame = pd.DataFrame({"数量": [2, 3], "币种": pd.Categorical(["ETH", "ETH"])}, index=times)
    result = await cambist.value_frame(frame, "EUR")
    expected = [coin_in(web, 2, "ETH", "EUR", "2024-03-05 14:30"), coin_in(web, 3, "ETH", "EUR", "2024-03-06 00:00")]
    assert result["value_EUR"].tolist() == expected


async def test_it_takes_value_files_arguments_and_overwrites_no_column(offline):
    frame = payments([1000, 5], currency="USD", charged=[940.0, 5.0], note=["a", "b"])
    result = await offline.value_frame(frame, "EUR", against_column="charged", where="note=a")
    assert result["difference"].tolist() == [940 - at_ecb(1000, "USD", "EUR", "2024-03-05"), None]
    assert (result["note"].tolist(), "cambist_note" in result) == (["a", "b"], True)


@pytest.mark.parametrize(
    ("frame", "error"), [("in.csv", InvalidArgument), (pd.Series([1]), InvalidArgument), (payments([]), BadFile)]
)
async def test_what_is_no_frame_or_has_no_rows_is_an_error(offline, frame, error):
    with pytest.raises(error):
        await offline.value_frame(frame, "EUR")
