"""To and from SciPy's sparse matrices."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from evengraph.errors import InputError
from evengraph.graph.features import kind_of
from evengraph.graph.graph import Graph
from evengraph.graph.roles import Roles
from evengraph.graph.table import Table
from evengraph.interop.carried import KEY, carried, roles_with
from evengraph.interop.matrices import columns_of, graph_by_rows


def from_scipy(adjacency: Any, nodes: pd.DataFrame | None, features: Any, roles: Roles) -> Graph:
    matrix = sp.csr_array(adjacency)
    size = matrix.shape[0]
    if matrix.shape != (size, size):
        raise InputError(f"The adjacency matrix has shape {matrix.shape}. It must be square.")
    nodes = pd.DataFrame({roles.id or "id": range(size)}) if nodes is None else nodes
    parts = {"nodes": Table.of(nodes, "The node table").frame.reset_index(drop=True)}
    if features is not None:
        parts["features"] = columns_of("x", features)
    for name, part in parts.items():
        if len(part) != size:
            raise InputError(
                f"`{name}` has {len(part):,} rows and the adjacency matrix {size:,}. Give both a "
                "row for each node, in the same order."
            )
    symmetric = (matrix != matrix.T).nnz == 0
    rows, columns, weights = sp.find(sp.triu(matrix) if symmetric else matrix)
    values = pd.DataFrame({} if (weights == 1).all() else {"weight": weights})
    table = pd.concat(parts.values(), axis=1)
    roles = roles_with(roles, carried(nodes.attrs.get(KEY)), table.columns)
    return graph_by_rows(table, np.column_stack([rows, columns]), values, roles)


def to_scipy(graph: Graph, weight: str | None) -> sp.csr_array:
    if weight is None:
        return graph.adjacency.copy()
    table = Table(graph.edge_values, "The edge table")
    column = table.frame[table.column(weight)]
    if kind_of(column) != "number" or column.isna().any():
        raise InputError(f"Edge column '{column.name}' needs a number for every edge.")
    upper = sp.csr_array((column.to_numpy(), tuple(graph.pairs.T)), shape=graph.adjacency.shape)
    return upper + upper.T
