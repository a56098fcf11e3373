"""Columns of any type as a matrix of finite numbers, the same way for every graph."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
from pandas.api import types

from evengraph.errors import InputError, listing
from evengraph.graph.arrays import Floats
from evengraph.graph.blocks import blocks
from evengraph.graph.spelling import Value, codes_among, key, levels, match_columns

type ColumnKind = Literal["number", "date", "category"]

MOST_CATEGORIES = 64  # the commonest get a column each
LEAST_CATEGORY_ROWS = 3  # rarer values, such as names, identify a node and teach nothing

_FURTHEST = 1e9  # standard deviations; keeps a later, absurd value within single precision
_DATES = {"date", "datetime", "datetime64"}
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "timedelta64"}


def kind_of(column: pd.Series) -> ColumnKind:
    held = types.infer_dtype(column)
    if held in _NUMBERS:
        return "number"
    if held in _DATES:
        return "date"
    if held == "mixed" and not column.map(types.is_hashable).all():
        raise InputError(
            f"Column '{column.name}' holds lists. Spread it over several columns, or --drop it."
        )
    return "category"


def numbers_in(column: pd.Series, kind: ColumnKind) -> Floats:
    """Numbers, or dates as seconds since 1970. A blank or an infinity is NaN."""
    if kind == "date":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
    if types.is_timedelta64_dtype(column):
        column = column.dt.total_seconds()
    values = column.to_numpy(np.float64, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


@dataclass(frozen=True)
class Coding:
    """How one column becomes one or more columns of the matrix."""

    column: str
    kind: ColumnKind
    mean: float = 0.0
    spread: float = 1.0
    flag: bool = False  # all 0 or 1, and left so
    blanks: bool = False  # a further column marks the blanks
    categories: tuple[Value, ...] = ()

    @classmethod
    def of(cls, column: pd.Series) -> Self | None:
        """None for a column that tells no node from another, or every node from every other."""
        name, kind = str(column.name), kind_of(column)
        if kind == "category":
            found = levels(column)
            kept = found.commonest(MOST_CATEGORIES, LEAST_CATEGORY_ROWS)
            kept = kept[found.counts[kept] < len(column)]
            categories = tuple(found.values[code] for code in kept)
            return cls(name, kind, categories=categories) if categories else None
        return cls.of_numbers(name, kind, numbers_in(column, kind))

    @classmethod
    def of_numbers(cls, name: str, kind: ColumnKind, values: Floats) -> Self | None:
        present = values[np.isfinite(values)] if values.dtype.kind == "f" else values
        blanks = len(present) < len(values)
        varies = len(present) > 0 and float(present.min()) < float(present.max())
        if not len(present) or not (varies or blanks):
            return None
        flag = bool(((present == 0) | (present == 1)).all())
        present = present.astype(np.float64, copy=False)
        spread = float(present.std()) if varies else 1.0
        return cls(name, kind, float(present.mean()), spread, flag, blanks)

    @property
    def names(self) -> list[str]:
        if self.kind == "category":
            return [f"{self.column} = {category}" for category in self.categories]
        return [self.column, f"{self.column} is blank"][: 1 + self.blanks]

    @property
    def width(self) -> int:
        return len(self.categories) if self.kind == "category" else 1 + self.blanks

    def apply(self, column: pd.Series) -> Floats:
        """One row for each output column. A category that fitting never saw is all zero."""
        if self.kind == "category":
            return codes_among(column, self.categories) == np.arange(self.width)[:, None]
        return self.apply_to_numbers(self._numbers(column))

    def apply_to_numbers(self, values: Floats) -> Floats:
        if self.flag and not self.blanks and values.dtype.itemsize == 1:
            return values[None]  # nothing to fill in or to clip, so it stays small
        values = values.astype(np.float64, copy=False)
        blank = ~np.isfinite(values)
        values = np.where(blank, self.mean, values)
        if not self.flag:
            values = (values - self.mean) / self.spread
        values = values.clip(-_FURTHEST, _FURTHEST)
        return np.stack([values, blank]) if self.blanks else values[None]

    def _numbers(self, column: pd.Series) -> Floats:
        if kind_of(column) == self.kind:
            return numbers_in(column, self.kind)
        # One file may spell out what another stores as numbers, and an empty column has no type.
        found = levels(column)
        spelt = pd.Series([key(value) for value in found.values], dtype="str")
        numbers = pd.to_numeric(spelt.replace({"false": "0", "true": "1"}), errors="coerce")
        odd = spelt if self.kind == "date" else spelt[numbers.isna()]
        if len(odd):
            raise InputError(
                f"Column '{column.name}' held {self.kind}s in training, and here it holds "
                f"{listing(odd, 3)}. Give it the same type."
            )
        return np.append(numbers.to_numpy(float), np.nan)[found.codes]


@dataclass(frozen=True)
class Encoder:
    """Numbers and dates are standardised, 0/1 columns stay, and categories are spread out."""

    codings: tuple[Coding, ...]

    @classmethod
    def fit(cls, nodes: pd.DataFrame, columns: list[str]) -> Self:
        codings = []
        for run, block in blocks(nodes, columns):
            if block is None:
                codings.append(Coding.of(nodes[columns[run.start]]))
            else:
                named = zip(columns[run], np.ascontiguousarray(block), strict=True)
                codings += [Coding.of_numbers(name, "number", values) for name, values in named]
        return cls(tuple(filter(None, codings)))

    @property
    def columns(self) -> list[str]:
        return [coding.column for coding in self.codings]

    @property
    def category_columns(self) -> list[str]:
        return [coding.column for coding in self.codings if coding.kind == "category"]

    @property
    def names(self) -> list[str]:
        """One for each column of the matrix."""
        return [name for coding in self.codings for name in coding.names]

    def encode(self, nodes: pd.DataFrame) -> Floats:
        matrix = np.empty((len(nodes), sum(coding.width for coding in self.codings)), np.float32)
        start = 0
        for rows in self._transposed(nodes):
            matrix[:, start : start + len(rows)] = rows.T
            start += len(rows)
        return matrix

    def encode_sparse(self, nodes: pd.DataFrame) -> sp.csr_array:
        """The values of `encode`, without ever holding the dense matrix."""
        parts = [sp.csr_array((0, len(nodes)), dtype=np.float32)]
        for rows in self._transposed(nodes):
            filled = np.flatnonzero(rows != 0)
            places = tuple(at.astype(np.int32) for at in np.unravel_index(filled, rows.shape))
            values = rows.ravel()[filled].astype(np.float32)
            parts.append(sp.csr_array((values, places), shape=rows.shape))
        return sp.vstack(parts, format="csr").T.tocsr()

    def _transposed(self, nodes: pd.DataFrame) -> Iterator[Floats]:
        """The matrix's columns as rows, a few at a time."""
        found = match_columns(nodes.columns, self.columns)
        missing = [name for name, match in zip(self.columns, found, strict=True) if match is None]
        if missing:
            raise InputError(
                f"The node table lacks {listing(missing)}, which the model reads. "
                "Add each as a column; its cells may be empty."
            )
        names = list(filter(None, found))
        for run, block in blocks(nodes, names):
            yield np.concatenate(
                [
                    coding.apply(nodes[name])
                    if block is None or coding.kind != "number"
                    else coding.apply_to_numbers(block[at])
                    for at, (coding, name) in enumerate(
                        zip(self.codings[run], names[run], strict=True)
                    )
                ]
            )

    def state(self) -> list[dict[str, Any]]:
        return [asdict(coding) for coding in self.codings]

    @classmethod
    def from_state(cls, state: list[dict[str, Any]]) -> Self:
        codings = (Coding(**one) for one in state)
        return cls(tuple(replace(one, categories=tuple(one.categories)) for one in codings))
