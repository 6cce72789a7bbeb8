"""A rate sheet's exports, and what other programs make of them."""

import csv
import io
from datetime import date, datetime, timedelta
from decimal import Decimal

import openpyxl
import pytest
from cli.test_history import beancount_prices, run
from known_series import average, close, ecb_series
from standin import NOW
from sums import codes, twelve_digits

from cambist import InvalidArgument, NotAllowed

pytestmark = pytest.mark.anyio
MARCH = {code: ecb_series(code, "EUR", "2024-03-01", "2024-03-31") for code in ("USD", "JPY")}


async def exported(cambist, *lists, **options):
    sheet = await cambist.rate_sheet(*lists, output=(stream := io.BytesIO()), **options)
    return sheet, stream.getvalue().decode()


def directives(text):
    return [line.split() for line in text.splitlines() if not line.startswith(";")]


async def test_csv_has_a_line_for_each_pair_and_keeps_a_strangers_text_as_text(offline):
    _, text = await exported(offline, ["USD", "=1+1"], "EUR", period="2024-03")
    assert text.startswith(
        "base,quote,start,end,previous,average,closing,low,high,change_pct,previous_date,closing_date,days,source,note"
    )
    dollar, odd = csv.DictReader(io.StringIO(text))
    assert (Decimal(dollar["average"]), dollar["days"]) == (average(MARCH["USD"].values()), "20")
    assert (odd["base"], odd["average"], odd["note"][:14]) == ("'=1+1", "", "unknown_asset:")


async def test_csv_has_a_line_for_each_interval(offline):
    _, text = await exported(offline, "USD, JPY", "EUR", period="2024-Q1", interval="month")
    lines = list(csv.DictReader(io.StringIO(text)))
    assert [(line["base"], line["period"]) for line in lines] == [(c, f"2024-0{n}") for c in MARCH for n in (1, 2, 3)]
    assert Decimal(lines[-1]["closing"]) == twelve_digits(MARCH["JPY"][date(2024, 3, 28)])


async def test_a_workbook_has_real_cells_and_every_published_day(offline, tmp_path):
    await offline.rate_sheet("USD, JPY", "EUR", period="2024-03", rate_decimals=6, output=tmp_path / "march.xlsx")
    book = openpyxl.load_workbook(tmp_path / "march.xlsx")
    dollar = book["Rows"][2]
    assert [cell.value for cell in dollar[:3]] == ["USD", "EUR", datetime.fromisoformat("2024-03-01")]
    assert (dollar[6].value, dollar[6].number_format) == (0.924984, "#,##0.000000")
    published = [line[7] for line in book["Rates"].values if line[0] == "USD"]
    assert published == [float(rate) for rate in ecb_series("EUR", "USD", "2024-02-29", "2024-03-31").values()]
    assert {row[0]: row[1] for row in book["About"].values}["Period"] == "2024-03-01 to 2024-03-31"


async def test_beancount_reads_every_days_price(offline, tmp_path):
    await offline.rate_sheet("USD, JPY, EUR, XYZZY", "EUR", period="2024-03", output=(path := tmp_path / "p.beancount"))
    assert beancount_prices(path) == [
        (day, code, twelve_digits(MARCH[code][day]), "EUR") for day in MARCH["USD"] for code in MARCH
    ]
    assert "; XYZZY/EUR: unknown_asset: " in path.read_text()


async def test_hledger_values_a_journal_at_the_month_ends(offline, tmp_path):
    await offline.rate_sheet(
        "USD, GBP", "EUR", period="2024", interval="month", output=(path := tmp_path / "p.journal")
    )
    with path.open("a") as journal:
        journal.write("commodity 1000.00 EUR\n2024-01-15 invoice\n    receivable  1250 USD\n    sales\n")
    assert len(run("hledger", "-f", path, "prices").splitlines()) == 24
    assert "1156.23 EUR" in run("hledger", "-f", path, "balance", "receivable", "--value=2024-03-31,EUR")


@pytest.mark.parametrize("interval", [None, "month"])
async def test_a_ledger_never_holds_an_unfinished_days_price(cambist, web, interval):
    sheet, text = await exported(cambist, "BTC", period="3d", interval=interval, format="ledger")
    finished = [NOW.date() - timedelta(days=back) for back in (2, 1)][-1 if interval else 0 :]
    assert directives(text) == [
        ["P", str(day), "BTC", str(close(web, "coinbase", "BTC", day)), "USD"] for day in finished
    ]
    assert "prices_left_out" in codes(sheet)


@pytest.mark.parametrize("on", [None, "today"])
async def test_nor_a_live_price(cambist, on):
    sheet, text = await exported(cambist, "BTC, ETH", on=on, format="beancount")
    assert (directives(text), "prices_left_out" in codes(sheet)) == ([], True)


async def test_the_latest_fixing_goes_under_its_own_day(cambist, web):
    sheet, text = await exported(cambist, "EUR", "USD", format="ledger")
    day = sheet.rows[0].as_of
    assert directives(text) == [["P", str(day), "EUR", str(web.world.fixing("ecb", "USD", day)), "USD"]]


async def test_on_a_sunday_a_currency_keeps_fridays_date_and_a_coin_has_its_own(cambist):
    _, text = await exported(cambist, "USD, BTC", "EUR", on="2024-03-10", format="ledger")
    assert [words[1:3] for words in directives(text)] == [["2024-03-08", "USD"], ["2024-03-10", "BTC"]]


async def test_a_rules_rate_is_dated_from_the_first_day_that_it_is_known_to_hold(offline):
    _, text = await exported(offline, "USD", period="2024-Q1", rule="eu-customs", format="ledger")
    assert [words[1] for words in directives(text)] == ["2024-01-01", "2024-02-01", "2024-03-01"]


async def test_a_range_without_fixings_is_an_empty_ledger(offline, tmp_path):
    await offline.rate_sheet("USD", "EUR", period="2024-03-30..2024-03-31", output=(path := tmp_path / "p.bean"))
    assert beancount_prices(path) == []


async def test_an_output_is_checked_before_anything_is_fetched(cambist, web, tmp_path):
    (taken := tmp_path / "books.journal").write_text("mine")
    with pytest.raises(NotAllowed, match="exists"):
        await cambist.rate_sheet("BTC", output=taken)
    with pytest.raises(InvalidArgument, match=r"\.beancount"):
        await cambist.rate_sheet("BTC", output=tmp_path / "rates.pdf")
    with pytest.raises(InvalidArgument, match="one price a day"):
        await cambist.rate_sheet("BTC", on="2024-03-05 14:30", output=tmp_path / "p.ledger")
    assert (taken.read_text(), web.requests, [path.name for path in tmp_path.glob("*.*")]) == ("mine", [], [taken.name])
