"""Measures a workbook before it is loaded. The library aborts the whole process if one does not fit."""

import re
import zipfile
from array import array
from collections.abc import Iterator
from typing import BinaryIO

from cambist.model.errors import TooLarge
from cambist.tabular.sheet import MOST_BYTES, MOST_COLUMNS, too_large

# A sheet is held as one rectangle, at 32 bytes a cell.
_MOST_CELLS = 20_000_000
_CHUNK = 2**20
_FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]{1,3})([0-9]{1,10})["'][^>/]{0,200}>""")
_SHARED_TEXT = re.compile(rb""" t=["']s["'][^>]{0,200}>\s*<(?:\w+:)?v>([0-9]{1,10})""")
_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")


def check_size(file: BinaryIO) -> None:
    """Refuse a workbook that is too large. Reading each part to its end proves that none hides its size."""
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise too_large(MOST_BYTES >> 20, "MiB")
        shared = [name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml")]
        lengths = _text_lengths(archive, shared[0]) if shared else array("I")
        cells = text = 0
        for name in set(archive.namelist()) - set(shared[:1]):
            width = height = 0
            for part in _parts(archive, name, b"c>"):
                if "calcChain" not in name and (filled := _FILLED_CELL.findall(part)):
                    columns, rows = map(set, zip(*filled, strict=True))
                    width, height = max(width, *map(_column_number, columns)), max(height, *map(int, rows))
                # Each cell gets a copy of the text that it shares in the file.
                text += sum(lengths[n] for n in map(int, _SHARED_TEXT.findall(part)) if n < len(lengths))
            cells += width * height
            if width > MOST_COLUMNS:
                raise too_large(MOST_COLUMNS, "columns")
            if text > MOST_BYTES:
                raise too_large(MOST_BYTES >> 20, "MiB")
            if cells > _MOST_CELLS:
                raise TooLarge(f"The sheets span over {_MOST_CELLS:,} cells. Delete stray ones, or save one as CSV.")


def _text_lengths(archive: zipfile.ZipFile, name: str) -> "array[int]":
    lengths = array("I", [0])
    for part in _parts(archive, name, b">"):
        first, *others = map(len, _TEXT_END.split(part))
        lengths[-1] += first
        lengths.extend(others)
    return lengths


def _parts(archive: zipfile.ZipFile, name: str, end: bytes) -> Iterator[bytes]:
    """A member in pieces, each cut after an `end` if it has one."""
    with archive.open(name) as member:
        rest = b""
        while chunk := member.read(_CHUNK):
            part, found, rest = (rest + chunk).rpartition(end)
            if not found:
                part, rest = rest, b""
            yield part + found
        yield rest


def _column_number(name: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(name.upper())))
