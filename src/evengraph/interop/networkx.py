"""To and from networkx."""

from typing import Any, Unpack

import pandas as pd

from evengraph.graph.graph import Graph
from evengraph.graph.roles import RoleOptions
from evengraph.interop import optional


def from_networkx(network: Any, **roles: Unpack[RoleOptions]) -> Graph:
    """The node keys become the id column, which `id` names."""
    name = roles.get("id") or "id"
    nodes = pd.DataFrame([{name: node, **values} for node, values in network.nodes(data=True)])
    edges = pd.DataFrame(list(network.edges()), columns=["source", "target"])
    return Graph.from_pandas(nodes.assign(**{name: list(network)}), edges, **roles)


def to_networkx(graph: Graph) -> Any:
    network = optional.networkx().Graph()
    columns = graph.nodes.drop(columns=graph.roles.id or [])
    network.add_nodes_from(zip(graph.ids.tolist(), columns.to_dict("records"), strict=True))
    network.add_edges_from(graph.edges.itertuples(index=False))
    return network
