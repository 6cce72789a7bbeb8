"""The service's settings, checked before anything listens."""

import ipaddress
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import SplitResult, urlsplit

from cambist.model.errors import InvalidArgument, NotAllowed, quoted

Transport = Literal["http", "sse"]

MAKE_A_TOKEN = "Make one with `openssl rand -hex 24`."

_MESSAGE_BYTES = 16 * 1024 * 1024
_HOST = r"(?:[a-z0-9_.-]+|\[[0-9a-f:.]+\])"


@dataclass(frozen=True, kw_only=True)
class Issuer:
    url: str
    keys: str
    """The address or the path of a JWK Set."""
    audience: str
    scopes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Options:
    transport: Transport
    host: str
    port: int
    workers: int
    tokens: tuple[str, ...] = field(repr=False)
    issuer: Issuer | None
    public_url: str | None
    hosts: frozenset[str]
    origins: frozenset[str]
    proxies: tuple[str, ...]
    rate_limit: int
    """Requests a minute for each caller. 0 is no limit."""
    max_body: int
    drain: int
    """Seconds for which new requests are still served after the signal to stop."""

    @property
    def path(self) -> str:
        return "/sse" if self.transport == "sse" else "/mcp"

    @property
    def has_auth(self) -> bool:
        return bool(self.tokens or self.issuer)


def read_options(
    settings: Mapping[str, str],
    transport: Transport,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    workers: int = 1,
    no_auth: bool = False,
) -> Options:
    values = {name: text.strip() for name, text in settings.items() if text.strip()}
    hosts = _hosts(values)
    origins = _origins(values)
    if public_url := values.get("CAMBIST_PUBLIC_URL"):
        public = _address("CAMBIST_PUBLIC_URL", public_url, "https://rates.example.com/mcp")
        hosts.add(public.hostname or "")
        origins.add(f"{public.scheme}://{public.netloc.lower()}")
    # A name of its own means that a proxy brings others to it, even on loopback.
    reachable = next((name for name in (host, *sorted(hosts)) if not is_loopback(name)), None)
    tokens, issuer = _tokens(values), _issuer(values)
    is_shared = bool(tokens or issuer or no_auth)
    options = Options(
        transport=transport,
        host=host,
        port=port,
        workers=_workers(workers, transport),
        tokens=tokens,
        issuer=issuer,
        public_url=public_url,
        hosts=frozenset({*hosts, host.lower()}),
        origins=frozenset(origins),
        proxies=_proxies(values),
        rate_limit=_whole(values, "CAMBIST_RATE_LIMIT", 1200 if is_shared else 0, range(10**9), "requests a minute"),
        max_body=_whole(values, "CAMBIST_MAX_BODY", _MESSAGE_BYTES, range(1024, _MESSAGE_BYTES + 1), "bytes"),
        drain=_whole(values, "CAMBIST_DRAIN", 1, range(301), "seconds"),
    )
    if no_auth and options.has_auth:
        raise InvalidArgument("--no-auth contradicts CAMBIST_TOKENS and CAMBIST_JWT_ISSUER. Drop one or the other.")
    if reachable is not None and not is_shared:
        raise NotAllowed(
            f"Anyone who reaches {quoted(reachable)} could use this server. "
            "Set CAMBIST_TOKENS or CAMBIST_JWT_ISSUER, or pass --no-auth."
        )
    return options


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _items(values: Mapping[str, str], variable: str) -> list[str]:
    return [item for part in values.get(variable, "").split(",") if (item := part.strip())]


def _whole(values: Mapping[str, str], variable: str, default: int, allowed: range, unit: str) -> int:
    text = values.get(variable, str(default))
    if not re.fullmatch(r"[0-9]{1,10}", text) or int(text) not in allowed:
        raise InvalidArgument(f"{variable} is {quoted(text)}. Give it in {unit}, from {allowed[0]} to {allowed[-1]}.")
    return int(text)


def _workers(workers: int, transport: Transport) -> int:
    if workers > 1 and transport == "sse":
        raise InvalidArgument("An SSE session lives in one process. Leave out --workers, or use --transport http.")
    if workers > 1 and not hasattr(os, "fork"):
        raise InvalidArgument("This system cannot fork workers. Leave out --workers, and run several servers.")
    return workers


def _tokens(values: Mapping[str, str]) -> tuple[str, ...]:
    tokens = _items(values, "CAMBIST_TOKENS")
    if "CAMBIST_TOKENS" in values and not (tokens and all(re.fullmatch("[!-~]+", token) for token in tokens)):
        raise InvalidArgument(f"CAMBIST_TOKENS needs a comma list of ASCII tokens with no spaces. {MAKE_A_TOKEN}")
    return tuple(tokens)


def _issuer(values: Mapping[str, str]) -> Issuer | None:
    if not any(name.startswith("CAMBIST_JWT_") for name in values):
        return None
    if missing := [n for n in ("CAMBIST_JWT_ISSUER", "CAMBIST_JWT_KEYS", "CAMBIST_PUBLIC_URL") if n not in values]:
        raise InvalidArgument(f"JWTs cannot be verified without {' and '.join(missing)}. Set what is missing.")
    url, keys = values["CAMBIST_JWT_ISSUER"], values["CAMBIST_JWT_KEYS"]
    _address("CAMBIST_JWT_ISSUER", url, "https://login.example.com")
    if "://" in keys:
        where = _address("CAMBIST_JWT_KEYS", keys, "https://login.example.com/jwks.json")
        if where.scheme != "https" and not is_loopback(where.hostname or ""):
            raise InvalidArgument("CAMBIST_JWT_KEYS could be changed on its way here. Use https, or a file.")
    return Issuer(
        url=url,
        keys=keys,
        audience=values.get("CAMBIST_JWT_AUDIENCE", values["CAMBIST_PUBLIC_URL"]),
        scopes=tuple(values.get("CAMBIST_JWT_SCOPES", "").replace(",", " ").split()),
    )


def _address(variable: str, url: str, example: str) -> SplitResult:
    if not re.fullmatch(rf"https?://{_HOST}(:\d+)?(/[!$-~]*)?", url, re.IGNORECASE | re.ASCII):
        raise InvalidArgument(f"{variable} is not an address. Write it like {example}.")
    return urlsplit(url)


def _hosts(values: Mapping[str, str]) -> set[str]:
    hosts = {host.lower() for host in _items(values, "CAMBIST_ALLOWED_HOSTS")}
    for host in hosts:
        if not re.fullmatch(_HOST, host):
            raise InvalidArgument(f"CAMBIST_ALLOWED_HOSTS has {quoted(host)}. List bare names, like rates.example.com.")
    return hosts


def _origins(values: Mapping[str, str]) -> set[str]:
    origins = {origin.lower().removesuffix("/") for origin in _items(values, "CAMBIST_ALLOWED_ORIGINS")}
    for origin in origins:
        if not re.fullmatch(rf"[a-z][a-z0-9+.-]*://{_HOST}(:\d+)?", origin):
            raise InvalidArgument(
                f"CAMBIST_ALLOWED_ORIGINS has {quoted(origin)}. List each origin, like https://app.example.com."
            )
    return origins


def _proxies(values: Mapping[str, str]) -> tuple[str, ...]:
    proxies = _items(values, "CAMBIST_TRUSTED_PROXIES") or ["127.0.0.1", "::1"]
    for proxy in proxies:
        try:
            ipaddress.ip_network(proxy)
        except ValueError:
            raise InvalidArgument(
                f"CAMBIST_TRUSTED_PROXIES has {quoted(proxy)}. List addresses or networks, like 10.0.0.0/8."
            ) from None
    return tuple(proxies)
