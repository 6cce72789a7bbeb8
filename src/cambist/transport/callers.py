"""Identifies who made a request: the process's own user, or somebody over the network."""

import hashlib
from typing import Any

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.mcpserver import Context

ANONYMOUS = "anonymous"
IS_LISTENING = "cambist.is_listening"
"""Where a request's ASGI scope may keep a function that says whether its session has a stream for notifications."""


def caller_of(context: Context[Any, Any]) -> str | None:
    """Name a tool's caller: None over STDIO and in-process, and over HTTP the same name on every replica."""
    try:
        request = context.request_context.request
    except ValueError:  # a direct call, outside any request
        return None
    return caller_of_request(request)


def caller_of_request(request: object) -> str | None:
    """Name the sender of an HTTP request, or return None if there is no request."""
    if request is None:
        return None
    user = getattr(request, "scope", {}).get("user")
    return token_owner(user.access_token) if isinstance(user, AuthenticatedUser) else ANONYMOUS


def token_owner(token: AccessToken) -> str:
    """Name a token's owner without revealing it: by its subject, which outlives a renewal, or else by its hash."""
    if token.subject:
        # An issuer's address has no fragment, so no two pairs read the same.
        return f"{(token.claims or {}).get('iss', '')}#{token.subject}"
    return "token:" + hashlib.sha256(token.token.encode()).hexdigest()[:32]
