"""Delimited text as a grid of cells: where the table starts, and what each row holds."""

import csv
import re
from collections.abc import Collection
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes

from evengraph.errors import InputError
from evengraph.graph.spelling import key
from evengraph.graph.table import Table
from evengraph.io.limits import MOST_TEXT_BYTES, check_shape, read_bytes

SEPARATORS = "\t;|, "  # where a header has several, the rarer in names comes first
_SNIFFED = 2000  # characters; the sniffer is slow on long lines
HEAD_LINES = 50  # how far down a header may stand


def read_cells(path: Path, names: Collection[str], *, comments: bool = False) -> tuple[Table, str]:
    """The cells from the header (or first row) on, as text, and their separator.

    The header is the row that has one of `names`. With `comments`, lines that start with # go.
    """
    text = _decode(path).replace("\r\n", "\n").replace("\r", "\n")
    if comments and "#" in text:
        text = re.sub(r"(?m)^#.*", "", text)
    lines = text.split("\n", HEAD_LINES)
    head = lines[:HEAD_LINES]
    check_shape(path, 1, 1 + max(line.count(mark) for line in head for mark in SEPARATORS))
    try:
        start = _first_row(head, {key(name) for name in names})
    except csv.Error as error:
        raise InputError(f"{path} is not a table ({error}). Save it as CSV.") from error
    if start is None:
        raise InputError(f"{path} is empty. It needs a header and rows.")
    separator = separator_of(lines[start])
    body = "\n".join(lines[start:]) + "\n"
    if separator == " ":
        body = re.sub(r"(?m)^ +| +$| (?= )", "", body)
    width = len(cells_of(lines[start], separator))
    check_shape(path, body.count("\n"), width)
    return Table(_parse(path, body, separator, width, start), str(path)), separator


def with_header(cells: Table) -> Table:
    """The table whose first row names its columns."""
    names = cells.frame.iloc[0].fillna("").tolist()
    return Table(cells.frame.iloc[1:].set_axis(names, axis=1), cells.name).checked()


def header_likeness(cells: list[str], names: set[str]) -> tuple[bool, bool]:
    """Whether a row has one of `names`, and whether it is fuller than a title."""
    full = sum(bool(cell.strip()) for cell in cells) > max(1, len(cells) // 3)
    return not names.isdisjoint(map(key, set(cells))), full


def _decode(path: Path) -> str:
    data = read_bytes(path, MOST_TEXT_BYTES)
    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV.")
    return str(text)


def separator_of(line: str) -> str:
    line = line[:_SNIFFED]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    try:
        return sniffer.sniff(re.sub(r"\"[^\"]*\"|'", "x", line.strip(" ")), SEPARATORS).delimiter
    except csv.Error:  # a single column
        return ","


def cells_of(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))


def _first_row(lines: list[str], names: set[str]) -> int | None:
    """The line where the table starts, below any titles."""
    filled = [
        at
        for at, line in enumerate(lines)
        if line.strip(SEPARATORS + '"') and not re.match(r'"?sep=', line)
    ]

    def likeness(at: int, below: int) -> tuple[bool, bool, bool]:
        separator = separator_of(lines[at])
        cells = cells_of(lines[at], separator)
        aligned = len(cells) == len(cells_of(lines[below], separator))
        # A title's words look like space-separated names, unless the next line disagrees.
        plausible = separator != " " or (aligned and separator_of(lines[below]) == " ")
        named, full = header_likeness(cells, names)
        return named and plausible, full and plausible, named

    below = dict(zip(filled, filled[1:] + filled[-1:], strict=True))
    return max(filled, key=lambda at: likeness(at, below[at]), default=None)


def _parse(path: Path, body: str, separator: str, width: int, skipped: int) -> pd.DataFrame:
    odd_rows: list[pyarrow.csv.InvalidRow] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd_rows.append(row)
        return "error" if is_data(row) else "skip"

    def is_data(row: pyarrow.csv.InvalidRow) -> bool:
        return bool(row.text.strip(SEPARATORS)) and not row.text.startswith("#")

    names = [str(number) for number in range(width)]
    data = body.encode()
    options = (
        # Rows are numbered only when one thread reads them.
        pyarrow.csv.ReadOptions(
            column_names=names, use_threads=False, block_size=min(len(data) + 1, 2**30)
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    try:
        table = pyarrow.csv.read_csv(pa.py_buffer(data), *options)
    except pa.ArrowInvalid as error:
        if not (odd_rows and is_data(row := odd_rows[-1])):
            raise InputError(f"{path} is not a table ({error}). Save it as CSV.") from error
        raise InputError(
            f"{path}, row {skipped + row.number}: '{row.text[:60]}' has {row.actual_columns} "
            f"cells where the table has {width}. Complete the row, or put quotes around "
            "any cell that holds the separator."
        ) from None
    numbers = np.arange(1, len(table) + len(odd_rows) + 1)
    numbers = np.delete(numbers, [row.number - 1 for row in odd_rows]) + skipped
    trimmed = (pc.utf8_trim_whitespace(column) for column in table.columns)
    empty, blank = pa.scalar(""), pa.scalar(None, pa.string())
    columns = [pc.if_else(pc.equal(column, empty), blank, column) for column in trimmed]
    filled = reduce(pc.or_, map(pc.is_valid, columns)).to_numpy()
    last = len(filled) - int(filled[::-1].argmax())
    # Filtering copies every cell, and mostly the only blank row is the last.
    cells = pa.table(columns, names)
    cells = cells[:last] if filled[:last].all() else cells.filter(filled)
    return cells.to_pandas().set_axis(numbers[filled])
