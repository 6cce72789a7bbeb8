"""An MCP server that any host or tutorial can talk to. It knows nothing of money."""
