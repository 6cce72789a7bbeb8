"""An argument, a holding and a cell go through the same readers. A column adds only what it alone can show."""

import pytest

import cambist
from cambist import AmbiguousDate, InvalidArgument

ON = "2024-03-05"


def cell(when, amount="100", **options):
    return cambist.value_file(text=f'Date,Amount,Currency\n"{when}","{amount}",USD\n', quote="USD", **options)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,250.50", "1250.50"),
        ("1.250,50", "1250.50"),
        ("1 250,500", "1250.50"),
        ("1_000", "1000.00"),
        ("−3万", "-30000.00"),
        ("2百万", "2000000.00"),
        ("1.5e3", "1500.00"),
        ("12,34,567", "1234567.00"),
    ],
)
def test_an_amount_is_the_same_as_an_argument_a_holding_and_a_cell(text, value):
    argument = cambist.convert(text, "USD", "USD", on=ON).result
    holding = cambist.value_holdings(f"{text} USD", on=ON).total
    assert {f"{each:.2f}" for each in (argument, holding, cell(ON, text).total)} == {value}


@pytest.mark.parametrize("text", ["(89", "89)", "1,", "89 DR"])
def test_an_argument_whose_sign_or_end_is_in_doubt_is_refused(text):
    with pytest.raises(InvalidArgument):
        cambist.convert(text, "USD", "USD", on=ON)


@pytest.mark.parametrize(
    "text", ["5. März 2024", "5 de marzo de 2024", "1130305", "2024年3月5日 星期二", "2024-03-05 14:30 CEST"]
)
def test_a_date_is_the_same_as_an_argument_and_a_cell(text):
    in_file = cambist.value_file(text=f"Date,Amount\n{text},1\n", base="EUR", quote="USD").first_rows[0]
    assert str(cambist.rate("EUR", "USD", on=text).as_of) == in_file.rate_date == ON


@pytest.mark.parametrize("text", ["2024-03", "March 2024", "März 2024", "202403", "03/2024", "113/03", "113年3月"])
def test_a_month_is_the_same_as_a_period_and_a_cell(text):
    assert str(cambist.history("EUR", "USD", text).start) == "2024-03-01"
    assert [month.name for month in cell(text, method="month_end").by_month] == ["2024-03"]


def test_a_month_that_a_spreadsheet_may_have_shortened_is_not_taken_for_january():
    assert "is not a date" in cell("2024.1", method="month_end").unpriced[0].reason


def test_only_a_column_settles_a_day_order_or_a_serial_day():
    with pytest.raises(AmbiguousDate):
        cambist.rate("EUR", "USD", on="05.03.2024")
    with pytest.raises(InvalidArgument):
        cambist.rate("EUR", "USD", on="45356")
    assert [cell(text).by_month[0].name for text in ("05.03.2024", "45356")] == ["2024-03"] * 2


def test_today_alone_in_a_file_is_not_the_day_on_which_it_is_read():
    answer = cambist.value_file(text=f"Date,Amount\n{ON},1\ntoday,1\n", base="USD", quote="USD")
    assert [each.row for each in answer.unpriced] == [3]
