"""A ToolServer over Streamable HTTP, on a loopback port that it prints."""

import socket

import uvicorn

from cambist.transport.server import ToolServer

mcp = ToolServer("web")
mcp.add_tool(lambda name: f"Hello, {name}", name="greet")

with socket.create_server(("127.0.0.1", 0)) as listener:
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(mcp.streamable_http_app(), log_level="warning")).run([listener])
