"""What a column of text holds: whole numbers, numbers, dates, or just text."""

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evengraph.errors import InputError
from evengraph.graph.table import Table
from evengraph.io.dates import DATE_PATTERN, parse_dates

# Blanks only among numbers and dates: in text, NA may be a region and None a religion.
_NO_VALUE = {"n/a", "na", "#n/a", "n.a.", "nan", "null", "none", "?", "-", "--", ".", "unknown"}
_NO_VALUE |= {"inf", "-inf", "#div/0!", "#value!", "missing", "\N{EM DASH}", "\N{EN DASH}"}
_DECORATION = "[$€£¥%'\N{RIGHT SINGLE QUOTATION MARK} \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]"
_NUMBER = {
    mark: rf"[-+]?((0|[1-9]\d*|[1-9]\d{{0,2}}(\{other}\d{{3}})+)(\{mark}\d*)?|\{mark}\d+)"
    r"([eE][-+]?\d+)?"
    for mark, other in (".,", ",.")
}
_WIDE_DIGIT = "[\N{FULLWIDTH DIGIT ZERO}-\N{FULLWIDTH DIGIT NINE}]"
_PLAIN = r"-?(0|[1-9]\d{0,17})(\.\d+)?([eE][-+]?\d+)?"
_MOSTLY = 0.9  # with this share of numbers, the other cells are slips and not categories

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
_FORMULA = r"'*[=+\-@\t\r]"


def escaped(column: pd.Series) -> pd.Series:
    risky = column.str.match(_FORMULA, na=False) & ~column.str.fullmatch(_NUMBER["."], na=False)
    return column.mask(risky, "'" + column)


def unescaped(column: pd.Series) -> pd.Series:
    return column.str.replace(f"^'({_FORMULA})", r"\1", regex=True)


def typed(table: Table, separator: str, verbatim: Collection[str] = ()) -> Table:
    """Gives each column its type. `verbatim` ones, such as ids, are whole numbers or text.

    A column that could mean two things stays text, with the reason in the table's `faults`.
    """
    reader = _Reader(table, separator)
    columns, faults = {}, {}
    for name, column in table.frame.items():
        values = _whole_numbers(column)
        if values is None and name not in verbatim:
            try:
                values = reader.numbers_or_dates(column)
            except InputError as error:
                faults[name.removeprefix("'")] = str(error)
        columns[name] = unescaped(column) if values is None else values
    frame = pd.DataFrame(columns, index=table.frame.index)
    return Table(frame.rename(columns=lambda name: name.removeprefix("'")), table.name, faults)


def _whole_numbers(column: pd.Series) -> Any:
    """The column as integers, if that writes back as the same text: `007` does not."""
    text = pa.array(column.array)
    for kind in (pa.int64(), pa.uint64()):
        with suppress(pa.ArrowInvalid):
            text[:16].cast(kind)  # a failing cast still walks the whole column
            numbers = text.cast(kind)
            if pc.all(pc.equal(numbers.cast(text.type), text)).as_py():
                return exact_integers(numbers)
    return None


def exact_integers(numbers: pa.Array) -> Any:
    """Left to itself, pandas turns whole numbers into floats when one is blank."""
    if not numbers.null_count:
        return np.array(numbers)
    nullable = pd.array(np.zeros(0, numbers.type.to_pandas_dtype())).dtype
    return numbers.to_pandas(types_mapper=lambda _: nullable).array


def _plain_decimals(column: pd.Series) -> bool:
    """The usual case, told quickly: bare numbers, one of which can only have a decimal point."""
    first = column.iloc[:200]
    proof = first.str.fullmatch(_PLAIN, na=False) & ~first.str.fullmatch(_NUMBER[","], na=False)
    return bool(proof.any() and column.str.fullmatch(_PLAIN, na=True).all())


def _floats(column: pd.Series) -> pd.Series:
    return column.astype("float64[pyarrow]").astype("float64")


def _bare(column: pd.Series) -> pd.Series:
    """Numbers without currency signs, percent signs and spaces."""
    if column.str.contains(_WIDE_DIGIT).any():
        column = column.str.normalize("NFKC")
    column = column.str.replace(_DECORATION, "", regex=True).str.replace("−", "-")
    return column.str.replace(r"^\((.+)\)$", r"-\1", regex=True)


class _Reader:
    def __init__(self, table: Table, separator: str) -> None:
        self.table, self.separator = table, separator

    def numbers_or_dates(self, column: pd.Series) -> Any:
        if _plain_decimals(column):
            return _floats(column)
        column = column.mask(column.str.lower().isin(_NO_VALUE))
        present = column.dropna()
        if present.empty:
            return None
        if self._is_all(present, present.str.match(DATE_PATTERN, case=False), "a date"):
            return parse_dates(self.table, column)
        bare = _bare(present)
        fits = {mark: bare.str.fullmatch(pattern) for mark, pattern in _NUMBER.items()}
        # Codes such as 02134 and 20-digit account numbers are text: as numbers they would change.
        if bare.str.fullmatch(r"0\d+|\d{19,}").any():
            return None
        if not self._is_all(present, fits["."] | fits[","], "a number"):
            return None
        mark = self._decimal_mark(present, bare, fits)
        bare = bare.str.replace("." if mark == "," else ",", "").str.replace(",", ".")
        bare = bare.str.removeprefix("+").reindex(column.index)
        whole = _whole_numbers(bare)
        return _floats(bare) if whole is None else whole

    def _is_all(self, present: pd.Series, fits: pd.Series, what: str) -> bool:
        # A few values that recur, as in 1, 2, 3 and "4+", are categories.
        most_levels = min(20, len(present) // 2)
        if not fits.all() and fits.mean() >= _MOSTLY and present[fits].nunique() > most_levels:
            row = fits.idxmin()
            raise self.table.error(
                self.table.frame.index.get_loc(row),
                f"'{present[row]}' in column '{present.name}' is not {what}, as the other cells "
                "are. Correct it, empty it, or --drop the column.",
            )
        return bool(fits.all())

    def _decimal_mark(self, present: pd.Series, bare: pd.Series, fits: dict[str, pd.Series]) -> str:
        """Whether 1,200 is above a thousand: its column decides, or else the rest of the table."""
        possible = [mark for mark in fits if fits[mark].all()]
        marked = bare.str.contains("[.,]")
        if len(possible) == 2 and marked.any():
            possible = self._marks_elsewhere or self._usual_marks(bare)
        if len(possible) == 1 or not marked.any():
            return possible[0]
        row = (marked if possible else ~fits["."]).idxmax()
        raise self.table.error(
            self.table.frame.index.get_loc(row),
            f"in '{present[row]}' (column '{present.name}') it is unclear which mark sets off "
            "decimals. Write the column with decimal points and no thousands separator.",
        )

    def _usual_marks(self, bare: pd.Series) -> list[str]:
        unclear = self.separator != "," and bare.str.contains(",").any()
        return [".", ","] if unclear else ["."]

    @cached_property
    def _marks_elsewhere(self) -> list[str]:
        cells = _bare(pd.Series(self.table.frame.head(200).stack().dropna().unique(), dtype="str"))
        point, comma = (cells.str.fullmatch(_NUMBER[mark]) for mark in ".,")
        proofs = {".": point & ~comma, ",": comma & ~point}
        return [mark for mark, proof in proofs.items() if proof.any()]
