"""What a ToolServer publishes, as the official client sees it."""

import datetime
import enum
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, Any, Literal

import pytest
from mcp import Client, MCPError
from mcp_types import CallToolResult
from pydantic import BaseModel, Field

from cambist.model.errors import NoRate
from cambist.transport.server import FastMCP, ToolServer

pytestmark = pytest.mark.anyio


class Side(enum.Enum):
    BUY = "buy"
    SELL = "sell"


class Chapter(BaseModel):
    title: str
    format: str | None = None
    parts: list["Chapter"] = []


@dataclass(frozen=True, slots=True)
class Leg:
    rate: Decimal
    note: str | None


@dataclass(frozen=True, slots=True)
class Answer:
    legs: list[Leg] = field(default_factory=list)


def serving(*tools):
    server = ToolServer("test", log_level=None)
    for tool in tools:
        server.add_tool(tool)
    return Client(server)


async def listed(tool):
    async with serving(tool) as client:
        return (await client.list_tools()).tools[0]


def test_a_tutorials_name_for_it_works():
    assert FastMCP is ToolServer


@pytest.mark.parametrize(
    ("annotation", "published"),
    [
        (str | None, {"type": "string"}),
        (int | str, {"type": "string"}),
        (int | float | None, {"type": "number"}),
        (Any, {"type": "string"}),
        (datetime.date, {"type": "string"}),
        (Side | None, {"type": "string", "enum": ["buy", "sell"]}),
        (Literal["only"], {"type": "string", "enum": ["only"]}),
        (list, {"type": "array", "items": {"type": "string"}}),
        (tuple[int, int], {"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 2}),
        (Annotated[int, "How many"] | None, {"type": "integer", "description": "How many"}),
        (
            Annotated[int | None, Field(ge=1), "Rows"],
            {"type": "integer", "minimum": 1, "description": "Rows"},
        ),
        (
            Chapter,
            {
                "type": "object",
                "required": ["title"],
                "properties": {
                    "title": {"type": "string"},
                    "format": {"type": "string"},
                    "parts": {"type": "array", "items": {"type": "object"}, "default": []},
                },
            },
        ),
    ],
)
async def test_every_parameter_has_one_plain_type(annotation, published):
    def tool(value: annotation = None):
        pass

    assert (await listed(tool)).input_schema == {"type": "object", "properties": {"value": published}}


async def test_an_args_section_moves_from_the_description_to_the_parameters():
    def tool(city: str, days: Annotated[int, "From the annotation"] = 1):
        """Tell the weather.

        Args:
            city (str): Where, such as
                Taipei.
            days: From the docstring.

        Returns:
            A forecast.
        """

    published = await listed(tool)
    assert published.description == "Tell the weather.\n\nReturns:\n    A forecast."
    assert published.input_schema["properties"] == {
        "city": {"type": "string", "description": "Where, such as Taipei."},
        "days": {"type": "integer", "default": 1, "description": "From the annotation"},
    }


async def test_a_tool_still_gets_the_types_that_its_schema_could_not_offer():
    def kinds(either: int | str, untyped, exact: Decimal, json: list[str]) -> str:
        return repr([either, untyped, exact, json])

    async with serving(kinds) as client:
        result = await client.call_tool("kinds", {"either": 1, "untyped": 2, "exact": 0.1, "json": [3]})
    assert result.content[0].text == "[1, 2, Decimal('0.1'), ['3']]"


async def test_a_declared_output_is_inlined_with_nullable_fields_optional():
    async def tool() -> Annotated[CallToolResult, Answer]:
        return CallToolResult(content=[], structured_content={"legs": [{"rate": "1.5"}]})

    async with serving(tool) as client:
        schema = (await client.list_tools()).tools[0].output_schema
        assert (await client.call_tool("tool")).structured_content == {"legs": [{"rate": "1.5"}]}
    leg = schema["properties"]["legs"]["items"]
    assert (leg["properties"]["note"], leg["required"]) == ({"type": "string"}, ["rate"])
    assert "$defs" not in schema


async def test_a_returned_model_loses_the_nulls_that_its_schema_no_longer_allows():
    def tool() -> list[Chapter]:
        return [Chapter(title="One")]

    async with serving(tool) as client:  # which checks each result against the schema
        assert (await client.call_tool("tool")).structured_content == {"result": [{"title": "One", "parts": []}]}


async def test_a_tool_registered_again_under_its_name_is_the_new_one():
    server = ToolServer(log_level=None)
    server.add_tool(lambda: "old", name="tool")
    await server.call_tool("tool", {})
    server.remove_tool("tool")
    server.add_tool(lambda: "new", name="tool")
    assert (await server.call_tool("tool", {})).content[0].text == "new"


async def test_our_error_in_a_resource_or_a_prompt_is_a_protocol_error_with_its_words(caplog):
    def refuse(day: str) -> str:
        raise NoRate("None that day. Try another.")

    server = ToolServer(log_level=None)
    server.resource("rate://{day}")(refuse)
    server.prompt()(refuse)
    async with Client(server) as client:
        for attempt in (client.read_resource("rate://1"), client.get_prompt("refuse", {"day": "1"})):
            with pytest.raises(MCPError) as raised:
                await attempt
            assert raised.value.error.message == "no_rate: None that day. Try another."
    assert not any(record.exc_info for record in caplog.records)
