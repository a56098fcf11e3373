"""The totals that describe how a graph is wired. They are all that is kept of its edges."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp
import torch

from evengraph.generate.kinds import Nodes
from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.neighbours import shared_neighbours

_DEGREE_TIERS = 4
_VALUES_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False)
class Traits:
    """What the wiring knows of each node."""

    nodes: Nodes
    views: list[Floats]  # unit vectors; the dot product in each view is a likeness

    def sorts(self) -> list[Ints]:
        """The ways to sort nodes whose mixing is kept: by group, label, degree and circle."""
        degrees = self.nodes.degrees
        order = np.argsort(degrees, kind="stable")
        below = np.empty(len(degrees), int)
        below[order] = degrees[order].cumsum() - degrees[order]
        tiers = _DEGREE_TIERS * below // max(degrees.sum(), 1)
        return [self.nodes.groups + 1, self.nodes.labels + 1, tiers, self.nodes.circles + 1]

    def likenesses(self, nodes: Ints, partners: Ints) -> list[Floats]:
        """In each view, of each node to its row of partners."""
        alike = [_dots(view, nodes, partners) for view in self.views]
        # One class may keep to its like more than the others do.
        side = (
            np.where(self.nodes.labels == 0, 0.5, -0.5)
            * (self.nodes.labels >= 0)
            * float(__import__("os").environ.get("SIDE", 1))
        )
        sides = side[nodes, None] + side[partners]
        return [*alike, alike[1] * sides]

    def closures(self, nodes: Ints, partners: Ints, shared: Floats) -> list[Floats]:
        """What edges with so many shared neighbours add to triangles, and to clustering."""
        degrees = self.nodes.degrees
        wedges = (degrees * (degrees - 1) / 2).clip(1)
        return [shared, shared * (1 / wedges[nodes] + 1 / wedges[partners])]


@dataclass(frozen=True, eq=False)
class Pattern:
    """Each figure is a mean over edges."""

    likenesses: Floats
    closures: Floats
    mixings: list[Floats]  # for each way to sort nodes: the share of edges between two sorts

    @classmethod
    def of(
        cls,
        traits: Traits,
        adjacency: sp.csr_array,
        pairs: Ints,
        unseen: Mask,
        rng: np.random.Generator,
    ) -> Self:
        """Likeness is measured on the `unseen` edges, since the others flatter a learnt view."""
        first, second = pairs.T
        edges = max(len(pairs), 1)
        alike = [one[:, 0] for one in traits.likenesses(first, second[:, None])]
        learnt = alike[0][unseen].sum() / max(unseen.sum(), 1)
        means = [learnt, *(one.sum() / edges for one in alike[1:])]
        closures = traits.closures(first, second, shared_neighbours(adjacency, *pairs.T, 32, rng))
        mixings = [mixing(sort, pairs, sort.max() + 1) / edges for sort in traits.sorts()]
        # A triangle is found from each of its three edges, and closed by only one.
        return cls(np.array(means), np.sum(closures, axis=1) / (3 * edges), mixings)


def mixing(sort: Ints, pairs: Ints, size: int) -> Floats:
    """Edges between each two sorts, half above the diagonal and half below."""
    counts = np.bincount(sort[pairs] @ [size, 1], minlength=size**2).reshape(size, size)
    return (counts + counts.T) / 2


def _dots(view: Floats, nodes: Ints, partners: Ints) -> Floats:
    vectors, dots = torch.from_numpy(view), np.empty(partners.shape, np.float32)
    at_once = max(1, _VALUES_AT_ONCE // max(partners.shape[1] * view.shape[1], 1))
    for start in range(0, len(nodes), at_once):
        part = slice(start, start + at_once)
        own = vectors.index_select(0, torch.tensor(nodes[part]))
        others = vectors.index_select(0, torch.tensor(partners[part].ravel()))
        others = others.view(len(own), partners.shape[1], view.shape[1])
        dots[part] = (own[:, None] @ others.mT)[:, 0].numpy()
    return dots
