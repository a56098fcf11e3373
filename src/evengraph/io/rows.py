"""Delimited text that is still being written: each row is handed on as soon as it is whole."""

import csv
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from evengraph.errors import InputError
from evengraph.graph.spelling import find_column, key
from evengraph.io.text import HEAD_LINES, SEPARATORS, cells_of, separator_of


class Rows:
    """The header is the first line that has one of `names`; titles above it are skipped."""

    def __init__(self, lines: Iterable[str], names: Collection[str], where: str) -> None:
        self._lines, self.where, self.number = iter(lines), where, 0
        wanted, first = {key(name) for name in names}, None
        for line in islice(self._lines, HEAD_LINES):
            self.number += 1
            if "\0" in line:
                raise InputError(f"{where} is not text in UTF-8. Convert it, as with iconv.")
            if not (line := line.rstrip("\r\n")).strip(SEPARATORS):
                continue
            self.separator = separator_of(line)
            self.header = cells_of(line, self.separator)
            # A title's words look like space-separated names, so those must hold every name.
            missing = wanted - set(map(key, self.header))
            if not missing or (missing != wanted and self.separator != " "):
                return
            first = first or self.header
        if first is None:
            raise InputError(f"{where} is empty. It needs a header and rows.")
        self.header = first

    def position(self, name: str) -> int:
        found = find_column(self.header, name, self.where)
        if self.header.count(found) > 1:
            raise InputError(f"{self.where}: the header has two columns '{found}'. Rename one.")
        return self.header.index(found)

    def __iter__(self) -> Iterator[list[str]]:
        spaced = self.separator == " "
        lines = (line.strip(" \r\n") + "\n" if spaced else line for line in self._lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=spaced, strict=True)
        above = self.number
        while True:
            self.number = above + reader.line_num + 1
            try:
                cells = next(reader, None)
            except csv.Error as error:
                raise self.error("a quotation mark is not closed, or out of place.") from error
            if cells is None:
                return
            if not "".join(cells).strip():
                continue
            if len(cells) != len(self.header):
                raise self.error(
                    f"it has {len(cells)} cells where the header has {len(self.header)}. Complete "
                    "the row, or put quotes around any cell that holds the separator."
                )
            yield cells

    def error(self, problem: object) -> InputError:
        return InputError(f"{self.where}, row {self.number}: {problem}")
