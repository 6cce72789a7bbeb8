"""What `value_file` is asked to do."""

import os
from dataclasses import dataclass
from datetime import date
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from cambist.model.errors import InvalidArgument


def file_of(path: str | PathLike[str] | None, text: str | bytes | None) -> Path | bytes:
    if (path is None) == (text is None):
        raise InvalidArgument("Pass either path, or the CSV itself as text.")
    if path is not None:
        return as_path(path)
    return text if isinstance(text, bytes) else str(text).encode(errors="replace")


def as_path(path: str | PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (unlike Path's, it lets an unknown user be)


@dataclass(frozen=True, kw_only=True)
class Order:
    file: Path | bytes
    quote: str
    base: str | None = None
    output: Path | BinaryIO | None = None
    overwrite: bool = False
    date_column: str | None = None
    amount_column: str | None = None
    asset_column: str | None = None
    date_order: str | None = None
    decimal_mark: str | None = None
    sheet: str | None = None
    assets: str | None = None
    on: str | date | None = None
    method: str | None = None
    timezone: str | None = None
    source: str | None = None
