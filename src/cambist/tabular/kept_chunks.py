"""Keeps the cells of a CSV file after its first pass, as fetching them takes a third of the time of parsing again."""

import marshal
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from tempfile import SpooledTemporaryFile

from cambist.tabular.formats.sheet import Chunk

_MOST_BYTES_IN_MEMORY = 2**20


class KeptChunks:
    """Chunks of plain text, in a temporary file that has no name. `add` them all, and then iterate."""

    def __init__(self) -> None:
        self.is_whole = True
        """False once there was no room for one. The file itself must then be read again."""
        self._file = file = SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY)  # noqa: SIM115 (it lives as long as this does)
        self._close = weakref.finalize(self, _close, file)
        self._places: list[tuple[int, int]] = []

    def add(self, chunk: Chunk) -> None:
        """Keep the next chunk."""
        if not self.is_whole:
            return
        try:
            packed = marshal.dumps((chunk.first, list(map(_joined, chunk.columns))))
            self._places.append((self._file.tell(), self._file.write(packed)))
            self._file.flush()
        except OSError:
            self.is_whole = False
            self._close()

    def __iter__(self) -> Iterator[Chunk]:
        for start, size in self._places:
            self._file.seek(start)
            first, columns = marshal.loads(self._file.read(size))
            yield Chunk(first, [each.split("\n") if isinstance(each, str) else each for each in columns])


def _joined(cells: Sequence[str]) -> str | tuple[str, ...]:
    """Return a column as one text, which is quickest to write and read, unless a cell has several lines."""
    text = "\n".join(cells)
    return text if text.count("\n") < len(cells) else tuple(cells)


def _close(file: "SpooledTemporaryFile[bytes]") -> None:
    with suppress(OSError):  # On a full disk, closing tries the last write again.
        file.close()
