"""To and from networkx."""

from dataclasses import replace
from typing import Any

import networkx as nx
import pandas as pd

from evengraph.graph.graph import Graph
from evengraph.graph.records import records_of
from evengraph.graph.roles import Roles
from evengraph.interop.carried import KEY, carried, carry, roles_with, types_of, with_types
from evengraph.interop.pandas import from_pandas


def from_networkx(network: Any, roles: Roles) -> Graph:
    """The node keys become the id column, which `id` names."""
    facts = carried(network.graph.get(KEY))
    old_id = facts.get("roles", {}).get("id")
    name, ends = roles.id or old_id or "id", facts.get("ends", ("source", "target"))
    nodes, edges = records_of(network, name, ends)
    if facts:
        types = {name if old == old_id else old: kind for old, kind in facts["nodes"].items()}
        nodes, edges = with_types(nodes, types), with_types(edges, facts["edges"])
        if not (roles.id or old_id) and list(network) == list(range(len(network))):
            nodes = nodes.drop(columns=name)  # the keys are only the row numbers that it left with
    roles = replace(roles_with(roles, facts, nodes.columns), source=ends[0], target=ends[1])
    graph = from_pandas(nodes, edges, roles)
    return replace(graph, roles=replace(graph.roles, source=None, target=None))


def to_networkx(graph: Graph) -> Any:
    """A blank cell gives no attribute."""
    id_name, values = graph.roles.id, graph.edge_values
    keys = (graph.ids if id_name is None else graph.nodes[id_name]).tolist()
    facts = carry(
        graph, ends=graph.edge_columns, nodes=types_of(graph.nodes), edges=types_of(values)
    )
    network = nx.Graph(**{KEY: facts})
    network.add_nodes_from(zip(keys, _rows(graph.nodes.drop(columns=id_name or [])), strict=True))
    network.add_edges_from(
        (keys[one], keys[other], row)
        for (one, other), row in zip(graph.pairs.tolist(), _rows(values), strict=True)
    )
    return network


def _rows(frame: pd.DataFrame) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [{} for _ in range(len(frame))]
    for name, column in frame.items():
        present = column.dropna()
        for at, value in zip(present.index, present.tolist(), strict=True):
            rows[at][name] = value
    return rows
