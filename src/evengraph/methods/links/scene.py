"""One graph, as the things that are known of each node. Each is worked out when first needed.

A model learns on graphs with some edges hidden, and is used on whole ones. So a figure that drifts
with density is given relative to its graph, or the rule would miss its bound there.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.linalg
import scipy.sparse as sp
import torch
from scipy.sparse.csgraph import connected_components

from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.edges import mean_matrix, normalised_matrix
from evengraph.graph.graph import Graph
from evengraph.graph.spelling import renumbered
from evengraph.methods.links.paths import USUAL_ENDS, further_ends, steps_of
from evengraph.methods.links.profiles import MOST_MARKS, Profiles
from evengraph.nn import Aggregation
from evengraph.nn.dots import dots
from evengraph.nn.pruning import by_rows, largest

_CODE_WIDTH = 64
_SKETCH_WIDTH, _SKETCH_STEPS = 32, 12
_MOST_CIRCLES = 24
_RANDOM_PAIRS, _LEVELS = 2**14, np.linspace(0.02, 0.98, 25)


@dataclass(frozen=True, eq=False)
class Scene:
    graph: Graph
    profiles: Profiles

    @cached_property
    def _matrix(self) -> sp.csr_array:
        return normalised_matrix(self.graph.adjacency)

    @cached_property
    def _aggregate(self) -> Aggregation:
        return Aggregation(self._matrix, symmetric=True)

    def _spread(self, vectors: Floats, steps: int) -> Floats:
        tensor = torch.from_numpy(vectors)
        for _ in range(steps):
            tensor = self._aggregate(tensor)
        return tensor.numpy()

    def _spread_far(self, vectors: Floats, steps: int) -> Floats:
        """Less the direction that all nodes tend to, which would drown the rest."""
        vectors, common = self._spread(vectors, steps), np.sqrt(self.graph.degrees + 1)
        common = (common / np.linalg.norm(common)).astype(np.float32)
        vectors -= np.outer(common, common @ vectors)
        return vectors

    @cached_property
    def views(self) -> dict[str, Floats]:
        """Unit vectors. The number in a name says over how many steps they were averaged."""
        size, own = len(self.graph), self.profiles.vectors
        noise = np.random.default_rng(0).standard_normal((size, _SKETCH_WIDTH), np.float32)
        views = {"place": self._spread_far(noise, _SKETCH_STEPS)}
        if own.shape[1]:
            around = self._spread(own, 2)
            encoder = self._auto_encoder(own, around)
            views |= {"own 0": own.copy(), "own 2": around}
            views |= {"code 0": own @ encoder, "code 2": around @ encoder}
            views["code 8"] = self._spread_far(views["code 2"], 6)
        for view in views.values():
            view /= np.sqrt(np.einsum("ij,ij->i", view, view)).clip(1e-12)[:, None]
        return views

    def likenesses(self, pairs: Ints) -> Iterator[Floats]:
        """Cosines between the ends' views, each as its rank among those of random pairs."""
        for cosines, knots in zip(self._cosines(pairs), self._usual_cosines, strict=True):
            yield np.interp(cosines, knots, np.r_[0, _LEVELS, 1])

    @cached_property
    def _usual_cosines(self) -> list[Floats]:
        pairs = np.random.default_rng(0).integers(len(self.graph), size=(_RANDOM_PAIRS, 2))
        return [np.r_[-1.001, np.quantile(one, _LEVELS), 1.001] for one in self._cosines(pairs)]

    def _cosines(self, pairs: Ints) -> Iterator[Floats]:
        views = self.views
        compared = [(name, name) for name in views]
        if self.profiles.vectors.shape[1]:
            for own, around in (("own 0", "own 2"), ("code 0", "code 2")):
                compared += [(own, around), (around, own)]
        for one, other in compared:
            yield dots(views[one], pairs[:, 0], pairs[:, 1:], views[other])[:, 0]

    def _auto_encoder(self, own: Floats, around: Floats) -> Floats:
        """The linear map whose dot products best rebuild the graph's walks, in closed form.

        It keeps what linked nodes have in common. Walks that return to their start are taken out.
        """
        returns = self._matrix.power(2).sum(axis=1)
        shared, total = own.T @ (around - returns[:, None] * own), own.T @ own
        ridge = (total.trace() / len(total) / 2 + 1e-9) * np.eye(len(total))
        strengths, directions = scipy.linalg.eigh(shared, total + ridge)
        return (directions * strengths.clip(0) ** 0.75)[:, -_CODE_WIDTH:].astype(np.float32)

    @cached_property
    def _steps(self) -> sp.csr_array:
        return steps_of(self.graph.adjacency, USUAL_ENDS, to_hubs=False)

    @cached_property
    def further(self) -> sp.csr_array:
        """Each node's likeliest ends of two or three steps, the best first."""
        return further_ends(self.graph.adjacency, self._steps)

    @cached_property
    def walks(self) -> sp.csr_array:
        """The dot product of two rows weighs the paths of up to six steps between their nodes."""
        walks = (
            largest(self.further, USUAL_ENDS)
            + self._steps
            + sp.eye_array(len(self.graph), dtype=np.float32)
        )
        walks.data /= np.sqrt(self.graph.degrees.clip(1), dtype=np.float32)[walks.indices]
        walks.sort_indices()
        return walks

    @cached_property
    def walk_lengths(self) -> Floats:
        return np.sqrt(self.walks.power(2).sum(axis=1))

    @cached_property
    def neighbour_weights(self) -> Floats:
        """Two ways to count a shared neighbour: as one, and as less the more others it has."""
        return np.stack([np.ones(len(self.graph)), 1 / self.graph.degrees.clip(1)])

    @cached_property
    def marks_around(self) -> sp.csr_array:
        """The weightiest marks of each node's neighbours."""
        marks, steps = self.profiles.marks, self._steps
        around = by_rows(lambda rows: largest(steps[rows] @ marks, 2 * MOST_MARKS), len(self.graph))
        return around.sorted_indices()

    @cached_property
    def traits(self) -> Floats:
        """A row of figures for each node."""
        degrees, views, profiles = self.graph.degrees, self.views, self.profiles
        relative = degrees / (degrees.mean() or 1)
        around = self.graph.adjacency @ np.log1p(relative) / degrees.clip(1)
        # Rounded, since trees would know a hub by this exact value, and lose it when edges come.
        traits = [relative, np.round(8 * around) / 8, self.components[1] / len(degrees)]
        if profiles.vectors.shape[1]:
            traits += [profiles.filled, np.einsum("ij,ij->i", views["own 0"], views["own 2"])]
        if profiles.marks is not None:
            traits.append(profiles.kin.sum(axis=1))
        return np.column_stack(traits).astype(np.float32)

    @cached_property
    def components(self) -> tuple[Ints, Ints]:
        """Each node's connected component, and its size."""
        components = connected_components(self.graph.adjacency, connection="strong")[1]
        return components, np.bincount(components)[components]

    @cached_property
    def circles(self) -> Ints:
        """The groups, with the unknown ones and all but the largest together as circle 0."""
        groups = self.graph.groups
        return (
            renumbered(groups.codes, np.argsort(-groups.sizes, kind="stable")[:_MOST_CIRCLES]) + 1
        )

    @cached_property
    def surroundings(self) -> Floats:
        """The share of each circle within three steps of each node."""
        members = np.eye(self.circles.max() + 1, dtype=np.float32)[self.circles]
        average = mean_matrix(self.graph.adjacency).astype(np.float32)
        return average @ (average @ (average @ members))

    @cached_property
    def affinities(self) -> Floats:
        """How much more often than by chance each two circles are linked, as a logarithm."""
        count = self.circles.max() + 1
        cells = np.bincount(self.circles[self.graph.pairs] @ [count, 1], minlength=count**2)
        mixing = cells.reshape(count, count) + cells.reshape(count, count).T + 0.5
        return np.log(mixing * mixing.sum() / np.outer(*[mixing.sum(axis=0)] * 2))
