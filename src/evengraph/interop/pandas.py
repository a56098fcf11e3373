"""To and from pandas."""

import pandas as pd

from evengraph.graph.graph import Graph
from evengraph.graph.roles import Roles
from evengraph.graph.table import Table
from evengraph.interop.carried import KEY, carried, carry, roles_with


def from_pandas(nodes: pd.DataFrame, edges: pd.DataFrame | None, roles: Roles) -> Graph:
    table = Table.of(nodes, "The node table")
    roles = roles_with(roles, carried(nodes.attrs.get(KEY)), table.frame.columns)
    edge_table = None if edges is None else Table.of(edges, "The edge table")
    return Graph.from_tables(table, edge_table, roles)


def to_pandas(graph: Graph) -> tuple[pd.DataFrame, pd.DataFrame]:
    nodes = graph.nodes.copy(deep=False)
    nodes.attrs[KEY] = carry(graph)
    return nodes, graph.edges.join(graph.edge_values)
