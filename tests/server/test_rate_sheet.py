"""`rate_sheet` as a host meets it."""

import csv
import io
import json

import pytest
from file_kit import at_ecb
from mcp import Client
from standin import NOW

from cambist.server import create_server

pytestmark = pytest.mark.anyio
TEN = ["USD", "JPY", "GBP", "CHF", "CAD", "AUD", "SEK", "NOK", "NZD", "HKD"]
HUNDRED = {"base": ",".join(TEN), "quote": ",".join(TEN)}


@pytest.fixture
async def client(tmp_path):
    async with Client(create_server({"CAMBIST_ALLOWED_DIRS": str(tmp_path)}, clock=lambda: NOW)) as client:
        yield client


def size(result):
    structure = json.dumps(result.structured_content, separators=(",", ":"))
    return len(structure) + sum(len(block.text) for block in result.content)


async def test_a_short_sheet_is_whole_in_both_the_text_and_the_structure(client):
    result = await client.call_tool("rate_sheet", {"base": "USD", "quote": TEN[1:3], "amount": 100, "on": "2024-03-05"})
    pounds = at_ecb(100, "USD", "GBP", "2024-03-05")
    assert (result.structured_content["rows"][1]["result"], len(result.structured_content["rows"][1]["legs"])) == (
        str(pounds),
        2,
    )
    assert f"100 USD = {pounds} GBP" in result.content[0].text


@pytest.mark.parametrize(
    ("when", "figure", "lines"),
    [
        ({"on": "2024-03-05", "amount": "100"}, "result", 100),
        ({"period": "2024-03", "interval": "week"}, "closing", 500),
    ],
)
async def test_a_hundred_pairs_keep_their_rows_and_the_rest_is_at_a_link(client, when, figure, lines):
    result = await client.call_tool("rate_sheet", HUNDRED | when)
    sheet = result.structured_content
    assert [(row["base"], row["quote"], figure in row) for row in sheet["rows"]] == [
        (b, q, True) for b in TEN for q in TEN
    ]
    assert size(result) < 21_000
    links = (f"{sheet['link'].rpartition('/')[0]}/{number + 1}" for number in range(sheet["pages"]))
    pages = [(await client.read_resource(link)).contents[0].text for link in links]
    assert sum(len(list(csv.DictReader(io.StringIO(page)))) for page in pages) == lines


async def test_it_writes_a_new_table_or_ledger_where_that_is_allowed(client, tmp_path):
    async def write(path):
        question = {"base": "EUR", "quote": "USD", "on": "2024-03-05", "output": str(path)}
        return (await client.call_tool("rate_sheet", question)).content[0].text

    await write(path := tmp_path / "prices.beancount")
    assert path.read_text().endswith("\n2024-03-05 price EUR 1.0849 USD\n")
    for refused in (path, tmp_path / "prices.sh", tmp_path.parent / "prices.csv"):
        assert (await write(refused)).startswith("not_allowed: ")
