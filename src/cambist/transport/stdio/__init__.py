"""The stdio transport, which serves both framings and every revision, and always ends cleanly."""
