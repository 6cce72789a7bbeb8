"""The stdio transport: both framings, every revision, and a clean end however it comes."""

from cambist.transport.stdio.serve import serve_stdio

__all__ = ["serve_stdio"]
