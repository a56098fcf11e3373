"""The graph that every other part of the package works on."""

from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, Unpack

import numpy as np
import pandas as pd
import scipy.sparse as sp

from evengraph.errors import InputError
from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.blocks import is_plain
from evengraph.graph.edge_data import EdgeData
from evengraph.graph.edges import adjacency_of, pairs_of, read_edges
from evengraph.graph.groups import Groups
from evengraph.graph.ids import likely_id, node_ids
from evengraph.graph.labels import Labels
from evengraph.graph.roles import RoleOptions, Roles
from evengraph.graph.table import Table

type TableFormat = Literal["csv", "parquet", "xlsx"]


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A node table, undirected edges, and the roles of the columns. Methods return new graphs.

    Make one with `read_graph`, `from_pandas`, `from_networkx`, `from_scipy` or `from_pyg`.
    """

    nodes: pd.DataFrame  # every column, as the user gave it; rows are numbered from 0
    ids: pd.Index
    adjacency: sp.csr_array  # symmetric, 0/1, with an empty diagonal
    roles: Roles
    groups: Groups
    labels: Labels | None
    edge_columns: tuple[str, str] = ("source", "target")
    notes: tuple[str, ...] = ()  # what reading merged, dropped or assumed
    table_format: TableFormat = "parquet"
    sources: tuple[Path, ...] = ()  # the files that it was read from
    edge_data: EdgeData | None = None

    def __post_init__(self) -> None:
        # However the edges were replaced, the old ones' columns no longer line up.
        if self.edge_data is not None and self.edge_data.adjacency is not self.adjacency:
            object.__setattr__(self, "edge_data", None)

    @classmethod
    def from_tables(cls, nodes: Table, edges: Table | None, roles: Roles) -> Self:
        if nodes.frame.empty:
            raise InputError(f"{nodes.name} has no rows. It needs one for each node.")
        roles = roles.found_in(nodes)
        ids = node_ids(nodes, roles.id)
        frame = nodes.frame.reset_index(drop=True)
        groups = Groups.of(frame, roles)
        labels = None
        if roles.label:
            labels = Labels.of(frame[roles.label], roles.positive, roles.unlabelled)
        notes = groups.notes + (labels.notes if labels else ())
        if roles.id is None:
            notes += ("There is no id column, so nodes are numbered by row, from 0.",)
        if edges is None:
            adjacency = adjacency_of(np.empty((0, 2), int), len(ids))
            return cls(frame, ids, adjacency, roles, groups, labels, notes=notes)
        try:
            adjacency, ends, data, edge_notes = read_edges(edges, ids, roles)
        except InputError as error:
            if roles.id is None and (likely := likely_id(nodes, edges)):
                raise InputError(f"{error} Try --id '{likely}'.") from error
            raise
        notes += edge_notes
        return cls(frame, ids, adjacency, roles, groups, labels, ends, notes, edge_data=data)

    @staticmethod
    def from_pandas(
        nodes: pd.DataFrame, edges: pd.DataFrame | None = None, **roles: Unpack[RoleOptions]
    ) -> Graph:
        """A graph from a node table and an edge list. The keywords are the command's flags."""
        from evengraph.interop.pandas import from_pandas

        return from_pandas(nodes, edges, Roles.of(**roles))

    @staticmethod
    def from_networkx(network: Any, **roles: Unpack[RoleOptions]) -> Graph:
        """A graph from networkx; the attributes of nodes and edges become columns."""
        from evengraph.interop.networkx import from_networkx

        return from_networkx(network, Roles.of(**roles))

    @staticmethod
    def from_scipy(
        adjacency: Any,
        nodes: pd.DataFrame | None = None,
        features: Any = None,
        **roles: Unpack[RoleOptions],
    ) -> Graph:
        """A graph from a square matrix, whose rows match those of `nodes` and `features`.

        `features`, sparse or dense, become `x0`, `x1`…, and entries other than 1 edge weights.
        """
        from evengraph.interop.scipy import from_scipy

        return from_scipy(adjacency, nodes, features, Roles.of(**roles))

    @staticmethod
    def from_pyg(data: Any, **roles: Unpack[RoleOptions]) -> Graph:
        """A graph from PyTorch Geometric; `x` and the other node tensors become columns."""
        from evengraph.interop.pyg import from_pyg

        return from_pyg(data, Roles.of(**roles))

    def to_pandas(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The node table, which carries the roles, and the edge table with all its columns."""
        from evengraph.interop.pandas import to_pandas

        return to_pandas(self)

    def to_scipy(self, weight: str | None = None) -> sp.csr_array:
        """The symmetric adjacency matrix, in the order of `ids`: 0/1, or an edge column."""
        from evengraph.interop.scipy import to_scipy

        return to_scipy(self, weight)

    def to_networkx(self) -> Any:
        from evengraph.interop.networkx import to_networkx

        return to_networkx(self)

    def to_pyg(self, *, raw: bool = False) -> Any:
        """`x` holds the features, encoded unless `raw`. In `group` and `y`, -1 is unknown."""
        from evengraph.interop.pyg import to_pyg

        return to_pyg(self, raw)

    def write(self, folder: str | PathLike[str], *, force: bool = False) -> None:
        """Writes `nodes.*` and `edges.*` in the table format that the graph was read from."""
        from evengraph.io.folders import write_graph

        write_graph(self, folder, force=force)

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return (
            f"<Graph: {len(self):,} nodes, {self.edge_count:,} edges, {len(self.groups)} groups, "
            f"{len(self.feature_columns):,} features>"
        )

    @property
    def edge_count(self) -> int:
        return self.adjacency.nnz // 2

    @property
    def degrees(self) -> Ints:
        return np.diff(self.adjacency.indptr)

    @cached_property
    def pairs(self) -> Ints:
        """Each edge once, as (m, 2) row numbers."""
        return pairs_of(self.adjacency)

    @property
    def edges(self) -> pd.DataFrame:
        """Each edge once, in the user's ids."""
        ends = zip(self.edge_columns, self.pairs.T, strict=True)
        return pd.DataFrame({name: self.ids[rows] for name, rows in ends})

    @property
    def edge_values(self) -> pd.DataFrame:
        """The edge table's other columns, with a row for each of `pairs`."""
        if self.edge_data is None:
            return pd.DataFrame(index=pd.RangeIndex(self.edge_count))
        return self.edge_data.values.copy(deep=False)

    def edge_times(self, column: str) -> Floats:
        """A number for each of `pairs`: dates as seconds, and for a repeated edge the earliest."""
        if self.edge_data is None:
            raise InputError(
                f"The edge table has no column '{column}', only the two ends. Add a column with "
                "each edge's date."
            )
        return self.edge_data.times(column)

    @cached_property
    def feature_columns(self) -> list[str]:
        """Every column that has no other role and is not empty."""
        taken = set(self.roles.taken())
        may_be_blank = [not is_plain(dtype, "biu") for dtype in self.nodes.dtypes]
        counts = self.nodes.loc[:, may_be_blank].count()
        taken.update(counts.index[counts == 0])
        return [name for name in self.nodes.columns.tolist() if name not in taken]

    def with_pairs(self, pairs: Ints) -> Self:
        """The same nodes with other edges, given as (m, 2) row numbers. Edge columns go."""
        return replace(self, adjacency=adjacency_of(pairs, len(self)))

    def without(self, *columns: str) -> Self:
        """The same graph, with these columns no longer features."""
        drop = tuple(dict.fromkeys(self.roles.drop + columns))
        return replace(self, roles=replace(self.roles, drop=drop))
