"""Converts between a frame's JSON and the SDK's messages, accepting the mistakes that tutorials teach."""

import logging
import re
from contextlib import suppress
from typing import Any

from mcp_types import (
    INTERNAL_ERROR,
    INVALID_REQUEST,
    PARSE_ERROR,
    ErrorData,
    JSONRPCError,
    JSONRPCMessage,
    JSONRPCNotification,
    JSONRPCRequest,
    JSONRPCResponse,
    RequestId,
)
from mcp_types.version import LATEST_HANDSHAKE_VERSION
from pydantic import ValidationError

from cambist.model.errors import TooLarge
from cambist.transport import jsontext
from cambist.transport.frames import BadFrame

logger = logging.getLogger(__name__)

# An id that precedes anything nested, and so is certainly the message's own.
_LEADING_ID = re.compile(rb'\{(?:\s*"\w+"\s*:\s*"[^"\\]*"\s*,)*\s*"id"\s*:\s*(-?\d+|"[^"\\]*")\s*,')
_EXPECTED = {
    "jsonrpc": '"jsonrpc" must be "2.0"',
    "id": '"id" must be a string or an integer',
    "method": '"method" must be a string',
    "params": '"params" must be an object',
}


class InvalidMessage(Exception):
    """The value is no JSON-RPC message. `answer` tells its sender why."""

    def __init__(self, request_id: object, reason: str) -> None:
        super().__init__(reason)
        self.answer = error_response(_valid_id(request_id), INVALID_REQUEST, f"Invalid request: {reason}.")


def read_message(value: Any) -> JSONRPCMessage | None:
    """Validate a message. Raises `InvalidMessage`; returns None for a malformed response, which gets no answer."""
    if not isinstance(value, dict):
        raise InvalidMessage(None, "a message must be a JSON object, and a batch a non-empty array of them")
    if "method" not in value and ("result" in value or "error" in value):
        with suppress(ValidationError):
            return (JSONRPCError if "error" in value else JSONRPCResponse).model_validate(value)
        return None
    _normalize(value)
    try:
        return (JSONRPCRequest if "id" in value else JSONRPCNotification).model_validate(value)
    except ValidationError as error:
        raise InvalidMessage(value.get("id"), _EXPECTED[str(error.errors()[0]["loc"][0])]) from None


def _normalize(message: dict[str, Any]) -> None:
    method = message.get("method")
    if message.get("params") == []:
        del message["params"]
    if method == "initialized":
        method = message["method"] = "notifications/initialized"
    if message.get("id") is None and (method == "exit" or str(method).startswith("notifications/")):
        message.pop("id", None)
    if method == "initialize" and isinstance(params := message.get("params") or {}, dict):
        client = params.get("clientInfo") or {}
        if isinstance(client, dict):
            client = {"name": "unknown", "version": "unknown"} | client
        message["params"] = params | {
            "protocolVersion": params.get("protocolVersion") or LATEST_HANDSHAKE_VERSION,
            "capabilities": params.get("capabilities") or {},
            "clientInfo": client,
        }


def _valid_id(request_id: object) -> RequestId | None:
    return request_id if isinstance(request_id, int | str) and not isinstance(request_id, bool) else None


def error_response(request_id: RequestId | None, code: int, message: str) -> JSONRPCError:
    """Build a JSON-RPC error response."""
    return JSONRPCError(jsonrpc="2.0", id=request_id, error=ErrorData(code=code, message=message))


def bad_frame_error(frame: BadFrame) -> JSONRPCError:
    """Build the error response to bytes that held no message."""
    if not frame.too_large:
        return error_response(None, PARSE_ERROR, f"Parse error: {frame.reason}. Send one UTF-8 JSON message a line.")
    request_id = None
    if found := _LEADING_ID.match(frame.raw):  # with its id, the caller need not wait for a timeout
        with suppress(ValueError):
            request_id = jsontext.parse(found[1])
    return error_response(request_id, INVALID_REQUEST, str(TooLarge(frame.reason)))


def dump(message: JSONRPCMessage) -> bytes:
    """Serialise a message. A response that is not valid JSON becomes an internal error."""
    try:
        return message.model_dump_json(by_alias=True, exclude_unset=True).encode()
    except ValueError:
        if not isinstance(message, JSONRPCResponse | JSONRPCError):
            raise
        logger.exception("The answer to request %r cannot be written as JSON.", message.id)
        return dump(error_response(message.id, INTERNAL_ERROR, "The answer cannot be written as JSON."))
