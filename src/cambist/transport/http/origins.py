"""Checks the Host and Origin headers, so that a web page cannot use a server that only its visitor can reach."""

import ipaddress
import re

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from cambist.model.errors import quoted
from cambist.transport.http.errors import HttpError
from cambist.transport.http.settings import HttpSettings

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:]+))(?::\d*)?")
_LOCAL_ORIGIN = r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?"


def check_host(host: str, settings: HttpSettings) -> None:
    """Raise `HttpError` unless the Host header is an IP address or one of the server's names."""
    if not _is_ours(host.lower(), settings.hosts):
        message = f"This server does not go by {quoted(host)}. Its operator can add that to CAMBIST_ALLOWED_HOSTS."
        raise HttpError(421, "host", f"not_allowed: {message}")


def check_origin(origin: str, settings: HttpSettings) -> None:
    """Raise `HttpError` unless pages of this origin may call."""
    if origin not in settings.origins and not re.fullmatch(_LOCAL_ORIGIN, origin):
        message = f"Pages of {quoted(origin)} may not call. The operator can add that to CAMBIST_ALLOWED_ORIGINS."
        raise HttpError(403, "origin", f"not_allowed: {message}")


def with_cors(app: ASGIApp, settings: HttpSettings) -> ASGIApp:
    """Wrap `app` in the CORS headers for the allowed origins."""
    return CORSMiddleware(
        app,
        allow_origins=sorted(settings.origins),
        allow_origin_regex=_LOCAL_ORIGIN,
        allow_methods=("GET", "POST", "DELETE"),
        allow_headers=("*",),
        expose_headers=("Mcp-Session-Id", "WWW-Authenticate", "Retry-After"),
    )


def _is_ours(host: str, names: frozenset[str]) -> bool:
    if not (found := _AUTHORITY.fullmatch(host)):
        return False
    name = found[1] or found[2]
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return name == "localhost" or name in names
    return True  # DNS rebinding needs a name
