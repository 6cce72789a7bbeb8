"""Verifies bearer tokens: those on the operator's list, and JWTs from the operator's issuer."""

import hashlib
from typing import Any
from urllib.parse import urlsplit

import jwt
from mcp.server.auth.provider import AccessToken

from cambist.transport.http.errors import HttpError
from cambist.transport.http.keys import KeySet
from cambist.transport.http.settings import HttpSettings

METADATA_PATH = "/.well-known/oauth-protected-resource"

_CLOCK_SKEW = 30
_TOKEN_ERRORS: dict[type[Exception], tuple[str, str]] = {
    jwt.ExpiredSignatureError: ("token_expired", "The token has expired. Get a new one."),
    jwt.InvalidAudienceError: ("token_audience", "The token is meant for another service. Get one for this one."),
    jwt.InvalidIssuerError: ("token_issuer", "The token is from another issuer. Get one from this service's."),
    jwt.MissingRequiredClaimError: ("token_claims", "The token lacks iss, sub, aud or exp. Get one that has all."),
}
_UNKNOWN = ("token_unknown", "The token is not accepted here. Ask the operator for one.")


class Authenticator:
    """Checks `Authorization` headers."""

    def __init__(self, settings: HttpSettings) -> None:
        # Looked up by digest, so that the time a comparison takes says nothing about a token.
        self._listed = {
            _digest(t): AccessToken(token=t, client_id=_digest(t).hex(), scopes=[]) for t in settings.tokens
        }
        self._settings = settings
        self._keys = KeySet(settings.jwt_keys) if settings.jwt_issuer else None
        self._challenge = 'Bearer realm="mcp"'
        self.metadata: dict[str, Any] | None = None
        """What tells a host where to sign in (RFC 9728)."""
        if settings.jwt_issuer:
            public = urlsplit(settings.public_url)
            where = f"{public.scheme}://{public.netloc}{METADATA_PATH}{public.path.rstrip('/')}"
            self._challenge = f'Bearer resource_metadata="{where}"'
            self.metadata = {
                "resource": settings.public_url,
                "authorization_servers": [settings.jwt_issuer],
                "bearer_methods_supported": ["header"],
            }
            if settings.jwt_scopes:
                self._challenge += f', scope="{" ".join(settings.jwt_scopes)}"'
                self.metadata["scopes_supported"] = settings.jwt_scopes

    async def authenticate(self, authorization: str) -> AccessToken:
        """Return the header's token if it is accepted, and raise `HttpError` if not."""
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer" or not (token := token.strip()):
            raise self._error(401, None, "token_missing", "A token is needed. Send `Authorization: Bearer TOKEN`.")
        if listed := self._listed.get(_digest(token)):
            return listed
        if self._keys is None:
            raise self._error(401, "invalid_token", *_UNKNOWN)
        try:
            access = await _verified(token, self._settings, self._keys)
        except (jwt.PyJWTError, ValueError, RecursionError) as error:
            raise self._error(401, "invalid_token", *_TOKEN_ERRORS.get(type(error), _UNKNOWN)) from None
        if lacking := [scope for scope in self._settings.jwt_scopes if scope not in access.scopes]:
            message = f"The token lacks the scope {' '.join(lacking)}. Get one that has it."
            raise self._error(403, "insufficient_scope", "token_scope", message)
        return access

    def _error(self, status: int, error: str | None, reason: str, message: str) -> HttpError:
        challenge = self._challenge + (f', error="{error}"' if error else "")
        return HttpError(status, reason, f"not_allowed: {message}", {"WWW-Authenticate": challenge})


async def _verified(token: str, settings: HttpSettings, keys: KeySet) -> AccessToken:
    header = jwt.get_unverified_header(token)
    key = await keys.find(header.get("kid"), header.get("alg"))
    if not keys:  # not 401, which would make the user sign in again for nothing
        message = "source_unavailable: The issuer's keys could not be fetched. Try again shortly."
        raise HttpError(503, "issuer_away", message, {"Retry-After": "5"})
    if key is None:
        raise jwt.InvalidSignatureError
    claims = jwt.decode(
        token,
        key,
        algorithms=[key.algorithm_name],
        audience=settings.jwt_audience or settings.public_url,
        issuer=settings.jwt_issuer,
        leeway=_CLOCK_SKEW,
        options={"require": ["iss", "sub", "aud", "exp"]},
    )
    if not str(claims["sub"]).strip():  # it names the caller, and each new token would be another
        raise jwt.MissingRequiredClaimError("sub")
    scopes = claims.get("scope") or claims.get("scp") or []
    return AccessToken(
        token=token,
        client_id=str(claims.get("client_id") or claims.get("azp") or claims["sub"]),
        scopes=scopes.split() if isinstance(scopes, str) else scopes,
        expires_at=int(claims["exp"]),
        subject=claims["sub"],
        claims=claims,
    )


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
