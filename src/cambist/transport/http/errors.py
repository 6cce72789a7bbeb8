"""The error with which an HTTP request is refused."""

from mcp_types import INVALID_REQUEST, RequestId
from starlette.responses import JSONResponse


class HttpError(Exception):
    """A refusal and its response. `reason` is one word for the log, and `message` tells the caller what to do."""

    def __init__(
        self,
        status: int,
        reason: str,
        message: str,
        headers: dict[str, str] | None = None,
        *,
        code: int = INVALID_REQUEST,
        request_id: RequestId | None = None,
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        body = {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}
        self.response = JSONResponse(body, status, headers)
