"""Writes the log as JSON lines on stderr. It names callers and tools, but never arguments."""

import json
import logging
import traceback
from datetime import UTC, datetime

logger = logging.getLogger("cambist.http")


def log_event(event: str, **fields: object) -> None:
    """Log an event with its fields."""
    logger.info(event, extra={"fields": fields})


def log_as_json() -> None:
    """Format the root logger's output as JSON. Libraries keep their level, since at INFO they log URLs with keys."""
    root = logging.getLogger()
    for handler in root.handlers:
        handler.setFormatter(_JsonLines(with_messages=root.isEnabledFor(logging.DEBUG)))
    if root.level == logging.WARNING:
        logging.getLogger("cambist").setLevel(logging.INFO)
    logging.captureWarnings(True)


class _JsonLines(logging.Formatter):
    """Formats a record as one line of JSON."""

    def __init__(self, *, with_messages: bool) -> None:
        super().__init__()
        self._with_messages = with_messages

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage().strip(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["errors"] = self._described(error)
        return json.dumps(line, default=str)

    def _described(self, error: BaseException) -> list[dict[str, object]]:
        """An exception and its causes. Their messages are left out, since they quote arguments."""
        chain = [error]
        for each in chain:
            causes = each.exceptions if isinstance(each, BaseExceptionGroup) else [each.__cause__ or each.__context__]
            chain += [cause for cause in causes if cause and cause not in chain]
        return [
            {
                "type": type(each).__qualname__,
                **({"message": str(each)} if self._with_messages else {}),
                "stack": [f"{at.filename}:{at.lineno} {at.name}" for at in traceback.extract_tb(each.__traceback__)],
            }
            for each in chain
        ]
