"""The market's arguments as a host and a terminal pass them."""

import csv
import io

import pytest
from click.testing import CliRunner
from mcp import Client

from cambist.cli import main
from cambist.server import create_server

pytestmark = pytest.mark.anyio
CANDLES = {"base": "BTC", "quote": "USD", "period": "2024-03-05", "interval": "4h", "candles": True}


async def test_each_tool_takes_its_argument_and_answers_within_its_schema(web):
    async with Client(create_server()) as client:
        for tool, arguments, field, value in [
            ("compare_rates", {"base": "JPY", "quote": "TWD", "offered": "0.215", "side": "buy"}, "side", "buy"),
            ("get_price", {"symbol": "ETH", "details": True}, "rank", 2),
            ("top_coins", {"limit": 3, "order": "losers"}, "among_top", 250),
            ("rate_history", CANDLES, "exchange", "coinbase"),
        ]:
            assert (await client.call_tool(tool, arguments)).structured_content[field] == value


async def test_the_link_of_candles_gives_the_same_candles(web):
    async with Client(create_server()) as client:
        answer = (await client.call_tool("rate_history", CANDLES)).structured_content
        (page,) = (await client.read_resource(answer["link"])).contents
    names = ("date", "closed_at", "open", "high", "low", "rate", "volume")
    rows = list(csv.DictReader(io.StringIO(page.text)))
    assert [[row[name] for name in names] for row in rows] == [[p[name] for name in names] for p in answer["points"]]


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("compare EUR USD --on 2024-03-05 --offered 1.12", 0, "pass --side buy"),
        ("price BTC --details", 0, "All-time high: 180000 USD"),
        ("top --order gainers --limit 2", 0, "among the top 250"),
        ("history BTC USD --period 2024-03 --candles --format csv", 0, "date,base,quote,rate,open,high,low,volume,"),
        ("history BTC TWD --candles", 1, "Leave out --candles"),
        ("history BTC USD --candles --format ledger", 2, "no place for candles"),
    ],
)
def test_each_command_takes_its_flag(web, line, status, words):
    done = CliRunner().invoke(main, line.split())
    assert (done.exit_code, words in done.output) == (status, True), done.output
