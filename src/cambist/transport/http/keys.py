"""Loads a JWT issuer's public keys, and reloads them as it rotates them."""

import asyncio
import json
import logging
import math
import time
from contextlib import suppress
from pathlib import Path

import httpx2
from jwt import PyJWK, PyJWTError

from cambist.model.errors import InvalidArgument

# Never a shared secret: whoever could verify a token could then make one.
_RSA_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512")
ALGORITHMS = (*_RSA_ALGORITHMS, "ES256", "ES384", "ES512", "EdDSA")

_KEEP_SECONDS = 300
_MIN_RELOAD_SECONDS = 5
_TIMEOUT = 5

logger = logging.getLogger(__name__)


class KeySet:
    """An issuer's keys, kept while it is unreachable. PyJWT's own client blocks, and would drop them."""

    def __init__(self, location: str) -> None:
        self._location = location
        self._is_file = "://" not in location
        self._keys: list[PyJWK] = []
        self._asked_at = self._loaded_at = -math.inf
        self._loading: asyncio.Task[None] | None = None
        if self._is_file:
            try:
                self._keys = _signing_keys(Path(location).read_bytes())
            except (OSError, ValueError) as error:
                raise InvalidArgument(f"CAMBIST_JWT_KEYS cannot be used ({error}). Name a JWK Set file.") from None

    def __bool__(self) -> bool:
        return bool(self._keys)

    async def find(self, key_id: object, algorithm: object) -> PyJWK | None:
        """Return the key with this id and algorithm, reloading the set if there is none or the set is old."""
        key, now = self._known(key_id, algorithm), time.monotonic()
        # Anyone can send an unknown id, so the issuer is asked once in a few seconds at most.
        if (key is None or now - self._loaded_at > _KEEP_SECONDS) and now - self._asked_at > _MIN_RELOAD_SECONDS:
            self._asked_at, self._loading = now, asyncio.create_task(self._load())
        if key is None and self._loading:
            await asyncio.wait([self._loading])
        return key or self._known(key_id, algorithm)

    def _known(self, key_id: object, algorithm: object) -> PyJWK | None:
        keys = [key for key in self._keys if key.algorithm_name == algorithm]
        if key_id is None and len(keys) == 1:
            return keys[0]
        return next((key for key in keys if key.key_id == key_id), None)

    async def _load(self) -> None:
        try:
            async with asyncio.timeout(_TIMEOUT):
                self._keys = _signing_keys(await self._read())
            self._loaded_at = time.monotonic()
        except (OSError, ValueError, httpx2.HTTPError) as error:
            logger.warning("The keys in CAMBIST_JWT_KEYS could not be loaded: %r", error)

    async def _read(self) -> bytes:
        if self._is_file:
            return await asyncio.to_thread(Path(self._location).read_bytes)
        async with httpx2.AsyncClient() as client:
            return (await client.get(self._location)).raise_for_status().content


def _signing_keys(text: bytes) -> list[PyJWK]:
    keys = []
    match json.loads(text):
        case {"keys": list(entries)}:
            for entry in entries:
                with suppress(PyJWTError, AttributeError, TypeError, ValueError):  # a kind that is not for us
                    # A curve implies its algorithm. An RSA key that names none serves them all.
                    is_open = entry.get("kty") == "RSA" and not entry.get("alg")
                    keys += [PyJWK(entry, name) for name in _RSA_ALGORITHMS] if is_open else [PyJWK(entry)]
    if keys := [key for key in keys if key.algorithm_name in ALGORITHMS and key.public_key_use in ("sig", None)]:
        return keys
    raise ValueError("it has no public key for signatures")
