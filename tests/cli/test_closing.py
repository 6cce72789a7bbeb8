"""The guide to closing the books does what it shows, on the sample files, and its figures are right."""

import csv
import re
import shlex
import shutil
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from file_kit import at_ecb, coin_in, run
from gains_kit import moved
from standin import ecb_rate
from sums import product, rounded

ROOT = Path(__file__).parents[2]
GUIDE = ROOT / "docs" / "closing.md"
EXAMPLES = re.findall(r"```sh\n(.*?)\n```\s+```text\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)


@pytest.fixture
def follow(web, tmp_path):
    """Runs the one example that has these words, checks what the guide shows of it, and returns what it printed."""
    folder = shutil.copytree(ROOT / "examples" / "books", tmp_path / "books")

    def example(words, exit_code=0):
        ((command, shown),) = [each for each in EXAMPLES if words in each[0]]
        done = run(*shlex.split(command)[1:], cwd=folder)
        assert done.returncode == exit_code, done.stderr
        for line in shown.splitlines():
            assert re.search(".*".join(map(re.escape, line.split("…"))), done.stdout + done.stderr), (line, done)
        return done.stdout + done.stderr

    return example


def sample(name):
    return list(csv.DictReader((ROOT / "examples" / "books" / name).read_text("utf-8").splitlines()))


def test_a_months_rates(follow):
    # The ECB's dollar on 28 March 2024, the month's last fixing.
    assert f"closing {round(1 / Decimal('1.0811'), 6)}," in follow("cambist sheet")


def test_a_month_end_close(follow):
    realised = unrealised = 0
    for row in sample("invoices.csv")[:-1]:
        amount, code, paid = row["Amount"], row["Currency"], row["Paid on"]
        booked = at_ecb(amount, code, "EUR", row["Invoice date"])
        if paid and paid <= "2024-03-31":
            realised += Decimal(row["Received (EUR)"] or at_ecb(amount, code, "EUR", paid)) - booked
        else:
            unrealised += at_ecb(amount, code, "EUR", "2024-03-31") - booked
    assert f"realised {realised}, unrealised {unrealised} on" in follow("invoices.csv")


@pytest.mark.heavy
def test_a_months_journal(follow):
    def since_february(amount, code):
        return at_ecb(amount, code, "EUR", "2024-03-31") - at_ecb(amount, code, "EUR", "2024-02-29")

    carried = at_ecb(6000, "USD", "EUR", "2024-02-29") - at_ecb(2500, "USD", "EUR", "2024-02-29")
    credit_note = at_ecb(200, "USD", "EUR", "2024-03-12") - at_ecb(200, "USD", "EUR", "2024-03-31")
    unrealised = since_february(2500, "USD") + credit_note - since_february(480000, "JPY")
    figures = f"realised {Decimal('3171.60') + 18 - carried}, unrealised {unrealised} on"
    assert figures in follow("march.xlsx")
    assert figures in follow("march.journal")


def test_a_period_keeps_only_its_own_documents(follow):
    credit_note = at_ecb(200, "USD", "EUR", "2024-03-12") - at_ecb(200, "USD", "EUR", "2024-03-31")
    assert follow("--on 2024-03 --period").startswith(f"{credit_note} EUR for 1 row")


def test_a_payment_without_a_date_leaves_the_total_partial(follow):
    booked, closing = (at_ecb(600, "USD", "EUR", day) for day in ("2024-03-05", "2024-03-31"))
    printed = follow("part-paid.csv", exit_code=3)
    assert printed.startswith(f"Partial: {closing - booked} EUR")
    assert f"600.00 USD = {closing} EUR" in printed


def test_accounts_are_revalued(follow):
    rows = sample("balances.csv")
    gain = sum(
        at_ecb(row["Balance"], row["Currency"], "EUR", "2024-03-31") - Decimal(row["Book value"]) for row in rows
    )
    assert follow("balances.csv").startswith(f"{gain} EUR")


def test_a_vat_return(follow):
    # The BMF's dollar for March 2024.
    tax = sum(rounded(product(row["Tax"], over=["1.0872"]), 2) for row in sample("vat.csv"))
    assert f"Tax {tax}," in follow("vat.csv")


def test_a_trial_balance(follow):
    days = (date(2023, 7, 1) + timedelta(days=n) for n in range(366))
    rates = [product(over=[rate]) for day in days if (rate := ecb_rate("USD", day))]
    closing = sum(at_ecb(amount, "USD", "EUR", "2024-06-30") for amount in (48000, 72000, -30000))
    historical = at_ecb(-50000, "USD", "EUR", "2019-01-15") - 15000 * Decimal("0.9012")
    average = sum(rounded(amount * sum(rates) / len(rates), 2) for amount in (-210000, 185000))
    total = f"{closing + historical + average:.2f} EUR for 7 rows: the translation difference"
    assert follow("trial-balance.csv").startswith(total)


def test_a_close_with_chinese_headers(follow):
    realised = Decimal("86150.40") - at_ecb(12000, "USD", "CNY", "2024-02-20")
    still_open = ((8500, "USD", "2024-03-05"), (6200, "EUR", "2024-03-12"))
    unrealised = sum(moved(*each, "2024-03-31", "CNY") for each in still_open)
    printed = follow("应收账款.csv")
    assert f"realised {realised}, unrealised {unrealised} on" in printed
    assert printed.count("For 人民币中间价") == 1


def test_a_cards_mark_up(follow):
    foreign = [row for row in sample("card.csv") if row["Currency"]]
    value = sum(at_ecb(row["Foreign amount"], row["Currency"], "EUR", row["Date"]) for row in foreign)
    assert f"cost {sum(Decimal(row['Charged (EUR)']) for row in foreign) - value} EUR" in follow("card.csv")


def test_a_years_staking_income(follow, web):
    rewards = [row for row in sample("staking.csv") if row["Type"] == "Reward" and row["Date"].startswith("2024")]
    income = sum(coin_in(web, row["Amount"], row["Asset"], "EUR", row["Date"]) for row in rewards)
    assert follow("Type=Reward").startswith(f"{income} EUR for 4 rows")


def test_the_balance_at_the_years_end(follow):
    ether = Decimal("0.0110") + 2 + Decimal("0.0182") + Decimal("0.0175") - Decimal("0.5") + Decimal("0.0301")
    assert f"{ether} ETH = {ether * 3200:.2f} EUR; 1.2500 SOL = {Decimal('1.25') * 180} EUR" in follow("Withdrawal")


def test_the_guide_has_no_other_command():
    assert len(EXAMPLES) == GUIDE.read_text("utf-8").count("```sh") == 13
