"""Changes to a graph's node table, in the user's own ids, names and units."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evengraph.errors import InputError
from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.features import Coding, Encoder, kind_of
from evengraph.graph.graph import Graph


def among(graph: Graph, rows: Ints) -> Graph:
    """The graph of these rows alone."""
    if len(rows) == len(graph):
        return graph
    nodes, roles = graph.nodes, graph.roles
    if roles.id is None:  # row numbers named the nodes, and they are about to shift
        nodes, roles = nodes.assign(id=graph.ids)[["id", *nodes.columns]], replace(roles, id="id")
    return replace(
        graph,
        nodes=nodes.iloc[rows].reset_index(drop=True),
        ids=graph.ids[rows],
        adjacency=graph.adjacency[rows][:, rows],
        roles=roles,
        groups=replace(graph.groups, codes=graph.groups.codes[rows]),
        labels=graph.labels and replace(graph.labels, codes=graph.labels.codes[rows]),
    )


def flattened(graph: Graph, columns: list[str]) -> Graph:
    """Every node gets the same value in these columns: the median, or the commonest category."""

    def typical(column: pd.Series) -> pd.Series:
        present = column.dropna()
        if kind_of(column) == "category":
            row = (present == present.value_counts().idxmax()).idxmax()
        else:
            row = present.sort_values().index[(len(present) - 1) // 2]
        return column.iloc[np.full(len(column), row)].reset_index(drop=True)

    return _with_columns(graph, {name: {name: typical(graph.nodes[name])} for name in columns})


def decoded(graph: Graph, encoder: Encoder, matrix: Floats) -> Graph:
    """The graph whose features are an encoded matrix. A category becomes a column a value."""
    replaced, columns = {}, iter(matrix.T)
    for coding in encoder.codings:
        new = {name: pd.Series(next(columns)) for name in coding.names}
        if coding.kind != "category":
            new[coding.column] = _in_units(new[coding.column], coding, graph.nodes[coding.column])
        replaced[coding.column] = new
    return _with_columns(graph, replaced)


def _in_units(values: pd.Series, coding: Coding, original: pd.Series) -> pd.Series:
    if not coding.flag:
        values = values.astype(np.float64) * coding.spread + coding.mean
    if coding.kind != "date":
        return values
    dates = pd.to_datetime(values.round(), unit="s", utc=True)
    return dates.dt.tz_convert(getattr(original.dtype, "tz", None))


def _with_columns(graph: Graph, replaced: dict[str, dict[str, pd.Series]]) -> Graph:
    """Puts each group of new columns where the one that it replaces stood."""
    columns: dict[str, pd.Series] = {}
    for old, column in graph.nodes.items():
        new = replaced.get(old, {old: column})
        for name in new.keys() & columns.keys():
            raise InputError(f"The transform writes a column '{name}'. Rename the one so named.")
        columns |= new
    return replace(graph, nodes=pd.DataFrame(columns))
