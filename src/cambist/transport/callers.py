"""Who is asking: the process's own user, or somebody over the network."""

import hashlib
from typing import Any

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.mcpserver import Context

ANONYMOUS = "anonymous"


def caller_of(context: Context[Any, Any]) -> str | None:
    """None over STDIO and in-process. Over HTTP always a name: no secret, and the same on every replica."""
    try:
        request = context.request_context.request
    except ValueError:  # a direct call, outside any request
        return None
    return caller_of_request(request)


def caller_of_request(request: object) -> str | None:
    if request is None:
        return None
    user = getattr(request, "scope", {}).get("user")
    return token_owner(user.access_token) if isinstance(user, AuthenticatedUser) else ANONYMOUS


def token_owner(token: AccessToken) -> str:
    """A token's subject outlives its renewal. A token that has none stands for itself."""
    if token.subject:
        # An issuer's address has no fragment, so no two pairs read the same.
        return f"{(token.claims or {}).get('iss', '')}#{token.subject}"
    return "token:" + hashlib.sha256(token.token.encode()).hexdigest()[:32]
