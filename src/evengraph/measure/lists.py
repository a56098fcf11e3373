"""Ranked lists: who is shown, and how often across groups."""

from dataclasses import asdict, dataclass
from math import nan
from typing import Any

import numpy as np
import scipy.sparse as sp

from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.graph import Graph
from evengraph.measure.counts import share
from evengraph.measure.gaps import Estimate, clustered_shares
from evengraph.measure.links import ACROSS, sides_of

EXPOSURE_FLOOR = 0.8  # of a group's share of the nodes


def attention(ranks: Ints) -> Floats:
    """The weight of each place in a list, from rank 1."""
    return 1 / np.log2(1 + ranks)


@dataclass(frozen=True, eq=False)
class ListMeasures:
    """Nodes of unknown group are left out of every share."""

    lists: int
    entries: int
    groups: tuple[str, ...]
    exposure: list[Estimate]  # each group's share of the attention
    node_shares: Floats
    cross_share: Estimate  # of the entries
    cross_exposure: Estimate  # of the attention
    cross_by_chance: float
    graph_cross_share: float  # of the graph's edges
    graph_cross_share_after: float  # if every entry became an edge

    @property
    def exposure_ratios(self) -> Floats:
        return share([one.value for one in self.exposure], self.node_shares)

    @property
    def least_exposure(self) -> float:
        return float(min(self.exposure_ratios, default=nan))

    def figures(self) -> dict[str, Any]:
        by_group = self.groups, self.exposure, self.node_shares, self.exposure_ratios
        return {
            "lists": self.lists,
            "entries": self.entries,
            "exposure": {
                name: asdict(found) | {"node_share": nodes, "ratio": ratio}
                for name, found, nodes, ratio in zip(*by_group, strict=True)
            },
            "least_exposure": self.least_exposure,
            "cross_share": asdict(self.cross_share),
            "cross_exposure": asdict(self.cross_exposure),
            "cross_by_chance": self.cross_by_chance,
            "graph_cross_share": self.graph_cross_share,
            "graph_cross_share_after": self.graph_cross_share_after,
        }


def measure_lists(graph: Graph, pairs: Ints, ranks: Ints) -> ListMeasures:
    """`pairs` are (who, whom). The intervals take each node's list as one observation."""
    groups, (who, whom), size = graph.groups, pairs.T, len(graph)
    weights, sides = attention(ranks), sides_of(groups.codes, who, whom)

    def shares(codes: Ints, count: int, values: Floats) -> list[Estimate]:
        known = codes >= 0
        parts = sp.csr_array((values[known], (who[known], codes[known])), (size, count))
        return clustered_shares(parts, parts.sum(axis=1))

    def across(edges: Ints) -> float:
        found = sides_of(groups.codes, *edges.T)
        return float(share((found == ACROSS).sum(), (found >= 0).sum()))

    own_sizes = groups.sizes[groups.codes[who[sides >= 0]]]
    known = groups.sizes.sum()
    return ListMeasures(
        lists=int(np.count_nonzero(np.bincount(who))),
        entries=len(pairs),
        groups=groups.names,
        exposure=shares(groups.codes[whom], len(groups), weights),
        node_shares=share(groups.sizes, known),
        cross_share=shares(sides, 2, np.ones(len(pairs)))[ACROSS],
        cross_exposure=shares(sides, 2, weights)[ACROSS],
        cross_by_chance=float(share((known - own_sizes).sum(), len(own_sizes) * (known - 1))),
        graph_cross_share=across(graph.pairs),
        graph_cross_share_after=across(graph.with_pairs(np.vstack([graph.pairs, pairs])).pairs),
    )
