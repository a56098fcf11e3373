"""Graphs that come as matrices, where a node is its row number."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from evengraph.errors import InputError
from evengraph.graph.arrays import Ints
from evengraph.graph.edges import read_edges
from evengraph.graph.graph import Graph
from evengraph.graph.roles import Roles
from evengraph.graph.table import Table


def columns_of(prefix: str, matrix: Any) -> pd.DataFrame:
    """The columns `x0`, `x1`… A sparse matrix of 0 and 1 takes one byte for each cell."""
    if sp.issparse(matrix):
        matrix = sp.csc_array(matrix, copy=True)
        matrix.sum_duplicates()
        flags = ((matrix.data == 0) | (matrix.data == 1)).all()
        dense = (matrix.astype(np.uint8) if flags else matrix).toarray()
    else:
        dense = np.array(matrix, order="F").reshape(len(matrix), -1)
    return pd.DataFrame(dense, copy=False).add_prefix(prefix)


def graph_by_rows(nodes: pd.DataFrame, pairs: Ints, values: pd.DataFrame, roles: Roles) -> Graph:
    """A graph whose (m, 2) `pairs` are row numbers, even if the node table has ids."""
    graph = Graph.from_tables(Table.of(nodes, "The node table"), None, roles)
    if len(pairs) and not 0 <= pairs.min() <= pairs.max() < len(graph):
        raise InputError(f"An edge names a row outside the {len(graph):,} nodes. Remove it.")
    ends = Roles(source="source row", target="target row")  # `values` may have a `source`
    edges = pd.concat([pd.DataFrame(pairs, columns=[ends.source, ends.target]), values], axis=1)
    read = read_edges(Table.of(edges, "The edge table"), pd.RangeIndex(len(graph)), ends)
    clash = not set(graph.edge_columns).isdisjoint(values.columns)
    return replace(
        graph,
        adjacency=read.adjacency,
        edge_columns=read.columns if clash else graph.edge_columns,
        edge_data=read.data,
        notes=graph.notes + read.notes,
    )
