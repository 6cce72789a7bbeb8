"""Inspects the proxy variables, which the HTTP client obeys by itself."""

import asyncio
import os
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}


def configured_proxies() -> dict[str, str]:
    """The proxy addresses in the environment, by variable."""
    return {name: url for name, url in os.environ.items() if name.lower() in ("https_proxy", "all_proxy") and url}


def without_password(url: str) -> str:
    """An address with its user and password masked."""
    return re.sub(r"^(\w+://)?.*@", r"\1***@", url)


async def proxy_problem(urls: Iterable[str], seconds: float) -> str | None:
    """Why one of these proxies cannot be used, or None if all accept a connection."""
    for url in urls:
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            address = parts.hostname or "", parts.port or _PORTS[parts.scheme]
            if not parts.hostname or parts.scheme not in _PORTS:
                raise ValueError
        except (ValueError, KeyError):
            return "this is not an http, https or socks5 address"
        try:
            _, writer = await asyncio.wait_for(asyncio.open_connection(*address), seconds)
        except OSError:
            return "nothing answers there"
        writer.close()
    return None
