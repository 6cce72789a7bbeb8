"""Each private or provisional part of the SDK still works as `transport/sdk.py` assumes."""

import ast
import copy
import inspect
import re
import threading
from pathlib import Path
from typing import Annotated

import anyio
import pytest
from mcp import Client
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.subscriptions import InMemorySubscriptionBus
from mcp.shared.message import SessionMessage
from mcp_types import LOG_LEVEL_META_KEY, JSONRPCRequest
from pydantic import Field
from transport.peer import STATELESS

import cambist
from cambist.transport import sdk

pytestmark = pytest.mark.anyio

UNSTABLE_MODULES = (
    r"mcp\.(os|server\.(runner|context|mcpserver\.(tools|utilities))|shared\.\w*(dispatcher|inbound))|mcp.*\._"
)
UNSTABLE_ATTRIBUTES = {
    *("_lowlevel_server", "_subscriptions", "_custom_starlette_routes", "_tool_manager"),
    *("_connection", "_allowed_log_levels", "middleware", "fn_metadata"),
}


@pytest.fixture
def server():
    server = MCPServer("plain", log_level=None)

    @server.tool()
    def add(a: Annotated[int, Field(description="First")], json: int = 0) -> int:
        return a + json

    return server


def test_no_other_module_uses_the_unstable_parts():
    source = Path(cambist.__file__).parent
    users = set()
    for path in (path for folder in ("transport", "server") for path in (source / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            imports = isinstance(node, ast.ImportFrom) and re.match(UNSTABLE_MODULES, node.module)
            if imports or (isinstance(node, ast.Attribute) and node.attr in UNSTABLE_ATTRIBUTES):
                users.add(path.name)
    assert users == {"sdk.py"}


def test_a_servers_internals_show_what_is_registered_later():
    bus = InMemorySubscriptionBus()
    server = MCPServer("plain", log_level=None, subscriptions=bus)
    internals = sdk.Internals(server)
    server.add_tool(lambda: "", name="later")
    server.custom_route("/hello", methods=["GET"])(lambda request: None)
    assert (internals.protocol.name, internals.bus) == ("plain", bus)
    assert [route.path for route in internals.routes] == ["/hello"]
    assert (internals.list_tools(), internals.find_tool("other")) == ([internals.find_tool("later")], None)


async def test_a_deferred_tool_keeps_its_place_and_its_name_whenever_it_is_built():
    def first() -> str:
        return "one"

    def second() -> str:
        return "two"

    server = MCPServer("plain", log_level=None, warn_on_duplicate_tools=False)
    internals = sdk.Internals(server)
    internals.defer_tool(first)
    internals.defer_tool(second)
    server.add_tool(lambda: "other", name="second")
    server.add_tool(lambda: "three", name="third")
    assert (await server.call_tool("second", {})).content[0].text == "two"
    assert [tool.name for tool in await server.list_tools()] == ["first", "second", "third"]


async def test_middleware_sees_each_result_as_a_dict_and_spares_an_earlier_copy(server):
    protocol, seen = sdk.Internals(server).protocol, {}

    async def record(context, call_next):
        seen[context.method] = await call_next(context)
        return seen[context.method]

    earlier = copy.copy(protocol)
    sdk.add_middleware(protocol, record)
    async with Client(server) as client:
        await client.call_tool("add", {"a": 7})
    assert seen["tools/call"]["structuredContent"] == {"result": 7}
    assert (server.middleware[0], record in earlier.middleware) == (record, False)


async def test_a_connection_keeps_state_between_requests(server):
    @server.tool()
    async def count(ctx: Context) -> int:
        state = sdk.connection_of(ctx.request_context).state
        state["count"] = state.get("count", 0) + 1
        return state["count"]

    async with Client(server, mode="legacy") as client:
        assert [(await client.call_tool("count", {})).content[0].text for _ in range(2)] == ["1", "2"]


@pytest.mark.filterwarnings("ignore:.*deprecated")
async def test_log_messages_outside_the_limit_are_dropped(server):
    heard = []

    @server.tool()
    async def chatter(ctx: Context) -> None:
        sdk.limit_log_levels(ctx.request_context, frozenset({"error"}))
        await ctx.info("dropped")
        await ctx.error("kept")

    async def listen(params):
        heard.append(params.data)

    async with Client(server, mode="legacy", logging_callback=listen) as client:
        await client.call_tool("chatter", {})
    assert heard == ["kept"]


def test_a_stateless_request_names_the_log_levels_that_it_wants():
    assert sdk.allowed_log_levels("2026-07-28", {LOG_LEVEL_META_KEY: "alert"}) == {"alert", "emergency"}
    assert not sdk.allowed_log_levels("2026-07-28", {})


def test_a_signed_in_user_is_whom_the_sdk_reports():
    token = AccessToken(token="t", client_id="c", scopes=[])
    with sdk.signed_in(AuthenticatedUser(token)):
        assert get_access_token() is token
    assert get_access_token() is None


def test_argument_fields_go_by_the_callers_names(server):
    fields = sdk.argument_fields(sdk.Internals(server).find_tool("add"))
    assert {name: field.description for name, field in fields.items()} == {"a": "First", "json": None}


async def test_a_blocking_tool_on_our_threads_is_cancelled_without_waiting_for_it(server):
    release, finished = threading.Event(), threading.Event()

    @server.tool()
    def block() -> None:
        release.wait(10)
        finished.set()

    tool = sdk.on_own_threads(sdk.Internals(server).find_tool("block"))
    with anyio.move_on_after(0.05) as scope:
        await tool.run({}, Context(mcp_server=server), convert_result=True)
    assert (scope.cancelled_caught, finished.is_set()) == (True, False)
    release.set()


def test_the_windows_helper_takes_a_descriptor():
    assert list(inspect.signature(sdk.rebind_std_handle_to_fd).parameters) == ["fd"]


async def test_one_pair_of_streams_serves_both_kinds_of_revision_and_our_own_methods(server):
    to_server, incoming = anyio.create_memory_object_stream(1)
    outgoing, from_server = anyio.create_memory_object_stream(1)

    async def answer_first(method):
        return {"own": True} if method == "own" else None

    async def ask(method, **params):
        await to_server.send(SessionMessage(JSONRPCRequest(jsonrpc="2.0", id=1, method=method, params=params)))
        return (await from_server.receive()).message

    async with from_server, anyio.create_task_group() as tasks, to_server:
        tasks.start_soon(sdk.serve_streams, sdk.Internals(server).protocol, None, incoming, outgoing, answer_first)
        assert "2026-07-28" in (await ask("server/discover", _meta=STATELESS)).result["supportedVersions"]
        unknown = STATELESS | {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}
        assert (await ask("tools/list", _meta=unknown)).error.code == -32022
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
        assert (await ask("initialize", **hello)).result["protocolVersion"] == "2025-11-25"
        assert (await ask("own")).result == {"own": True}
