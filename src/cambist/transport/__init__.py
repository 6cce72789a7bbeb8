"""A general MCP server that any host or tutorial can talk to. It has no code about money."""
