"""One module per question. MCP, the command line and Python all come through here."""
