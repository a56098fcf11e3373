"""evengraph's transforms inside PyTorch Geometric's `Compose`, data sets and loaders."""

from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import torch

from evengraph.errors import InputError, suggestion
from evengraph.graph.arrays import Ints
from evengraph.graph.graph import Graph
from evengraph.graph.roles import Roles
from evengraph.interop.matrices import columns_of, graph_by_rows
from evengraph.interop.tensors import array_of, check_data, pairs_in
from evengraph.transforms import Transform


def as_transform(
    transform: Transform, sensitive: str = "group", seed: int | None = 0
) -> DataTransform:
    """A callable from `Data` to `Data`. `sensitive` names the attribute with each node's group.

    A negative group is unknown. Each call draws afresh, from `seed` or, with None, from torch's
    generator. Attributes follow their nodes and edges; an added edge has weight 1 and otherwise 0.
    """
    return DataTransform(transform, sensitive, seed)


@dataclass
class DataTransform:
    transform: Transform
    sensitive: str
    seed: int | None
    _rng: np.random.Generator = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self._rng = np.random.default_rng(self.seed)

    def __call__(self, data: Any) -> Any:
        graph = self._graph(data)
        changed = self.transform(graph, self._generator())
        rows = graph.ids.get_indexer(changed.ids)
        if (rows < 0).any():
            raise InputError("The transform made new nodes, which the other attributes lack.")
        data = copy(data)
        if data.edge_index is None:
            data.edge_index = torch.empty((2, 0), dtype=torch.long)
        if not np.array_equal(rows, np.arange(len(graph))):
            data = _among(data, rows)
        if data.x is not None and changed.nodes is not graph.nodes:
            data.x = _like(data.x, changed.nodes[_features(changed)].to_numpy())
        _rewire(data, changed)
        return data

    def _generator(self) -> np.random.Generator:
        # A loader's workers each start from a copy of this object, and would repeat its draws.
        if self.seed is None or torch.utils.data.get_worker_info() is not None:
            return np.random.default_rng([self.seed or 0, int(torch.randint(2**62, ()))])
        return self._rng

    def _graph(self, data: Any) -> Graph:
        check_data(data)
        if self.sensitive not in data.node_attrs():
            raise InputError(
                f"The graph has no node attribute '{self.sensitive}' with the groups. "
                f"{suggestion(self.sensitive, data.node_attrs())}"
            )
        groups = pd.Series(array_of(data[self.sensitive]).reshape(data.num_nodes))
        if groups.dtype.kind in "if":
            groups = groups.mask(groups < 0)
        # As text, so that more than a few numbered groups are not taken for a quantity.
        keys = pd.DataFrame({"group": groups.astype("str")}).reset_index(names="id")
        features = [] if data.x is None else [columns_of("x", array_of(data.x))]
        nodes = pd.concat([keys, *features], axis=1)
        return graph_by_rows(nodes, pairs_in(data), pd.DataFrame(), Roles(("group",)))


def _features(graph: Graph) -> list[str]:
    taken = set(graph.roles.taken())
    return [name for name in graph.nodes.columns if name not in taken]


def _like(old: torch.Tensor, values: Any) -> torch.Tensor:
    new = torch.tensor(np.ascontiguousarray(values), device=old.device)
    if old.is_floating_point() or (new.to(old.dtype) == new).all():
        new = new.to(old.dtype)
    else:
        new = new.float()
    new = new.reshape(len(new), *old.shape[1:]) if new.shape[1] == old.shape[1:].numel() else new
    return new if old.layout == torch.strided else new.to_sparse(layout=old.layout)


def _among(data: Any, rows: Ints) -> Any:
    """These nodes alone. Pairs to predict are renumbered, and go with either of their ends."""
    kept = torch.tensor(rows, device=data.edge_index.device)
    number = kept.new_full((data.num_nodes,), -1)
    number[kept] = torch.arange(len(kept), device=kept.device)
    rest, pairs = copy(data), {}
    for name in _link_labels(data):
        del rest[name]
        ends = number[data[name if name.endswith("_index") else f"{name}_index"]]
        values = ends if name.endswith("_index") else data[name]
        whole = (ends >= 0).all(dim=0)
        pairs[name] = values[:, whole] if name.endswith("_index") else values[whole]
    sparse = data.x is not None and data.x.layout != torch.strided
    if sparse:
        rest.x = data.x.to_sparse_coo()  # the only sparse layout whose rows can be selected
    rest = rest.subgraph(kept).update(pairs)
    if sparse:
        rest.x = rest.x.to_sparse(layout=data.x.layout)
    return rest


def _link_labels(data: Any) -> list[str]:
    """The attributes that `RandomLinkSplit` adds."""
    names = data.keys()
    pairs = [name for name in names if name.endswith("edge_label_index")]
    return pairs + [name for name in names if f"{name}_index" in pairs]


def _rewire(data: Any, graph: Graph) -> None:
    """Edges that stay keep their order, direction and attributes, and self-loops all stay."""
    old, size = pairs_in(data).astype(np.int64), len(graph)
    had = old.min(axis=1) * size + old.max(axis=1)
    has = graph.pairs[:, 0] * size + graph.pairs[:, 1]
    stays = np.isin(had, has) | (old[:, 0] == old[:, 1])
    added = graph.pairs[~np.isin(has, had)]
    if stays.all() and not len(added):
        return
    kept = np.flatnonzero(stays)
    for name in set(data.edge_attrs()) - {"edge_index", *_link_labels(data)}:
        values = data[name]
        if torch.is_tensor(values):
            shape = (2 * len(added), *values.shape[1:])
            data[name] = torch.cat(
                [values[torch.from_numpy(kept)], values.new_full(shape, name == "edge_weight")]
            )
        else:
            data[name] = [values[at] for at in kept] + [None] * (2 * len(added))
    pairs = np.concatenate([old[kept], added, added[:, ::-1]])
    data.edge_index = torch.tensor(pairs.T.copy(), device=data.edge_index.device)
