"""Serve over HTTP, guarded and observable. Nothing here is imported until somebody asks for it."""
