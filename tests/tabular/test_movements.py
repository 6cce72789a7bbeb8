"""A row may move several assets. The total is the net of them, and the output has a line for each."""

import io
import random
from collections import Counter
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest
from answering import every_answer, nets
from file_kit import at_ecb, rows_of

pytestmark = pytest.mark.anyio

DAY = "2024-03-05"
KOINLY = (
    "Date,Sent Amount,Sent Currency,Received Amount,Received Currency,Fee Amount,Fee Currency,"
    f"Net Worth Amount,Net Worth Currency,Label\n{DAY} 09:00 UTC,,,2000,USD,,,,,\n"
    f"{DAY} 10:00 UTC,1100,USD,860,GBP,3,CHF,,,\n{DAY} 11:00 UTC,200,GBP,,,,,250,USD,gift\n"
)


def euros(amount, code):
    return at_ecb(amount, code, "EUR", DAY)


async def written(cambist, text, quote="EUR", **options):
    answer = await cambist.value_file(text=text, quote=quote, output=(output := io.BytesIO()), **options)
    header, *rows = rows_of(output.getvalue().decode())
    return answer, [dict(zip(header, row, strict=True)) for row in rows], output.getvalue()


async def test_each_movement_has_a_line_and_the_figures_add_up(offline):
    answer, lines, _ = await written(offline, KOINLY)
    moved = [("2", "in", "2000", "USD"), ("3", "in", "860", "GBP"), ("3", "out", "-1100", "USD")]
    moved += [("3", "fee", "-3", "CHF"), ("4", "out", "-200", "GBP")]
    assert [(each["row"], each["movement"], each["moved_amount"], each["moved_asset"]) for each in lines] == moved
    assert [Decimal(each["value_EUR"]) for each in lines] == [euros(amount, code) for *_, amount, code in moved]
    assert (answer.rows, answer.priced, answer.total) == (3, 3, sum(Decimal(each["value_EUR"]) for each in lines))
    assert answer.money_in == euros(2000, "USD") + euros(860, "GBP")
    assert (answer.money_out, answer.fees) == (euros(1100, "USD") + euros(200, "GBP"), euros(3, "CHF"))


async def test_koinlys_blank_worth_is_filled_and_the_file_reads_as_before(offline):
    answer, lines, content = await written(offline, KOINLY)
    worths = [(each["Net Worth Amount"], each["Net Worth Currency"]) for each in lines if each["Date"]]
    assert worths == [(str(euros(2000, "USD")), "EUR"), (str(euros(860, "GBP")), "EUR"), ("250", "USD")]
    assert (await offline.value_file(text=content, quote="EUR")).by_asset == answer.by_asset


async def test_bittytaxs_values_are_filled_in_their_own_currency_alone(offline):
    text = "Type,Buy Quantity,Buy Asset,Buy Value in GBP,Sell Quantity,Sell Asset,Sell Value in GBP,Fee Quantity,"
    text += f"Fee Asset,Fee Value in GBP,Wallet,Timestamp\nTrade,100,USD,,93,EUR,,1,USD,,A,{DAY} 10:00\n"
    text += f"Trade,100,USD,,80,GBP,,,,,A,{DAY} 11:00\nIncome,5,USD,4.00,,,,,,,A,{DAY} 12:00\n"

    async def values(quote):
        _, lines, _ = await written(offline, text, quote)
        return [[each[f"{side} Value in GBP"] for side in ("Buy", "Sell", "Fee")] for each in lines if each["Type"]]

    at_market = [str(at_ecb(amount, code, "GBP", DAY)) for amount, code in ((100, "USD"), (93, "EUR"), (1, "USD"))]
    assert await values("GBP") == [at_market, ["80.00", "80.00", ""], ["4.00", "", ""]]
    assert await values("EUR") == [["", "", ""], ["", "", ""], ["4.00", "", ""]]


async def test_an_asset_without_a_price_keeps_its_net_amount(offline):
    answer = await offline.value_file(text=KOINLY.replace("GBP", "XQZ"), quote="EUR")
    unknown = next(part for part in answer.by_asset if part.name == "XQZ")
    assert (unknown.amount, unknown.value, unknown.unpriced) == (660, None, 2)
    assert (answer.complete, answer.priced, [each.row for each in answer.unpriced]) == (False, 1, [3, 4])
    assert "660 XQZ, unpriced" in answer.details()


@pytest.mark.parametrize(("role", "figures"), [("fee", (57, 100, 40, 3)), ("fee_inside", (60, 101, 38, 3))])
async def test_a_fee_in_the_rows_own_asset_stays_on_its_line(offline, role, figures):
    text = f"Date,Amount,Fee\n{DAY},100,1\n{DAY},-40,2\n"
    answer, lines, _ = await written(offline, text, base="EUR", reading=f"{role}=Fee")
    assert ((answer.total, answer.money_in, answer.money_out, answer.fees), len(lines)) == (figures, 2)


async def test_a_frame_keeps_its_rows_and_a_workbook_has_the_lines(offline, tmp_path):
    frame = await offline.value_frame(pd.read_csv(io.StringIO(KOINLY)), "EUR")
    trade = euros(860, "GBP") - euros(1100, "USD") - euros(3, "CHF")
    assert list(frame["value_EUR"]) == [euros(2000, "USD"), trade, -euros(200, "GBP")]
    await offline.value_file(text=KOINLY, quote="EUR", output=tmp_path / "out.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx")["Rows"].values
    assert [row[header.index("moved_amount")] for row in rows[:5]] == [2000, 860, -1100, -3, -200]


def trades(seed):
    """Buys and sells of pounds for dollars, as (day, is a buy, pounds, price, dollars, fee in dollars)."""
    pick, found = random.Random(seed), []
    for number in range(pick.randrange(4, 9)):
        size, price = Decimal(pick.randrange(1000, 90000)) / 100, Decimal(pick.randrange(120, 135)) / 100
        fee = Decimal(pick.randrange(2, 99)) / 100
        found.append((f"2024-03-{13 + number}", number % 2 == 0, size, price, size * price, fee))
    return found


def single(trade):
    day, is_buy, size, _, total, fee = trade
    return [(day, size if is_buy else -size, "GBP"), (day, -total if is_buy else total, "USD"), (day, -fee, "USD")]


def as_sent_and_received(day, is_buy, size, _, total, fee):
    sides = [f"{total},USD", f"{size},GBP"]
    return f"{day},{','.join(sides if is_buy else reversed(sides))},{fee},USD"


SHAPES = {
    "a ledger": ("Date,Change,Asset", lambda t: [f"{day},{n},{code}" for day, n, code in single(t)]),
    "a direction": (
        "Date,Smer,Amount,Asset",
        lambda t: [f"{day},{'Pr' if n > 0 else 'Vy'},{abs(n)},{code}" for day, n, code in single(t)],
    ),
    "out and in": (
        "Date,Ut,Inn,Currency",
        lambda t: [f"{day},{-n if n < 0 else ''},{n if n > 0 else ''},{code}" for day, n, code in single(t)],
    ),
    "a pair and a side": (
        "Date,Market,Side,Size,Price,Cost,Commission",
        lambda t: [f"{t[0]},GBP-USD,{'buy' if t[1] else 'sell'},{t[2]},{t[3]},{t[4]},{t[5]}"],
    ),
    "a price and no total": (
        "Date,Market,Side,Size,Price,Fee,Fee Coin",
        lambda t: [f"{t[0]},GBP-USD,{'LIMIT_BUY' if t[1] else 'LIMIT_SELL'},{t[2]},{t[3]},{t[5]},USD"],
    ),
    "tickers joined to numbers": (
        "Date,Smer,Qty,Price,Celkem,Fee",
        lambda t: [f"{t[0]},{'N' if t[1] else 'P'},{t[2]}GBP,{t[3]},{t[4]}USD,{t[5]}USD"],
    ),
    "a fee inside": (
        "Date,Side,Quantity,Asset,Price,Total,Currency,Fee",
        lambda t: [
            f"{t[0]},{'Buy' if t[1] else 'Sell'},{t[2]},GBP,{t[3]},{t[4] + (t[5] if t[1] else -t[5])},USD,{t[5]}"
        ],
    ),
    "sent and received": (
        "Date,Sold,Sold currency,Bought,Bought currency,Fee,Fee currency",
        lambda t: [as_sent_and_received(*t)],
    ),
    "sides in another language": ("Datum,Odeslano,Mena,Prijato,Mena,Fee,Mena", lambda t: [as_sent_and_received(*t)]),
    "a column for each asset": (
        "Date,Amount (GBP),Amount (USD),Fee (USD)",
        lambda t: [",".join([t[0], *(str(n) for _, n, _ in single(t))])],
    ),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", SHAPES)
async def test_one_set_of_movements_has_one_net_in_every_shape(offline, shape, seed):
    header, write = SHAPES[shape]
    net = Counter()
    for _, amount, code in (movement for trade in trades(seed) for movement in single(trade)):
        net[code] += amount
    text = "\n".join([header, *(line for trade in trades(seed) for line in write(trade))])
    answers = await every_answer(offline.value_file, text=text, quote="EUR")
    assert dict(net) in map(nets, answers), [answer.read.reading for answer in answers]


async def test_a_pair_may_start_with_what_is_paid(offline):
    text = f"Date,Market,Side,Size,Price,Total\n{DAY},KRW-BTC,buy,0.01,90000000,900000\n"
    assert nets(await offline.value_file(text=text, quote="EUR")) == {"BTC": Decimal("0.01"), "KRW": -900_000}


async def test_signed_columns_of_one_asset_each_all_move(offline):
    text = f"Date,Text,Amount CAD,Amount USD\n{DAY},Pay,100.00,\n{DAY},Shop,,-1.25\n{DAY},Change,-27.00,20.00\n"
    assert nets(await offline.value_file(text=text, quote="EUR")) == {"CAD": 73, "USD": Decimal("18.75")}


@pytest.mark.parametrize(
    "text",
    [
        "利用年,利用月,利用日,利用店名,利用金額\n2024,3,5,店,100\n",
        "Amount,Day,Month,Year\n100,05,03,2024\n",
        "2024年明细账\n月,日,摘要,金额\n3,5,运费,100\n",
        "日付,金額\nR6.03.05,100\n",
        "日付,金額\n令和6年3月5日,100\n",
        "Date,Amount\n05/03/24,100\n25/09/24,0\n",
        "Local time,Time in UTC,Amount\n2024-03-06 01:00,2024-03-05 17:00,100\n",
    ],
)
async def test_a_date_in_parts_in_an_era_or_beside_another(offline, text):
    answer = await offline.value_file(text=text, quote="EUR", base="USD")
    assert (answer.total, answer.complete) == (euros(100, "USD"), True)
    again = await offline.value_file(text=text, quote="EUR", base="USD", reading=answer.read.reading)
    assert again.total == answer.total


TWO_SIDED = {
    "sent and received": (
        "Date,Sent Amount,Sent Currency,Received Amount,Received Currency\n@,,,500,USD\n@,{},USD,80,GBP\n",
        "debit=Sent Amount @ Sent Currency; credit=Received Amount @ Received Currency",
    ),
    "a type that says trade": (
        "Date,Type,Out,Out unit,In,In unit\n@,Deposit,,CHF,500,USD\n@,Trade,{},USD,80,GBP\n",
        "debit=Out @ Out unit; credit=In @ In unit",
    ),
    "a second sum": (
        "Date,Amount,Unit,To Amount,To Unit\n@,500,USD,,\n@,80,GBP,{},USD\n",
        "amount=Amount @ Unit; also=To Amount @ To Unit",
    ),
    "a pair": (
        "Date,Pair,Size,Total\n@,USD/CHF,500,0\n@,GBP/USD,80,{}\n",
        "amount=Size @ base(Pair); counter=Total @ quote(Pair)",
    ),
}


@pytest.mark.parametrize("gap", ["", " ", "n/a", "NaN", "null"])
@pytest.mark.parametrize("shape", TWO_SIDED)
async def test_a_trade_that_lacks_one_amount_is_not_taken_for_a_deposit(offline, shape, gap):
    text, reading = TWO_SIDED[shape]
    answer = await offline.value_file(text=text.format(gap).replace("@", DAY), quote="EUR", reading=reading)
    assert (answer.complete, answer.total, [each.row for each in answer.unpriced]) == (False, euros(500, "USD"), [3])
    assert "Fill it in, or write 0" in answer.unpriced[0].reason


@pytest.mark.parametrize("nothing", ["0", "-"])
@pytest.mark.parametrize("shape", TWO_SIDED)
async def test_a_side_that_is_written_as_nothing_moves_nothing(offline, shape, nothing):
    text, reading = TWO_SIDED[shape]
    answer = await offline.value_file(text=text.format(nothing).replace("@", DAY), quote="EUR", reading=reading)
    assert (answer.complete, answer.total) == (True, euros(500, "USD") + euros(80, "GBP"))


async def test_a_type_has_two_sides_if_another_of_its_rows_has(offline):
    rows = [f"{DAY},Obchod,100,USD,80,GBP", f"{DAY},Vklad,,USD,50,GBP", f"{DAY},Obchod,,USD,70,GBP"]
    text, reading = "\n".join(["Date,Type,Out,Out unit,In,In unit", *rows]), TWO_SIDED["a type that says trade"][1]
    answer = await offline.value_file(text=text, quote="EUR", reading=reading)
    assert [each.row for each in answer.unpriced] == [4]
    assert answer.total == euros(80, "GBP") - euros(100, "USD") + euros(50, "GBP")


async def test_a_type_is_known_to_have_two_sides_however_far_down_it_comes(offline):
    rows = [f"{DAY},Vklad,,,50,GBP"] * 1500 + [f"{DAY},Obchod,,USD,70,GBP", f"{DAY},Obchod,100,USD,80,GBP"]
    text, reading = "\n".join(["Date,Type,Out,Out unit,In,In unit", *rows]), TWO_SIDED["a type that says trade"][1]
    answer = await offline.value_file(text=text, quote="EUR", reading=reading)
    assert [each.row for each in answer.unpriced] == [1502]


@pytest.mark.parametrize(
    ("column", "types"),
    [
        ("Type", ("Vklad", "Vklad")),
        ("Type", ("Exchange deposit", "Transfer to exchange")),
        ("Label", ("reward", "Trade fee refund")),
        ("Description", ("Salary", "Gift")),
    ],
)
async def test_an_export_may_name_two_assets_on_rows_that_move_one(offline, column, types):
    rows = [f"{DAY},{types[0]},0,CHF,500,USD", f"{DAY},{types[0]},,CHF,200,USD", f"{DAY},{types[1]},,CHF,80,GBP"]
    text = "\n".join([f"Date,{column},Out,Out unit,In,In unit", *rows])
    answer = await offline.value_file(text=text, quote="EUR", reading=TWO_SIDED["a type that says trade"][1])
    assert (answer.complete, answer.total) == (True, euros(500, "USD") + euros(200, "USD") + euros(80, "GBP"))
