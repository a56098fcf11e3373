"""The transforms, on whole graphs."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from math import inf

import numpy as np

from evengraph.errors import InputError
from evengraph.graph.features import Encoder
from evengraph.graph.graph import Graph
from evengraph.transforms import fairaug, fairdrop, filters, tables

type Transform = Callable[[Graph, np.random.Generator], Graph]

RANGES = {
    "keep_nodes": (0.01, 1),  # above 0, so that a group with no edge to another is never lost
    "keep_edges": (0, 1),
    "kappa": (-1, 1),
    "mask": (0, 1),
    "delta": (0, 0.5),
    "budget": (0, inf),
    "degree": (1, 50),
    "passed": (0, 1),
}


@dataclass(frozen=True, kw_only=True)
class _Checked:
    def __post_init__(self) -> None:
        for name in (one.name for one in fields(self) if one.name in RANGES):
            value, (low, high) = getattr(self, name), RANGES[name]
            if not low <= value <= high:
                allowed = f"{low} or more" if high == inf else f"from {low} to {high}"
                raise InputError(f"Setting '{name}' must be {allowed}, not {value:g}.")


@dataclass(frozen=True, kw_only=True)
class SampleNodes(_Checked):
    """FairAug's first step: drops nodes that have no edge to another group."""

    keep_nodes: float = fairaug.KEEP_NODES

    def __call__(self, graph: Graph, rng: np.random.Generator) -> Graph:
        rows = fairaug.sample_nodes(graph.adjacency, graph.groups.codes, rng, self.keep_nodes)
        return tables.among(graph, rows)


@dataclass(frozen=True, kw_only=True)
class DeleteEdges(_Checked):
    """FairAug's second step: thins the edges inside groups."""

    keep_edges: float = fairaug.KEEP_EDGES

    def __call__(self, graph: Graph, rng: np.random.Generator) -> Graph:
        edges = fairaug.delete_edges(graph.adjacency, graph.groups.codes, rng, self.keep_edges)
        return replace(graph, adjacency=edges)


@dataclass(frozen=True, kw_only=True)
class AddEdges(_Checked):
    """FairAug's third step: adds random edges between groups, at most doubling the edges."""

    kappa: float = fairaug.KAPPA

    def __call__(self, graph: Graph, rng: np.random.Generator, most: int | None = None) -> Graph:
        edges = fairaug.add_edges(graph.adjacency, graph.groups.codes, rng, self.kappa, most)
        return replace(graph, adjacency=edges)


@dataclass(frozen=True, kw_only=True)
class MaskColumns(_Checked):
    """FairAug's fourth step: makes columns constant, most often those that tell groups apart."""

    mask: float = fairaug.MASK

    def __call__(self, graph: Graph, rng: np.random.Generator) -> Graph:
        encoder = Encoder.fit(graph.nodes, graph.feature_columns)
        gaps = iter(fairaug.column_gaps(encoder.encode(graph.nodes), graph.groups.codes))
        # A category is masked whole, by the gap of its most telling value.
        worst = np.array([max(next(gaps) for _ in coding.names) for coding in encoder.codings])
        masked = rng.random(len(worst)) < fairaug.mask_chances(worst, self.mask)
        return tables.flattened(graph, [encoder.columns[at] for at in np.flatnonzero(masked)])


@dataclass(frozen=True, kw_only=True)
class FairAug(_Checked):
    """One draw of all four steps. `keep_nodes=1` keeps every node, and `mask=0` every column."""

    keep_nodes: float = fairaug.KEEP_NODES
    keep_edges: float = fairaug.KEEP_EDGES
    kappa: float = fairaug.KAPPA
    mask: float = fairaug.MASK

    def __call__(self, graph: Graph, rng: np.random.Generator) -> Graph:
        view = SampleNodes(keep_nodes=self.keep_nodes)(graph, rng)
        view = DeleteEdges(keep_edges=self.keep_edges)(view, rng)
        view = AddEdges(kappa=self.kappa)(view, rng, most=graph.edge_count)
        return MaskColumns(mask=self.mask)(view, rng)


@dataclass(frozen=True, kw_only=True)
class FairDrop(_Checked):
    """Drops about half of the edges, more of them inside groups than between."""

    delta: float = fairdrop.DELTA

    def __call__(self, graph: Graph, rng: np.random.Generator) -> Graph:
        edges = fairdrop.drop_edges(graph.adjacency, graph.groups.codes, rng, self.delta)
        return replace(graph, adjacency=edges)


@dataclass(frozen=True, kw_only=True)
class FairFilter(_Checked):
    """Rewrites the features, so that aggregating them reveals less of the groups."""

    design: filters.Design = "direct"
    budget: float = filters.BUDGET
    degree: int = filters.ORDER
    passed: float = filters.PASSED
    aggregation: filters.Aggregation = "symmetric"

    def __post_init__(self) -> None:
        super().__post_init__()
        filters.check_design(self.design, self.aggregation)

    def designed_for(self, graph: Graph, rng: np.random.Generator) -> filters.Filter:
        return filters.design_filter(
            graph.adjacency,
            graph.groups.codes,
            rng,
            self.design,
            budget=self.budget,
            order=self.degree,
            passed=self.passed,
            aggregation=self.aggregation,
        )

    def __call__(self, graph: Graph, rng: np.random.Generator) -> Graph:
        encoder = Encoder.fit(graph.nodes, graph.feature_columns)
        if not encoder.codings:
            return graph
        features = encoder.encode(graph.nodes)
        # About their means: a column's level says nothing of the groups, and should stay.
        means = features.mean(axis=0)
        filtered = self.designed_for(graph, rng).apply(features - means) + means
        return tables.decoded(graph, encoder, filtered)
