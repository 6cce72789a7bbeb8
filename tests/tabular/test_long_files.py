"""A file is read in many chunks, and parsed only once. Neither may show in its figures."""

import errno
import io
import random
import tempfile
from datetime import date, timedelta
from decimal import Decimal

import pytest
from answering import chosen, questions_of, with_arguments
from file_kit import HEADER, at_ecb, rows_of
from hypothesis import given
from hypothesis import strategies as st

from cambist.tabular import vocabulary

pytestmark = pytest.mark.anyio

DAY = "2024-03-05"
NOTES = ("plain", "a, b", 'say "hi"', "two\nlines", "one\rreturn", "=1+1", "名", "\u2028")


def statement(count, end):
    """A file whose last row alone is wider than its header, and each row's day, note, amount and currency."""
    days = [str(date(2024, 1, 1) + timedelta(days=n)) for n in range(50)]
    rows = [(days[n % 50], NOTES[n % 8], f"{n % 997 + 1}.25", ("USD", "GBP", "JPY")[n % 3]) for n in range(count)]
    lines = [",".join('"' + cell.replace('"', '""') + '"' for cell in row) for row in rows]
    return end.join([HEADER.strip(), *lines]) + ",," + end, rows


@pytest.fixture(params=["kept in memory", "kept on disk", "with a full disk"])
def _room(request, monkeypatch):
    def no_room(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    if request.param != "kept in memory":
        monkeypatch.setattr("cambist.tabular.kept_chunks._MOST_BYTES_IN_MEMORY", 40_000)
    if request.param == "with a full disk":
        monkeypatch.setattr(tempfile, "TemporaryFile", no_room)


@pytest.mark.usefixtures("_room")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
async def test_every_cell_and_value_comes_through(offline, end):
    text, rows = statement(3000, end)
    answer = await offline.value_file(text=text.encode(), quote="EUR", output=(output := io.BytesIO()))
    written = rows_of(output.getvalue().decode())[1:]
    values = [at_ecb(amount, code, "EUR", day) for day, _, amount, code in rows]
    assert [row[:6] for row in written] == [[day, note.replace("=", "'="), *rest, "", ""] for day, note, *rest in rows]
    assert ([Decimal(row[6]) for row in written], answer.total) == (values, sum(values))


BALANCES = (
    "Opening balance|Brought forward|Zwischensumme|Alter Kontostand|Apyvarta|Apgrozījums|Käive|Algsaldo|Lõppsaldo|"
    "Likutis pradžiai|Sākuma atlikums|Ancien solde|Ingående saldo|期初|上期结转|承前頁|本月发生额|"
    "Ka\u0308ive|Ｏｐｅｎｉｎｇ ｂａｌａｎｃｅ"
)
TOTALS = "Total|Totaal|Gesamt|Insgesamt|Razem|Suma|Toplam|Összesen|Celkem|Yhteensä|합계|Итого|ВСЕГО|合计|餘額"


@pytest.mark.parametrize("label", BALANCES.split("|"))
async def test_a_dated_balance_is_left_out_in_any_language(offline, label):
    rows = [("Rent", 700), (label, 5000), ("Tea", 3), ("Books", 41)]
    text = HEADER + "".join(f"{DAY},{note},{amount},EUR\n" for note, amount in rows)
    answer = await offline.value_file(text=text.encode(), quote="EUR", encoding="utf-8")
    assert (answer.total, [each.row for each in answer.left_out]) == (744, [3])


@given(st.sampled_from(f"{BALANCES}|{TOTALS}".split("|")), st.sampled_from([str, str.upper, str.lower]))
def test_the_quick_search_finds_every_label_of_a_total(label, spelt):
    assert vocabulary.says_total(spelt(label)) or vocabulary.says_balance(spelt(label))
    assert vocabulary.may_say_total(["Tea", spelt(label), "two\nlines"]) == [1]


def with_subtotals(groups, after=""):
    """Groups of five rows, each followed by its sum without a label. Gives the file and the sum of its real rows."""
    pick, lines, total = random.Random(groups), [], 0
    for group in range(groups):
        amounts = [Decimal(pick.randrange(100, 90_000)) / 100 for _ in range(5)]
        lines += [f"{DAY},Item {group}-{n},{amount},EUR\n" for n, amount in enumerate(amounts)]
        lines.append(f"{DAY},,{sum(amounts)},EUR\n{after}")
        total += sum(amounts)
    return HEADER + "".join(lines), total


@pytest.mark.parametrize("after", ["", ",,,\n"])
@pytest.mark.parametrize("groups", [3, 30, 500])
async def test_one_answer_leaves_out_every_subtotal(offline, groups, after):
    text, total = with_subtotals(groups, after)
    assert (await chosen(offline.value_file, "Totals", text=text, quote="EUR")).total == total


async def test_the_subtotals_that_a_reading_does_not_list_are_asked_about(offline):
    text, total = with_subtotals(30)
    arguments = {"text": text, "quote": "EUR", "reading": "skip if row=7,13,19"}
    (question,) = await questions_of(offline.value_file, **arguments)
    assert (await offline.value_file(**with_arguments(arguments, question["choices"][:1]))).total == total
