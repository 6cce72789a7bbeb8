"""Which side of an offer the user is on. On 2024-03-05 the ECB fixed EUR at 1.0849 USD and 7.8104 CNY."""

import re

import pytest
from sums import codes

from cambist import InvalidArgument

pytestmark = pytest.mark.anyio
DAY = "2024-03-05"


async def test_a_buyer_loses_by_a_rate_above_the_reference(offline):
    answer = await offline.compare("EUR", "USD", on=DAY, offered="1.12", amount="1000", side=" Buy")
    assert answer.to_dict()["offer"] == {"offered": "1.12", "paid": "1120.00", "cost": "35.10", "loss_pct": "3.2353"}
    assert (answer.side, codes(answer)) == ("buy", [])
    assert "You buy EUR and pay USD.\nThe offer of 1.12 is 3.2353% worse" in str(answer)


async def test_a_clear_gain_with_no_side_gives_the_buyers_reading(offline):
    answer = await offline.compare("EUR", "USD", on=DAY, offered="1.12", amount="1000")
    assert (answer.side, codes(answer)) == ("sell", ["side_assumed"])
    assert "You sell EUR and get USD." in str(answer)
    assert "3.2353% worse, a loss of 35.10 USD: pass side=buy" in answer.warnings[0].message


@pytest.mark.parametrize(("offered", "side"), [("1.12", "sell"), ("1.087", None), ("1.05", None)])
async def test_a_stated_side_a_slight_gain_and_a_loss_earn_no_warning(offline, offered, side):
    assert codes(await offline.compare("EUR", "USD", on=DAY, offered=offered, side=side)) == []


async def test_an_unknown_side_is_refused(offline):
    with pytest.raises(InvalidArgument, match="side=sell if you hand over base"):
        await offline.compare("EUR", "USD", on=DAY, offered="1.12", side="ask")


async def test_both_repairs_of_an_offer_that_is_inverted_and_per_hundred_give_a_loss(offline):
    with pytest.raises(InvalidArgument, match="inverted and per 100, as CNY for 100 USD") as refusal:
        await offline.compare("CNY", "USD", on=DAY, offered="726.5")
    same, swapped = re.findall(r"offered=(\d+\.\d+)", refusal.value.message)
    assert (same, swapped, "side=buy" in refusal.value.message) == ("0.137646249140", "7.265", True)
    assert (await offline.compare("CNY", "USD", on=DAY, offered=same)).offer.loss_pct > 0
    assert (await offline.compare("USD", "CNY", on=DAY, offered=swapped, side="buy")).offer.loss_pct > 0


async def test_a_poor_offer_near_a_rate_of_ten_is_not_taken_for_an_inverse_per_hundred(offline):
    assert (await offline.compare("USD", "SEK", on=DAY, offered="9.62")).offer.loss_pct > 7
