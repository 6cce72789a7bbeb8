"""Replaces a host's configuration file atomically, and keeps a backup."""

import errno
import itertools
import os
import shutil
import tempfile
from pathlib import Path


def read(path: Path) -> str | None:
    """Read the text with its own line ends, or return None if there is no file yet."""
    try:
        return path.read_bytes().decode("utf-8")
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None


def replace(path: Path, before: str | None, after: str) -> Path | None:
    """Put `after` where `before` was, and return the backup's path."""
    target = path.resolve()  # write through a link, so that it stays a link
    # Renaming would get past a read-only mode, which its owner presumably meant.
    if before is not None and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o200):
        raise PermissionError(errno.EACCES, "it is read-only")
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")  # mode 0600
    temporary = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(after.encode())
            file.flush()
            os.fsync(descriptor)
        if read(target) != before:
            raise ValueError("another program changed it meanwhile")
        backup = None
        if before is not None:
            _copy_access(target, temporary)
            backup = _back_up(path, before)
        temporary.replace(target)
        return backup
    finally:
        temporary.unlink(missing_ok=True)


def _copy_access(source: Path, copy: Path) -> None:
    shutil.copymode(source, copy)
    wanted, given = source.stat(), copy.stat()
    if (wanted.st_uid, wanted.st_gid) != (given.st_uid, given.st_gid):  # as under sudo; never on Windows
        shutil.chown(copy, wanted.st_uid, wanted.st_gid)


def _back_up(path: Path, text: str) -> Path:
    """A new file beside `path`, never over an earlier backup, and private because it may hold keys."""
    suffixes = itertools.chain([""], (f".{number}" for number in itertools.count(2)))
    names = (path.with_name(f"{path.name}.bak{suffix}") for suffix in suffixes)
    backup = next(name for name in names if not os.path.lexists(name))
    backup.touch(mode=0o600, exist_ok=False)
    backup.write_bytes(text.encode())
    return backup
