"""How large an input may be. Each limit is checked before the memory is spent."""

import gzip
import zlib
from pathlib import Path

from evengraph.errors import InputError

MOST_COLUMNS = 100_000
MOST_ROWS = 500_000_000
MOST_CELLS = 4_000_000_000
MOST_TEXT_BYTES = 4 * 2**30
MOST_XML_BYTES = 2**30  # of GraphML or a workbook, whose readers hold an object for each value
MOST_GROWTH = 300  # a sparse 0/1 table unpacks to about 100 times its size, a bomb to 1,000
CHUNK = 2**22

_ALWAYS_UNPACKED = 64 * 2**20


def check_shape(path: Path, rows: int, columns: int) -> None:
    for count, most, what in (
        (columns, MOST_COLUMNS, "columns"),
        (rows, MOST_ROWS, "rows"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise InputError(
                f"{path} has {count:,} {what}, and the limit is {most:,}. Give a part of the table."
            )


def check_size(path: Path, size: int, most: int, *, packed: int) -> None:
    """Refuses `size` bytes of content that take `packed` bytes in the file."""
    if size > most:
        raise InputError(
            f"{path} holds more than {most / 2**30:g} GiB, the limit for its format. "
            "Save it as Parquet."
        )
    if size > max(_ALWAYS_UNPACKED, MOST_GROWTH * packed):
        raise InputError(
            f"{path} unpacks to more than {MOST_GROWTH} times its size, which is the limit. If you "
            "trust the file, save it as plain CSV or as Parquet."
        )


def read_bytes(path: Path, most: int) -> bytes:
    """A file's content, unpacked if it is gzip."""
    size = path.stat().st_size
    check_size(path, size, most, packed=size)
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    chunks = []
    try:
        with path.open("rb") as packed, gzip.open(packed) as file:
            while chunk := file.read(CHUNK):
                chunks.append(chunk)
                check_size(path, file.tell(), most, packed=packed.tell())
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file. Compress it again.") from error
    return b"".join(chunks)
