"""How like the real graph a synthetic one is, as a whole and in each group."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import nan
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.features import kind_of, numbers_in
from evengraph.graph.graph import Graph
from evengraph.graph.neighbours import shared_neighbours
from evengraph.graph.spelling import codes_among, levels
from evengraph.measure.counts import share

_PROBES = 64  # triangles are exact unless both ends of an edge have more neighbours
_MOST_CORRELATED = 100  # columns, those of most variance
_QUANTILES = (np.arange(20_000) + 0.5) / 20_000


@dataclass(frozen=True)
class Shape:
    """The structure around some of a graph's nodes."""

    nodes: int
    mean_degree: float
    triangles_per_node: float
    clustering: float
    components: int  # that these nodes lie in
    largest_component_share: float
    intra_share: float  # of their edges, those inside a group


@dataclass(frozen=True)
class Fidelity:
    real: Shape
    synthetic: Shape
    edge_ratio: float  # per node, so that graphs of two sizes compare
    triangle_ratio: float
    degree_error: float  # the Wasserstein distance, over the real mean degree
    marginal_error: float  # the mean over columns; see `_distances`
    worst_column: str | None
    worst_marginal_error: float
    correlation_error: float  # the mean change of a correlation between two columns


@dataclass(frozen=True, eq=False)
class _ByNode:
    degrees: Ints
    triangles: Floats
    components: Ints
    known_edges: Floats  # those between two known groups
    intra_edges: Floats

    @classmethod
    def of(cls, graph: Graph, rng: np.random.Generator) -> Self:
        def summed(by_edge: Floats) -> Floats:
            return np.bincount(graph.pairs.ravel(), np.repeat(by_edge, 2), len(graph))

        first, second = graph.groups.codes[graph.pairs].T
        known = (first >= 0) & (second >= 0)
        triangles = summed(shared_neighbours(graph.adjacency, graph.pairs, _PROBES, rng)) / 2
        components = connected_components(graph.adjacency, directed=False)[1]
        intra = summed(known & (first == second))
        return cls(graph.degrees, triangles, components, summed(known), intra)

    def shape(self, rows: Mask) -> Shape:
        degrees, triangles = self.degrees[rows].astype(float), self.triangles[rows]
        largest = np.bincount(self.components).argmax()
        return Shape(
            nodes=len(degrees),
            mean_degree=degrees.mean(),
            triangles_per_node=triangles.mean(),
            clustering=(2 * triangles / (degrees * (degrees - 1)).clip(1)).mean(),
            components=len(np.unique(self.components[rows])),
            largest_component_share=(self.components[rows] == largest).mean(),
            intra_share=float(share(self.intra_edges[rows].sum(), self.known_edges[rows].sum())),
        )


def measure_fidelity(
    synthetic: Graph,
    real: Graph,
    columns: list[str],
    features: tuple[Floats, Floats],
    rng: np.random.Generator,
) -> tuple[Fidelity, dict[str, Fidelity]]:
    """For all nodes, and for each group that both graphs have.

    `columns` are compared one by one, and `features` (synthetic, real) for their correlations.
    """
    made, true = _ByNode.of(synthetic, rng), _ByNode.of(real, rng)
    groups = synthetic.groups.codes_among(real.groups.names), real.groups.codes
    subsets = {None: (np.ones(len(synthetic), bool), np.ones(len(real), bool))} | {
        name: (groups[0] == code, groups[1] == code)
        for code, name in enumerate(real.groups.names)
        if code in groups[0]
    }
    distances = np.array(
        [_distances(synthetic.nodes[name], real.nodes[name], subsets.values()) for name in columns]
    ).reshape(len(columns), len(subsets))
    widest = np.argsort(-features[1].var(axis=0), kind="stable")[:_MOST_CORRELATED]
    matrices = [matrix[:, widest] for matrix in features]
    found = []
    for (own, theirs), errors in zip(subsets.values(), distances.T, strict=True):
        ours, wanted = made.shape(own), true.shape(theirs)
        apart = np.abs(_quantiles(made.degrees[own]) - _quantiles(true.degrees[theirs])).mean()
        change = np.abs(_correlations(matrices[0][own]) - _correlations(matrices[1][theirs]))
        found.append(
            Fidelity(
                real=wanted,
                synthetic=ours,
                edge_ratio=float(share(ours.mean_degree, wanted.mean_degree)),
                triangle_ratio=float(share(ours.triangles_per_node, wanted.triangles_per_node)),
                degree_error=float(share(apart, wanted.mean_degree)),
                marginal_error=float(share(errors.sum(), len(errors))),
                worst_column=columns[errors.argmax()] if columns else None,
                worst_marginal_error=errors.max() if columns else nan,
                correlation_error=float(share(change.sum(), len(change))),
            )
        )
    return found[0], dict(zip(map(str, list(subsets)[1:]), found[1:], strict=True))


def column_errors(synthetic: Graph, real: Graph, columns: list[str]) -> dict[str, float]:
    """How far each column's distribution is off, over all nodes."""
    everyone = [(np.ones(len(synthetic), bool), np.ones(len(real), bool))]
    return {
        name: _distances(synthetic.nodes[name], real.nodes[name], everyone)[0] for name in columns
    }


def _quantiles(values: Ints) -> Floats:
    return np.sort(values)[(_QUANTILES * len(values)).astype(int)]


def _distances(
    made: pd.Series, true: pd.Series, subsets: Iterable[tuple[Mask, Mask]]
) -> list[float]:
    """Kolmogorov and Smirnov's for numbers and dates, and total variation for categories."""
    kind = kind_of(true)
    ordered = kind != "category" and kind_of(made) == kind
    if ordered:
        values = np.concatenate([numbers_in(made, kind), numbers_in(true, kind)])
        codes = pd.factorize(values, sort=True)[0] + 1
    else:
        known = levels(true)
        codes = np.concatenate([codes_among(made, known.values), known.codes]) + 2
    ours, theirs, size = codes[: len(made)], codes[len(made) :], codes.max() + 1
    distances = []
    for own, real in subsets:
        excess = np.bincount(ours[own], minlength=size) / own.sum()
        excess -= np.bincount(theirs[real], minlength=size) / real.sum()
        distances.append(np.abs(excess.cumsum()).max() if ordered else np.abs(excess).sum() / 2)
    return distances


def _correlations(matrix: Floats) -> Floats:
    """Of each two columns; 0 where one is constant."""
    centred = matrix - matrix.mean(axis=0, dtype=np.float64)
    centred /= np.linalg.norm(centred, axis=0).clip(1e-6)
    return (centred.T @ centred)[np.triu_indices(matrix.shape[1], 1)]
