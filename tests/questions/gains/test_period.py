"""`period` chooses which invoices count. It does not change which of them are owed by whom."""

import pytest
from gains_kit import CLOSE, gains, moved

pytestmark = pytest.mark.anyio

JANUARY, FEBRUARY = "2024-01-15", "2024-02-06"
# In each list, a customer owes 1,000 dollars since January, and 480,000 yen are owed to a supplier since February.
LISTS = {
    "types": f"Date,Type,Currency,Amount\n{JANUARY},Invoice,USD,1000.00\n{FEBRUARY},Bill,JPY,480000\n",
    "accounts": (
        "Date,Account,Currency,Amount\n"
        f"{JANUARY},Accounts receivable,USD,1000.00\n{FEBRUARY},Accounts payable,JPY,480000\n"
    ),
    "signs": f"Date,Currency,Amount\n{JANUARY},USD,1000.00\n{FEBRUARY},JPY,-480000\n",
}


@pytest.mark.parametrize("side", [None, "receivable"])
@pytest.mark.parametrize("told_by", LISTS)
async def test_a_row_keeps_the_side_that_it_has_in_the_whole_list(offline, told_by, side):
    invoice, bill = moved(1000, "USD", JANUARY, CLOSE), moved(-480000, "JPY", FEBRUARY, CLOSE)
    for period, total in {None: invoice + bill, "2024-01": invoice, "2024-02": bill}.items():
        answer, _ = await gains(offline, LISTS[told_by], side=side, period=period)
        assert answer.total == total, period


async def test_a_credit_note_alone_in_its_period_still_reduces_the_invoices_of_others(offline):
    rows = f"{JANUARY},Bill,USD,1000.00\n{FEBRUARY},Credit note,USD,200.00\n"
    answer, _ = await gains(offline, f"Date,Type,Currency,Amount\n{rows}", side=None, period="2024-02")
    assert answer.total == moved(200, "USD", FEBRUARY, CLOSE)
