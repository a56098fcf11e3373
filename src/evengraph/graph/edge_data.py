"""The edge table's other columns, such as a weight or a time."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.features import kind_of, numbers_in
from evengraph.graph.splits import parts_in
from evengraph.graph.table import Table


@dataclass(frozen=True, eq=False)
class EdgeData:
    table: Table  # a row for each line of the edge list that is not a self-loop
    edges: Ints  # each row's position among the distinct pairs
    adjacency: sp.csr_array  # the edges that it describes

    @classmethod
    def of(cls, table: Table, pairs: Ints, adjacency: sp.csr_array) -> Self:
        kept = pairs[:, 0] != pairs[:, 1]
        ends = np.sort(pairs[kept], axis=1).astype(np.int64)
        edges = np.unique(ends[:, 0] * adjacency.shape[0] + ends[:, 1], return_inverse=True)[1]
        return cls(replace(table, frame=table.frame[kept]), edges, adjacency)

    @cached_property
    def values(self) -> pd.DataFrame:
        """A row for each distinct edge: its first, but with the earliest of any dates."""
        frame = self.table.frame
        first = frame.iloc[np.unique(self.edges, return_index=True)[1]].reset_index(drop=True)
        for name, column in frame.items():
            if pd.api.types.is_datetime64_any_dtype(column):
                first[name] = column.groupby(self.edges).min()
        return first

    def parts(self, name: str) -> Ints:
        """Each edge's part of the user's split. All rows of an edge must agree."""
        column = self.table.column(name)
        by_row, parts = parts_in(self.table.frame[column]), np.full(self.adjacency.nnz // 2, -1)
        np.maximum.at(parts, self.edges, by_row)
        if (differs := (by_row >= 0) & (by_row != parts[self.edges])).any():
            raise self.table.error(
                int(differs.argmax()),
                f"another row puts this edge in another part of '{column}'. Edges have no "
                "direction, so give both rows the same part.",
            )
        return parts

    def times(self, name: str) -> Floats:
        column = self.table.frame[self.table.column(name)]
        kind = kind_of(column)
        if kind == "category" and column.notna().any():
            at = int((column.notna() & pd.to_numeric(column, errors="coerce").isna()).argmax())
            raise self.table.error(
                at,
                f"'{column.iloc[at]}' in column '{column.name}' is text. Give each edge's time as "
                "a date or a number.",
            )
        times = numbers_in(column, kind)
        if (blank := np.isnan(times)).any():
            raise self.table.error(
                int(blank.argmax()),
                f"column '{column.name}' is empty. Fill in the time, or remove the row.",
            )
        earliest = np.full(self.adjacency.nnz // 2, np.inf)
        np.minimum.at(earliest, self.edges, times)
        return earliest
