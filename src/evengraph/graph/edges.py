"""Edge lists and the adjacency matrix."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from evengraph.errors import InputError, listing
from evengraph.graph.arrays import Ints
from evengraph.graph.edge_data import EdgeData
from evengraph.graph.ids import locate
from evengraph.graph.roles import Roles
from evengraph.graph.spelling import match_column
from evengraph.graph.table import Table


def adjacency_of(pairs: Ints, size: int) -> sp.csr_array:
    """The symmetric 0/1 matrix of (m, 2) row numbers. Repeats merge and self-loops go."""
    pairs = pairs[pairs[:, 0] != pairs[:, 1]].astype(np.int32)
    ends = (np.concatenate([pairs[:, 0], pairs[:, 1]]), np.concatenate([pairs[:, 1], pairs[:, 0]]))
    matrix = sp.csr_array((np.ones(2 * len(pairs), np.float32), ends), shape=(size, size))
    matrix.data[:] = 1
    return matrix


def pairs_of(adjacency: sp.csr_array) -> Ints:
    """Each edge once, as (m, 2) row numbers in order, the smaller first."""
    rows = np.repeat(np.arange(adjacency.shape[0]), np.diff(adjacency.indptr))
    upper = rows < adjacency.indices
    return np.column_stack([rows[upper], adjacency.indices[upper]])


def mean_matrix(adjacency: sp.csr_array) -> sp.csr_array:
    """D⁻¹(A + I): multiplying by it averages each node with its neighbours."""
    looped = adjacency + sp.eye_array(adjacency.shape[0], format="csr")
    return sp.diags_array(1 / looped.sum(axis=1)) @ looped


def normalised_matrix(adjacency: sp.csr_array) -> sp.csr_array:
    """D^-½(A + I)D^-½, the symmetric matrix of a graph convolution."""
    looped = adjacency + sp.eye_array(adjacency.shape[0], dtype=np.float32, format="csr")
    scale = sp.diags_array(looped.sum(axis=1) ** -0.5)
    return (scale @ looped @ scale).tocsr()


class EdgeList(NamedTuple):
    adjacency: sp.csr_array
    columns: tuple[str, str]
    data: EdgeData | None
    notes: tuple[str, ...]


def read_edges(table: Table, ids: pd.Index, roles: Roles) -> EdgeList:
    source, target = _end_columns(table, roles)
    pairs = np.column_stack([locate(table, end, ids) for end in (source, target)])
    adjacency = adjacency_of(pairs, len(ids))
    loops = int((pairs[:, 0] == pairs[:, 1]).sum())
    repeats = len(pairs) - loops - adjacency.nnz // 2
    unused = [name for name in table.frame.columns if name not in (source, target)]
    notes = (
        f"Repeated edges merged (edges are undirected): {repeats:,}." if repeats else "",
        f"Self-loops dropped: {loops:,}." if loops else "",
        f"Edge columns not used as features: {listing(unused)}." if unused else "",
    )
    others = replace(table, frame=table.frame[unused])
    data = EdgeData.of(others, pairs, adjacency) if unused else None
    return EdgeList(adjacency, (source, target), data, tuple(filter(None, notes)))


def _end_columns(table: Table, roles: Roles) -> tuple[str, str]:
    columns = list(table.frame.columns)
    if len(columns) < 2:
        raise InputError(f"{table.name} has one column. An edge list needs two: source and target.")
    source, target = (
        table.column(asked) if asked else match_column(columns, usual)
        for asked, usual in ((roles.source, "source"), (roles.target, "target"))
    )
    if not (roles.source or roles.target or (source and target)):
        return columns[0], columns[1]
    if source == target:
        raise InputError(f"--source and --target both name '{source}'. Name two columns.")
    others = (name for name in columns if name not in (source, target))
    return source or next(others), target or next(others)
