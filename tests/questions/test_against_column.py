"""What a card or a bank really charged, beside the reference value."""

import csv
import io
from decimal import Decimal
from pathlib import Path

import pytest
from file_kit import at_ecb
from sums import codes, product, rounded

from cambist import BadFile, InvalidArgument

pytestmark = pytest.mark.anyio
HEADER = "Date,Foreign amount,Currency,Charged\n"
HOTEL, REFUND = at_ecb(1000, "USD", "EUR", "2024-03-05"), at_ecb(100, "USD", "EUR", "2024-03-06")


async def compared(cambist, content, quote="EUR", column="Charged", **options):
    output = io.BytesIO()
    answer = await cambist.value_file(text=content, quote=quote, against_column=column, output=output, **options)
    return answer, list(csv.DictReader(output.getvalue().decode().splitlines()))


async def test_each_row_and_the_answer_say_what_the_mark_up_cost(offline):
    card = (Path(__file__).parents[2] / "examples" / "books" / "card.csv").read_text("utf-8")
    answer, rows = await compared(offline, card, column="Charged (EUR)")
    foreign = [row for row in rows if row["Currency"]]
    values = [at_ecb(row["Foreign amount"], row["Currency"], "EUR", row["Date"]) for row in foreign]
    charges = [Decimal(row["Charged (EUR)"]) for row in foreign]
    differences = [charge - value for charge, value in zip(charges, values, strict=True)]
    assert [Decimal(row["difference"]) for row in foreign] == differences == [r.difference for r in answer.first_rows]
    assert (answer.total, answer.against_total, answer.difference) == (sum(values), sum(charges), sum(differences))
    assert answer.difference_pct == rounded(product(100, sum(differences), over=[sum(values)]), 4)
    assert f"the mark-up cost {sum(differences)} EUR" in str(answer)


@pytest.mark.parametrize("row", [",,6.40", "0.00,,6.40", "6.40,EUR,6.40", "50,USD,", "50,USD,0.00"])
async def test_a_row_without_a_foreign_amount_or_a_charge_is_in_neither_sum(offline, row):
    answer, rows = await compared(offline, HEADER + f"2024-03-05,1000,USD,940.00\n2024-03-06,{row}")
    assert (answer.total, answer.against_total, answer.complete) == (HOTEL, 940, True)
    assert (answer.left_out[0].row, rows[1]["difference"]) == (3, "")


@pytest.mark.parametrize("row", ["50,TWD,1.50", "50,USD,lots", "50,USD,47 CHF"])
async def test_an_unpriced_row_is_in_neither_sum(offline, row):
    answer, _ = await compared(offline, HEADER + f"2024-03-05,1000,USD,940.00\n2024-03-06,{row}")
    assert (answer.total, answer.against_total, answer.complete) == (HOTEL, 940, False)


@pytest.mark.parametrize(
    ("hotel", "refund", "sign"),
    [
        ("1000,USD,940.00", "-100,USD,-90.00", 1),
        ("-1000,USD,-940.00", "100,USD,90.00", -1),
        ("1000,USD,-940.00", "100,USD,90.00", -1),
        ("1000,USD,-940.00", "-100,USD,90.00", -1),
        ("1000,USD,940.00", "-100,USD,90.00", 1),
        ("1000,USD,940.00", "100,USD,90.00 CR", -1),
    ],
)
async def test_the_cost_is_the_same_however_the_statement_signs_a_purchase_and_a_refund(offline, hotel, refund, sign):
    answer, _ = await compared(offline, HEADER + f"2024-03-05,{hotel}\n2024-03-06,{refund}")
    cost = (940 - HOTEL) + (REFUND - 90)
    assert (answer.difference, answer.difference_pct > 0) == (sign * cost, True)
    assert f"the mark-up cost {cost} EUR" in str(answer)


async def test_less_than_the_reference_is_a_cost_to_whoever_received_it(offline):
    answer, _ = await compared(offline, HEADER + "2024-03-05,1000,USD,915.00")
    assert "less than the reference value. If you received it, the mark-up cost 6.74 EUR" in str(answer)


async def test_money_in_and_out_that_cancel_and_a_charge_that_is_far_off_are_pointed_out(offline):
    answer, _ = await compared(offline, HEADER + "2024-03-05,1000,USD,915.00\n2024-03-05,-990,USD,-1500.00")
    assert codes(answer) == ["amounts_offset", "large_difference"]


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("Date,Amount,Currency,Original amount,Original currency\n2024-03-05,940.00,EUR,1000,USD", "Amount"),
        ("交易日,消费金额,消费币种,入账金额,入账币种\n2024-03-05,1000,美元,940.00,欧元", "入账金额"),
        ("Datum;Originalbetrag;Originalwährung;Betrag (EUR)\n2024-03-05;1000;USD;940,00", "D"),
    ],
)
async def test_the_charge_is_never_taken_for_the_foreign_amount(offline, content, column):
    assert (await compared(offline, content, column=column))[0].difference == 940 - HOTEL


async def test_a_column_in_another_currency_or_with_nothing_to_compare_is_an_error(offline):
    with pytest.raises(InvalidArgument, match="quote=CHF"):
        await compared(offline, "Date,Amount,Currency,Charged (CHF)\n2024-03-05,10,USD,9")
    with pytest.raises(BadFile, match="both a foreign amount and a charge"):
        await compared(offline, HEADER + "2024-03-05,10,EUR,10")
