"""To and from PyTorch Geometric, and evengraph's transforms as its own."""

import re
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch

from evengraph.errors import InputError, listing
from evengraph.graph.arrays import Floats
from evengraph.graph.features import Encoder, kind_of, numbers_in
from evengraph.graph.graph import Graph
from evengraph.graph.roles import Roles
from evengraph.graph.spelling import plain
from evengraph.interop import optional
from evengraph.interop.carried import KEY, carried, carry, roles_with, with_types
from evengraph.interop.matrices import columns_of, graph_by_rows
from evengraph.interop.pyg_transform import as_transform as as_transform
from evengraph.interop.tensors import array_of, check_data, pairs_in


def from_pyg(data: Any, roles: Roles) -> Graph:
    """Each node or edge tensor becomes a column of its name, or several: `x0`, `x1` and so on.

    Masks such as `train_mask` are kept as columns, but are not features. What `to_pyg` made gets
    its ids back, and unless `sensitive` or `label` is given, its names and roles too.
    """
    check_data(data)
    facts = carried(getattr(data, KEY, None))
    nodes = _table(data, data.node_attrs(), data.num_nodes)
    links = [name for name in data.edge_attrs() if "index" not in name]
    edges = _table(data, links, data.num_edges)
    if facts:
        named = not (roles.sensitive or roles.label)
        coded = {name: how for name, how in facts["nodes"].items() if named or name == "id"}
        width = data.num_node_features
        if named and len(facts["x"]) == width:
            nodes = nodes.rename(columns={f"x{at}": name for at, name in enumerate(facts["x"])})
        if not named and "id" in coded:
            coded["id"] |= {"name": "id"}
        nodes, edges = _decoded(nodes, coded), _decoded(edges, facts["edges"])
        roles = roles_with(roles, facts, nodes.columns) if named else roles
    if nodes.columns.empty:
        nodes = nodes.reset_index(names="id")
    graph = graph_by_rows(nodes, pairs_in(data), edges, roles)
    return graph.without(*(name for name in graph.feature_columns if "_mask" in name))


def _table(data: Any, names: list[str], size: int) -> pd.DataFrame:
    parts = [pd.DataFrame(index=pd.RangeIndex(size))]
    for name in names:
        values = array_of(data[name])
        part = columns_of(name, values)
        single = part.shape[1] == 1 and name != "x" and (name != "edge_attr" or values.ndim == 1)
        parts.append(part.set_axis([name], axis=1) if single else part)
    return pd.concat(parts, axis=1)


def _decoded(frame: pd.DataFrame, coded: dict[str, dict[str, Any]]) -> pd.DataFrame:
    for name, how in coded.items():
        if name not in frame:
            continue
        column = frame[name]
        if "values" in how:
            column = pd.Series(pd.array(how["values"]).take(column.to_numpy(), allow_fill=True))
        elif how.get("date"):
            column = pd.to_datetime(column, unit="s", utc=True)
            column = column if "," in how["type"] else column.dt.tz_localize(None)
        frame = frame.assign(**with_types(column.to_frame(name), {name: how["type"]}))
    return frame.rename(columns={name: how["name"] for name, how in coded.items()})


def to_pyg(graph: Graph, raw: bool) -> Any:
    data, roles = optional.pyg_data().Data(), graph.roles
    features, names = _features(graph, raw)
    data.x = torch.from_numpy(features)
    # Each edge's number from 1, in both directions and in the order of `edge_index`.
    numbers = np.arange(1, graph.edge_count + 1)
    upper = sp.csr_array((numbers, tuple(graph.pairs.T)), shape=graph.adjacency.shape)
    both = (upper + upper.T).tocoo()
    data.edge_index = torch.tensor(np.array(both.coords), dtype=torch.long)

    nodes: dict[str, dict[str, Any]] = {}
    data.group = torch.tensor(graph.groups.codes)
    sensitive = " & ".join(roles.sensitive) or "group"
    nodes["group"] = {"name": sensitive, "values": graph.groups.names, "type": "str"}
    positive = None
    if (labels := graph.labels) is not None:
        data.y = torch.tensor(np.where(labels.known, labels.outcomes(labels.codes), -1))
        classes = list(labels.classes)
        if labels.positive is not None:
            positive = classes.pop(labels.positive)
            classes = [classes[0], positive] if len(classes) == 1 else ["other", str(positive)]
        kind = str(graph.nodes[roles.label].dtype)
        nodes["y"] = {"name": roles.label, "values": classes, "type": kind}
    if roles.id:
        data.id, nodes["id"] = _coded(graph.ids.to_series(name=roles.id))
    for name in roles.drop:
        if name.endswith("_mask") and graph.nodes[name].dtype == bool:
            data[name] = torch.tensor(graph.nodes[name].to_numpy())

    edges, values = {}, graph.edge_values.take(both.data - 1)
    if stacked := [name for name in values if re.fullmatch(r"edge_attr\d+", name)]:
        data.edge_attr = torch.tensor(values[stacked].to_numpy())
    for name, column in values.drop(columns=stacked).items():
        # PyG tells an edge's attribute by its prefix, and shifts any whose name has these words.
        own = "edge_" + re.sub(
            "index|batch", lambda word: word[0].title(), name.removeprefix("edge_")
        )
        data[own], edges[own] = _coded(column)
    if "edge_weight" in edges and edges["edge_weight"].keys() == {"name", "type"} and not raw:
        data.edge_weight = data.edge_weight.float()  # as its layers expect
    kept = {"sensitive": [sensitive], "label": roles.label, "positive": positive, "id": roles.id}
    data[KEY] = carry(graph, roles=kept, x=names, nodes=nodes, edges=edges)
    return data


def _features(graph: Graph, raw: bool) -> tuple[Floats, list[str]]:
    if not raw:
        encoder = Encoder.fit(graph.nodes, graph.feature_columns)
        return encoder.encode(graph.nodes), encoder.names
    table = graph.nodes[graph.feature_columns]
    if others := table.select_dtypes(exclude=["number", "bool"]).columns.tolist():
        raise InputError(f"{listing(others)} must be encoded. Leave raw=True out, or drop them.")
    wide = (table.dtypes == np.float64).all()
    matrix = table.to_numpy(np.float64 if wide else np.float32, na_value=np.nan)
    return np.array(matrix, order="C"), graph.feature_columns


def _coded(column: pd.Series) -> tuple[torch.Tensor, dict[str, Any]]:
    """Numbers as they are, dates as seconds and anything else as codes, and how to undo that."""
    how: dict[str, Any] = {"name": column.name, "type": str(column.dtype)}
    if kind_of(column) == "date":
        return torch.tensor(numbers_in(column, "date")), how | {"date": True}
    if isinstance(column.dtype, np.dtype) and np.can_cast(column.dtype, np.int64):
        return torch.tensor(column.to_numpy(bool if column.dtype == bool else np.int64)), how
    if pd.api.types.is_float_dtype(column):
        return torch.tensor(column.to_numpy(na_value=np.nan)), how
    codes, values = pd.factorize(column)
    return torch.tensor(codes), how | {"values": [*map(plain, values)]}
