"""What hosts add to a call, and the shapes in which models send lists."""

import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client

from cambist import InvalidArgument
from cambist.parse.holdings import parse_holding
from cambist.parse.lists import holding_texts
from cambist.server import ToolServer

pytestmark = pytest.mark.anyio
EUROS = {"amount": "100", "base": "EUR", "quote": "USD", "on": "2024-03-05"}


async def answer(session, tool, arguments):
    result = await session.call_tool(tool, arguments)
    return result.content[0].text if result.is_error else result.structured_content


@pytest.mark.parametrize(
    "arguments",
    [
        {"arguments": EUROS},
        {"arguments": json.dumps(EUROS), "toolCallId": "1"},
        {"arguments": EUROS | {"wait_for_previous": False}, "base": "EUR"},
        *(EUROS | {"source": source} for source in ("auto", [], ["ECB", "kraken"], '["ecb"]', {"currency": "ecb"})),
        EUROS | {"source": "European Central Bank"},
    ],
)
async def test_a_loose_call_has_the_answer_of_a_plain_one(session, arguments):
    assert (await answer(session, "convert", arguments))["result"] == "108.49"


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (EUROS | {"date": "2020-01-02", "sessionId": "s"}, "no argument 'date'."),
        ({"arguments": EUROS | {"date": "2020-01-02"}}, "no argument 'date'."),
        ({"arguments": EUROS, "on": "2020-01-02"}, "Send it once."),
        ({"arguments": {"arguments": EUROS}}, "wrapped more than twice"),
        ({"arguments": EUROS | {"base": "E" * 5000}}, "too_large"),
        (EUROS | {"source": ["ecb", "bloomberg"]}, "no source 'bloomberg'"),
    ],
)
async def test_nothing_that_could_change_the_figure_is_dropped(session, arguments, problem):
    assert problem in await answer(session, "convert", arguments)


@pytest.mark.parametrize("alias", ["pboc", "PBoC", "中间价", "人民幣中間價"])
async def test_the_central_parity_has_other_names(cambist, alias):
    assert [leg.source for leg in (await cambist.rate("USD", "CNY", on="2024-03-05", source=alias)).legs] == ["cfets"]


@pytest.mark.parametrize(
    "holdings",
    [
        {"EUR": 100, "USD": "1,000.5"},
        ["100 EUR", "1000.5 USD"],
        [{"asset": "EUR", "amount": 100}, {"Symbol": "USD", "quantity": 1000.5}],
        [["EUR", 100], [1000.5, "USD"]],
        [{"EUR": 100}, {"USD": 1000.5}],
        '{"EUR": 60, "EUR": 40, "USD": 1000.5}',
        "{'EUR': 100, 'USD': 1000.5}",
    ],
)
async def test_holdings_may_be_a_list_or_an_object(session, offline, holdings):
    assert (await answer(session, "value_holdings", {"holdings": holdings, "on": "2024-03-05"}))["total"] == "1108.99"
    assert (await offline.value_holdings(holdings, on="2024-03-05")).total == Decimal("1108.99")


@pytest.mark.parametrize(
    "holdings",
    [
        [{"asset": "EUR", "amount": 1, "date": "2020-01-02"}],
        [{"amount": 1}],
        {"EUR": None},
        {"EUR": True},
        {"EUR": {"amount": 1}},
        {"EUR": 0.1 + 0.2},
        [5],
        [],
    ],
)
async def test_a_holding_of_another_shape_is_refused(session, offline, holdings):
    assert (await answer(session, "value_holdings", {"holdings": holdings})).startswith("invalid_argument")
    with pytest.raises(InvalidArgument):
        await offline.value_holdings(holdings)


@given(st.dictionaries(st.sampled_from(["BTC", "1INCH", "USD"]), st.decimals(-(10**20), 10**20, places=18), min_size=1))
def test_the_numbers_of_an_object_keep_every_digit(portfolio):
    text = "{" + ", ".join(f'"{asset}": {amount}' for asset, amount in portfolio.items()) + "}"
    read = [parse_holding(each) for each in holding_texts(text)]
    assert {holding[1]: holding[0] for holding in read} == portfolio


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("get_price", {"symbol": "EUR", "on": "2024-03-05"}),
        ("rate_history", {"base": "EUR", "quote": "USD", "period": "2024"}),
    ],
)
async def test_blocks_that_a_client_joins_do_not_fuse(session, tool, arguments):
    texts = [block.text for block in (await session.call_tool(tool, arguments)).content if block.type == "text"]
    assert "".join(texts).splitlines() == [line for text in texts for line in text.strip().splitlines()]


@pytest.mark.parametrize(
    ("declared", "returned", "result"),
    [
        (int, 97026.50588164855, 97026.50588164855),
        (int, Decimal("2.5"), 2.5),
        (int, 20, 20),
        (int | None, 0.5, 0.5),
        (list[int], [1, 2.5], [1, 2.5]),
        (str, 2.5, "2.5"),
    ],
)
async def test_a_tutorials_tool_gives_its_value_within_its_schema(declared, returned, result):
    server = ToolServer("tutorial")

    @server.tool()
    def price(action: str) -> declared:
        return returned if action == "buy" else None

    async with Client(server) as client:  # It checks each result against the output schema.
        given_back = await client.call_tool("price", {"action": "buy", "sessionId": "s"})
    assert given_back.structured_content == {"result": result}
    assert isinstance(result, list) or str(result) in given_back.content[0].text
