"""Inspects the proxy settings, which the HTTP client obeys by itself."""

import asyncio
import os
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

SYSTEM_PROXY = "the system's proxy"
_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}


def configured_proxies() -> dict[str, str]:
    """The addresses of the proxies for HTTPS, by the variable or the system setting that names each."""
    if named := {name: url for name, url in os.environ.items() if name.lower() in ("https_proxy", "all_proxy") and url}:
        return named
    from urllib.request import getproxies

    # The client asks this too. With no proxy variable at all, it reads the settings of Windows or macOS.
    return {SYSTEM_PROXY: url} if (url := getproxies().get("https")) else {}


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
