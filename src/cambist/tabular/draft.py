"""Opening an input, and writing an output that appears whole or not at all."""

import errno
import io
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from cambist.model.errors import BadFile, InvalidArgument, NotAllowed, quoted

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")


def shown(path: Path) -> str:
    return quoted(str(path), 200)


@contextmanager
def reading(file: Path | bytes) -> Iterator[BinaryIO]:
    if isinstance(file, bytes):
        yield io.BytesIO(file)
        return
    try:
        # Opening a named pipe would wait for ever.
        if not stat.S_ISREG(file.stat().st_mode):
            raise BadFile(f"{shown(file)} is not a file. Pass the path of a CSV, TSV or XLSX file.")
        opened = file.open("rb")
    except (OSError, ValueError) as error:
        raise BadFile(f"{shown(file)} cannot be read: {_cause(error)}. Check the path.") from None
    with opened:
        yield opened


@contextmanager
def writing(what: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has had enough, as `head` does.
    except OSError as error:
        raise BadFile(f"{what} cannot be written: {_cause(error)}. Free some space, or write elsewhere.") from None


def check_output(path: Path, source: Path | bytes | None, *, overwrite: bool) -> None:
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise InvalidArgument(f"output {shown(path)} is not a table's name. End it in .csv, .tsv or .xlsx.")
    with suppress(OSError, ValueError):
        if isinstance(source, Path) and path.samefile(source):
            raise NotAllowed("output is the input itself, which is never changed. Choose another name.")
    check_place(path, overwrite=overwrite)


def check_place(path: Path, *, overwrite: bool) -> None:
    if not overwrite and os.path.lexists(path):
        raise _exists(path)
    if not os.path.isdir(path.parent):  # noqa: PTH112 (it also takes a name that no system would)
        raise BadFile(f"There is no folder {shown(path.parent)}. Create it, or write elsewhere.")


class Draft:
    """A hidden file beside the output, which takes the output's name only once it is on the disk."""

    def __init__(self, path: Path, *, overwrite: bool) -> None:
        self._path, self._overwrite = path, overwrite
        self._draft = path.with_name(f".cambist-{secrets.token_hex(6)}.part")
        self.file = self._draft.open("xb")

    def publish(self) -> None:
        self.file.flush()
        os.fsync(self.file.fileno())
        self.file.close()
        if self._overwrite:
            self._draft.replace(self._path)
            return
        try:
            os.link(self._draft, self._path)  # Unlike a rename, it fails if the name was taken meanwhile.
        except OSError as error:
            if os.path.lexists(self._path):
                raise _exists(self._path) from None
            if error.errno == errno.ENOSPC:
                raise
            self._draft.rename(self._path)  # Memory sticks and some shares have no links.

    def close(self) -> None:
        with suppress(OSError):  # On a full disk, what is still buffered cannot be written either.
            self.file.close()
        self._draft.unlink(missing_ok=True)


def _exists(path: Path) -> NotAllowed:
    return NotAllowed(
        f"{shown(path)} exists already. Choose another name. Only the command (--force) and Python can replace it."
    )


def _cause(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
