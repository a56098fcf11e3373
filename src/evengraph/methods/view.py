"""A graph as the network of a named method reads it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.neighbours import sampled_surroundings

_FAN, _MOST_REACHED = 12, 144  # neighbours followed from a node, and from a seed in all


@dataclass(frozen=True, eq=False)
class View:
    features: Floats | sp.csr_array
    adjacency: sp.csr_array
    groups: Ints  # -1 where unknown, or where the model is blind and deciding
    ids: pd.Index  # of the whole graph
    rows: Ints  # the view's nodes, in the whole graph
    whole_edges: int  # how many the graph, or its sample, has before any part changes it
    seeds: Ints | None = None  # of a sample, the nodes of the whole graph that it was drawn around

    @classmethod
    def of(
        cls, features: Floats | sp.csr_array, adjacency: sp.csr_array, groups: Ints, ids: pd.Index
    ) -> Self:
        return cls(features, adjacency, groups, ids, np.arange(len(ids)), adjacency.nnz // 2)

    def __len__(self) -> int:
        return len(self.rows)

    def with_edges(self, adjacency: sp.csr_array) -> Self:
        return replace(self, adjacency=adjacency)

    def with_columns(self, kept: Mask) -> Self:
        """The other columns become 0."""
        return replace(self, features=self.features @ sp.diags_array(kept, dtype=np.float32))

    def among(self, nodes: Ints) -> Self:
        return replace(
            self,
            features=self.features[nodes],
            adjacency=self.adjacency[nodes][:, nodes],
            groups=self.groups[nodes],
            rows=self.rows[nodes],
        )

    def around(self, seeds: Ints, steps: int, rng: np.random.Generator) -> Self:
        """A sample of the whole view that holds about what `steps` layers read of the seeds."""
        fan = max(2, min(_FAN, round(_MOST_REACHED ** (1 / steps))))
        nodes = sampled_surroundings(self.adjacency, seeds, steps, fan, rng)
        sample = self.among(nodes)
        return replace(sample, seeds=seeds, whole_edges=sample.adjacency.nnz // 2)

    def places(self) -> Ints:
        """Where each node of the whole graph is in the view, or -1."""
        places = np.full(len(self.ids), -1)
        places[self.rows] = np.arange(len(self))
        return places
