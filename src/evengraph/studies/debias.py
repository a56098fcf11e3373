"""A transformed graph for any other tool, with an account of what changed."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from math import nan
from typing import Any, Self

import numpy as np
import pandas as pd

from evengraph.errors import InputError
from evengraph.graph.arrays import Ints
from evengraph.graph.edge_data import EdgeData
from evengraph.graph.features import Encoder
from evengraph.graph.graph import Graph
from evengraph.graph.non_edges import pair_numbers
from evengraph.graph.table import Table
from evengraph.io.output import AnyPath
from evengraph.measure.aggregation import measure_aggregation
from evengraph.measure.structure import known_part, measure_structure
from evengraph.report.document import Document
from evengraph.report.graph import graph_figures
from evengraph.report.provenance import Provenance
from evengraph.report.result import Result
from evengraph.studies import debias_view
from evengraph.studies.debias_methods import DEFAULT, transforms_named


@dataclass(frozen=True)
class Bias:
    """A graph's size, and its bias as `audit` measures it."""

    nodes: int
    edges: int
    kappa: float
    intra_share: float
    rho: float  # summed over the features, after each node is averaged with its neighbours

    @classmethod
    def of(cls, graph: Graph) -> Self:
        adjacency, groups = known_part(graph)
        structure, rho = measure_structure(adjacency, groups), nan
        if (encoder := Encoder.fit(graph.nodes, graph.feature_columns)).codings:
            features = encoder.encode(graph.nodes)[graph.groups.known]
            rho = float(measure_aggregation(adjacency, groups, features, structure).rho.sum())
        return cls(len(graph), graph.edge_count, structure.kappa, structure.intra_share, rho)


@dataclass(frozen=True)
class Changes:
    nodes_dropped: int
    labels_dropped: int  # with those nodes
    edges_added: int
    edges_dropped: int
    columns_masked: list[str]
    columns_rewritten: list[str]
    columns_removed: list[str]
    columns_added: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Debiased(Result):
    graph: Graph
    original: Graph
    before: Bias
    after: Bias
    changes: Changes
    method: str
    settings: Mapping[str, object]
    seed: int

    def write(self, folder: AnyPath, *, force: bool = False) -> None:
        """Writes the new graph's `nodes.*` and `edges.*`, in the format that was read."""
        self.graph.write(folder, force=force)

    def document(self) -> Document:
        return debias_view.document(self)

    def provenance(self) -> Provenance:
        settings = {"method": self.method, "set": self.settings}
        return Provenance({"Graph": self.original}, settings, self.seed)

    def figures(self) -> dict[str, Any]:
        return {
            **graph_figures(self.original),
            "method": self.method,
            "settings": dict(self.settings),
            "seed": self.seed,
            "before": asdict(self.before),
            "after": asdict(self.after),
            "changes": asdict(self.changes),
        }


def debias(
    graph: Graph,
    method: str = DEFAULT,
    settings: Mapping[str, object] | None = None,
    *,
    seed: int = 0,
) -> Debiased:
    """Applies transforms, joined by `+`. The default only adds edges between groups."""
    transforms = transforms_named(method, settings or {})
    graph.groups.require_two()
    before = Bias.of(graph)
    if not graph.edge_count and np.isnan(before.rho):
        raise InputError("The graph has no edges and no features to change. Give it --edges FILE.")
    new, rng = graph, np.random.default_rng(seed)
    for transform in transforms:
        new = transform(new, rng)
    rows = graph.ids.get_indexer(new.ids)
    known_edges = pd.Index(pair_numbers(graph.pairs, len(graph)))
    origins = known_edges.get_indexer(pair_numbers(rows[new.pairs], len(graph)))
    changes = _changes(graph, new, rows, origins)
    new = _with_edge_values(new, graph.edge_values, origins)
    return Debiased(new, graph, before, Bias.of(new), changes, method, settings or {}, seed)


def _changes(old: Graph, new: Graph, rows: Ints, origins: Ints) -> Changes:
    """`rows` and `origins` place the new nodes and edges among the old; -1 for an added edge."""
    kept = old.nodes.iloc[rows].reset_index(drop=True)
    altered = [
        name for name in kept if name in new.nodes and not new.nodes[name].equals(kept[name])
    ]
    constant = {name: new.nodes[name].nunique() == 1 for name in altered}
    return Changes(
        nodes_dropped=len(old) - len(new),
        labels_dropped=int(np.delete(old.labels.known, rows).sum()) if old.labels else 0,
        edges_added=int((origins < 0).sum()),
        edges_dropped=old.edge_count - int((origins >= 0).sum()),
        columns_masked=[name for name in altered if constant[name]],
        columns_rewritten=[name for name in altered if not constant[name]],
        columns_removed=[name for name in kept if name not in new.nodes],
        columns_added=[name for name in new.nodes if name not in kept],
    )


def _with_edge_values(graph: Graph, values: pd.DataFrame, origins: Ints) -> Graph:
    """Edges that stayed keep their other columns, which are blank for added ones."""
    if not values.shape[1]:
        return graph
    if (origins < 0).any():  # a blank would turn plain whole numbers into floats
        values = values.assign(**values.select_dtypes(["integer", "bool"]).convert_dtypes())
    table = Table.of(values.reindex(origins), "The edge table")
    return replace(graph, edge_data=EdgeData.of(table, graph.pairs, graph.adjacency))
