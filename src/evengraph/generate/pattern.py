"""The totals that describe how a graph is wired. They are all that is kept of its edges."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from evengraph.generate.kinds import Nodes
from evengraph.graph.arrays import Floats, Ints, Mask, one_hot
from evengraph.graph.graph import Graph
from evengraph.graph.neighbours import shared_neighbours
from evengraph.nn.dots import dots

_DEGREE_TIERS = 4
_PROBES = 32


@dataclass(frozen=True, eq=False)
class Traits:
    """What the wiring knows of each node."""

    nodes: Nodes
    views: dict[str, Floats]  # unit vectors; the dot product in each view is a likeness

    @classmethod
    def of(cls, nodes: Nodes, profiles: Floats, learnt: Floats) -> Self:
        members = one_hot(nodes.groups + 1, nodes.groups.max() + 2).astype(np.float32)
        means = members.T @ profiles / members.sum(axis=0).clip(1)[:, None]
        views = {
            "beyond group": profiles - means[nodes.groups + 1],
            "apparent group": profiles @ np.linalg.pinv(means, rtol=1e-3),
        }
        for view in views.values():
            view /= np.linalg.norm(view, axis=1, keepdims=True).clip(1e-9)
        return cls(nodes, {"learnt": learnt} | views)

    @cached_property
    def sorts(self) -> dict[str, Ints]:
        """The ways to sort nodes whose mixing is kept."""
        groups, labels, circles, degrees = self.nodes
        order = np.argsort(degrees, kind="stable")
        below = np.empty(len(degrees), int)
        below[order] = degrees[order].cumsum() - degrees[order]
        tiers = _DEGREE_TIERS * below // max(degrees.sum(), 1)
        return {"group": groups + 1, "label": labels + 1, "circle": circles + 1, "degree": tiers}

    def likenesses(self, names: Iterable[str], nodes: Ints, partners: Ints) -> list[Floats]:
        """Of each node to its row of partners."""
        alike = {
            name: dots(self.views[name], nodes, partners) for name in names if name in self.views
        }
        # One class may keep to its like more than the others do.
        labels = self.nodes.labels
        side = (labels == 0) - (labels >= 0) / 2
        alike["by label"] = alike["beyond group"] * (side[nodes, None] + side[partners])
        return [alike[name] for name in names]

    def closures(self, nodes: Ints, partners: Ints, shared: Floats) -> list[Floats]:
        """What edges with so many shared neighbours add to triangles, and to clustering."""
        degrees = self.nodes.degrees.astype(float)
        wedges = (degrees * (degrees - 1) / 2).clip(1)
        return [shared, shared * (1 / wedges[nodes] + 1 / wedges[partners])]


@dataclass(frozen=True, eq=False)
class Pattern:
    """Each figure is a mean over edges."""

    likenesses: dict[str, float]
    closures: Floats
    mixings: dict[str, Floats]  # for each way to sort nodes: the share of edges between two sorts

    @classmethod
    def of(cls, traits: Traits, graph: Graph, unseen: Mask, rng: np.random.Generator) -> Self:
        """The learnt likeness is measured on the edges that it has not seen."""
        pairs, names, edges = graph.pairs, [*traits.views, "by label"], max(graph.edge_count, 1)
        alike = dict(zip(names, traits.likenesses(names, pairs[:, 0], pairs[:, 1:]), strict=True))
        means = {name: float(values.sum() / edges) for name, values in alike.items()}
        means["learnt"] = float(alike["learnt"][unseen].sum() / max(int(unseen.sum()), 1))
        shared = shared_neighbours(graph.adjacency, pairs, _PROBES, rng)
        # A triangle is found from each of its three edges, and closed by only one.
        closures = np.sum(traits.closures(pairs[:, 0], pairs[:, 1], shared), axis=1) / (3 * edges)
        sorts = traits.sorts.items()
        return cls(
            means,
            closures,
            {name: mixing(one, pairs, one.max() + 1) / edges for name, one in sorts},
        )


def mixing(sort: Ints, pairs: Ints, size: int) -> Floats:
    """Edges between each two sorts, half above the diagonal and half below."""
    counts = np.bincount(sort[pairs] @ [size, 1], minlength=size**2).reshape(size, size)
    return (counts + counts.T) / 2
