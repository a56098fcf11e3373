"""To and from PyTorch Geometric."""

from typing import Any, Unpack

import numpy as np
import pandas as pd
import torch

from evengraph.graph.features import Encoder
from evengraph.graph.graph import Graph
from evengraph.graph.roles import RoleOptions
from evengraph.interop import optional


def from_pyg(data: Any, **roles: Unpack[RoleOptions]) -> Graph:
    """Each node tensor becomes a column of its name, or several: `x0`, `x1` and so on.

    Masks such as `train_mask` are kept as columns, but are not features.
    """
    columns: dict[str, Any] = {}
    for name in data.node_attrs():
        values = data[name]
        values = values.detach().cpu().to_dense() if torch.is_tensor(values) else values
        table = np.asarray(values).reshape(data.num_nodes, -1).T
        single = len(table) == 1 and name != "x"
        columns |= {name if single else f"{name}{at}": one for at, one in enumerate(table)}
    edges = None if data.edge_index is None else pd.DataFrame(data.edge_index.T.cpu().numpy())
    nodes = pd.DataFrame(columns)
    if edges is not None and (ids := columns.get(roles.get("id") or "id")) is not None:
        edges = edges.apply(lambda rows: ids[rows])
    graph = Graph.from_pandas(nodes, edges, **roles)
    return graph.without(*(name for name in graph.feature_columns if "_mask" in name))


def to_pyg(graph: Graph) -> Any:
    """`x` holds the encoded features; `group` and `y` hold codes, with -1 for unknown."""
    features = Encoder.fit(graph.nodes, graph.feature_columns).encode(graph.nodes)
    data = optional.pyg_data().Data(
        x=torch.from_numpy(features),
        edge_index=torch.tensor(np.array(graph.adjacency.nonzero()), dtype=torch.long),
        group=torch.tensor(graph.groups.codes),
    )
    if (labels := graph.labels) is not None:
        data.y = torch.tensor(np.where(labels.known, labels.outcomes(labels.codes), -1))
    return data
