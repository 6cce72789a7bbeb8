"""A known export is told by its headers and read by its row of the catalogue, unless the caller says otherwise."""

import json
import os
import re
from decimal import Decimal
from pathlib import Path

import pytest
from answering import chosen, every_answer, has_figures, nets, questions_of
from file_kit import at_ecb

from cambist import InvalidArgument
from cambist.parse.zones import is_zone
from cambist.tabular.known import built_in

pytestmark = pytest.mark.anyio

_, *_PARTS = re.split(r"(?m)^== (.*)\n", (Path(__file__).parent / "known_exports.txt").read_text("utf-8"))
EXAMPLES = [(*heading.split(": "), text) for heading, text in zip(_PARTS[::2], _PARTS[1::2], strict=True)]
FEES = {"fee": "besides the amount", "fee_if_out": "besides what goes out", "fee_inside": "inside the amount"}


def example(name):
    return next(each[-1] for each in EXAMPLES if each[0] == name)


def test_every_export_has_an_example():
    assert {each.name for each in built_in()} == {each[0] for each in EXAMPLES}


@pytest.mark.parametrize("parts", EXAMPLES, ids=lambda parts: parts[0])
async def test_an_export_gives_the_net_of_what_moved(offline, parts):
    name, figures, *meanings, text = parts
    call = {"text": text, "quote": "EUR"}
    answer = await (chosen(offline.value_file, *meanings, **call) if meanings else offline.value_file(**call))
    net = dict(zip(figures.split()[::2], map(Decimal, figures.split()[1::2]), strict=True))
    assert (answer.read.export, nets(answer)) == (name, net)
    assert answer.money_in - answer.money_out - answer.fees == answer.total
    if not meanings:
        assert await offline.value_file(**call, reading=answer.read.reading) == answer


async def test_a_type_or_a_status_that_the_catalogue_lacks_is_a_question(offline):
    revolut = {"text": example("Revolut account").replace("DECLINED", "ON_HOLD"), "quote": "EUR"}
    assert [(await chosen(offline.value_file, word, **revolut)).total for word in ("No", "Yes")] == [296, 287]
    ledger = {"text": example("Ledger Live").replace("BOND", "SLASH"), "quote": "EUR"}
    assert nets(await chosen(offline.value_file, "went out", **ledger)) == {"DOT": Decimal("1.98")}


@pytest.mark.parametrize(
    ("name", "options", "minute"),
    [
        ("OKX trading history", {}, "10:00"),
        ("OKX trading history", {"timezone": "Europe/Berlin"}, "10:00"),
        ("KuCoin trades (old)", {}, "10:00"),
        ("KuCoin trades (old)", {"timezone": "UTC"}, "18:00"),
        ("KuCoin trades", {}, "10:00"),
    ],
)
async def test_the_files_own_zone_comes_first_then_the_callers_then_the_catalogues(cambist, name, options, minute):
    answer = await cambist.value_file(text=example(name), quote="USD", **options)
    assert answer.first_rows[0].rate_date == f"2024-03-05T{minute}:00Z"


async def test_another_amount_keeps_the_asset_that_the_catalogue_gives_it(offline):
    answer = await offline.value_file(text=example("Kraken trades"), quote="EUR", amount_column="fee")
    assert nets(answer) == {"EUR": Decimal("15.6"), "USD": Decimal("0.3")}
    gross = await offline.value_file(text=example("PayPal activity"), quote="USD", amount_column="Gross")
    assert gross.total == 107


async def test_the_callers_rule_comes_before_the_catalogues(offline):
    answer = await offline.value_file(text=example("Revolut account"), quote="EUR", reading="moved if State=DECLINED")
    assert answer.total == 287


async def test_the_catalogue_can_be_turned_off(offline):
    call = {"text": example("Revolut account"), "quote": "EUR", "reading": "export=none"}
    assert len(await questions_of(offline.value_file, **call)) == 1
    answer = await chosen(offline.value_file, "No", **call)
    assert (answer.read.export, answer.total) == (None, 296)


OWN = """
[[export]]
name = "My bank"
headers = ["Datum", "Smer", "Castka*"]
reading = "amount=Castka*; asset=CZK; sign=Smer; negative=D; fee=Poplatek; skip if Stav=storno"
"""


async def test_a_user_keeps_readings_in_the_config_folder(start, tmp_path):
    (tmp_path / "exports.toml").write_text(OWN)
    cambist = start(CAMBIST_HOME=tmp_path, CAMBIST_OFFLINE="1")
    text = "Datum;Smer;Castka celkem;Poplatek\n2024-03-05;K;1200,00;0\n2024-03-05;D;450,50;1,50\n"
    answer = await cambist.value_file(text=text, quote="EUR")
    assert (answer.read.export, nets(answer)) == ("My bank", {"CZK": 748})
    assert answer.total == at_ecb(1200, "CZK", "EUR", "2024-03-05") + at_ecb(-452, "CZK", "EUR", "2024-03-05")
    for broken in (OWN.replace("headers", "heads"), OWN.replace("sign=", "sing="), "[[export"):
        (tmp_path / "exports.toml").write_text(broken)
        with pytest.raises(InvalidArgument, match=r"exports\.toml cannot be read"):
            await cambist.value_file(text=text, quote="EUR")


@pytest.mark.heavy
async def test_no_real_sample_is_wrong_and_few_need_a_question(offline, exports):
    asked = []
    for case in json.loads((exports / "samples" / "index.json").read_text("utf-8")):
        path = exports / "samples" / case["file"]
        answers = await every_answer(offline.value_file, path=path, quote="EUR", **case["arguments"])
        assert "net" not in case or any(has_figures(answer, case) for answer in answers), case["file"]
        asked += [case["file"]] * (len(answers) > 1)
    assert asked == ["nordea-dk.csv"]


# Their rows move two assets, which their readings need not name.
ASSETS_IN_CELLS_OR_HEADERS = ("Binance Convert", "Gemini")


def described(export):
    reading = export.reading
    has_two_assets = reading.of("counter") or any(each.asset for each in reading.of("also", "debit"))
    sides = "Both sides" if has_two_assets or export.name in ASSETS_IN_CELLS_OR_HEADERS else "One asset"
    roles = {each.role for each in reading.of(*FEES)}
    fee = " or ".join(words for role, words in FEES.items() if role in roles)
    zone = reading.get("zone") if is_zone(reading.get("zone")) else ""
    headers = ", ".join(f"`{name.split('|')[0]}`" for name in export.headers[:5])
    return f"| {export.name} | {headers}{', …' * (len(export.headers) > 5)} | {sides} | {fee} | {zone} |"


def test_the_manuals_table_is_made_from_the_catalogue():
    page = Path(__file__).parents[2] / "docs" / "exports.md"
    rows = [
        "| Export | Headers | A row moves | Fee column | Zone |",
        "|---|---|---|---|---|",
        *map(described, built_in()),
    ]
    before, table, after = re.split(r"(?s)(?<=<!-- table -->\n)(.*)(?=<!-- end -->)", page.read_text("utf-8"))
    made = "\n".join([*rows, ""])
    if os.environ.get("UPDATE_SNAPSHOT"):
        page.write_text(before + made + after, "utf-8")
    else:
        assert table == made
