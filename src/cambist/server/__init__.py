"""The MCP face. `create_server()` has Cambist's tools; `ToolServer` starts empty, for tools of your own."""

from cambist.server.factory import create_server
from cambist.transport.server import FastMCP, ToolServer, run

__all__ = ["FastMCP", "ToolServer", "create_server", "run"]
