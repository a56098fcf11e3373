"""Whom to consider for each node's list: a few dozen nodes, never all."""

from dataclasses import dataclass
from functools import cached_property

import faiss
import numpy as np
import scipy.sparse as sp

from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.neighbours import linked
from evengraph.methods.links.scene import Scene

# Candidates from each source, for a list of ten on a large graph.
_PATHS, _ALIKE_INSIDE, _ALIKE_ACROSS, _POPULAR_INSIDE, _POPULAR_ACROSS, _SPREAD = 24, 8, 10, 8, 4, 4
_KIN = 8
_CELL, _CELLS_SEARCHED, _FEW_CELLS = 128, 3, 256
_LEADERS = 16  # a group's best-linked nodes, which stand for it in every list
_GOLDEN = (5**0.5 - 1) / 2
_VIEW_WEIGHTS = {"code 0": 1.0, "code 2": 1.4, "place": 0.7}


@dataclass(frozen=True, eq=False)
class Candidates:
    """A node's candidates do not depend on who else is asked for."""

    scene: Scene
    top: int
    effort: float

    def of(self, nodes: Ints) -> Ints:
        """A row for each node, with -1 for an empty place. No neighbour is among them."""
        found = [self._by_paths(nodes), self._alike(nodes), self._popular(nodes)]
        pools = self._new(nodes, np.hstack([*found, self._spread(nodes)], dtype=np.int32))
        # Where nearly everyone is a neighbour, the best-linked of the rest fill the list.
        for row in np.flatnonzero((pools >= 0).sum(axis=1) < self.top):
            taken = [nodes[row], *self.scene.graph.adjacency[[nodes[row]]].indices, *pools[row]]
            rest = self._by_degree[: len(taken) + self.top]
            rest = rest[~np.isin(rest, taken)][: self.top - (pools[row] >= 0).sum()]
            pools[row, np.flatnonzero(pools[row] < 0)[: len(rest)]] = rest
        return pools

    def _count(self, usual: int) -> int:
        return round(usual * max(self.effort, self.top / 10))

    def _new(self, nodes: Ints, pools: Ints) -> Ints:
        """Empties the places of repeats, of the node itself and of its neighbours."""
        pools = np.sort(pools, axis=1)
        own = np.broadcast_to(nodes[:, None], pools.shape)
        old = linked(self.scene.graph.adjacency, own.ravel(), pools.ravel()).reshape(pools.shape)
        return np.where(old | (pools == own) | (np.diff(pools, prepend=-1) == 0), -1, pools)

    def _by_paths(self, nodes: Ints) -> Ints:
        """Through edges, and in a wide table through the rare values that two nodes share."""
        found = [_first(self.scene.further, nodes, self._count(_PATHS))]
        if self.scene.profiles.marks is not None:
            found.append(_first(self.scene.profiles.kin, nodes, self._count(_KIN)))
        return np.hstack(found)

    @cached_property
    def _points(self) -> Floats:
        """Without each circle's mean, so that a search for outsiders finds some nearby."""
        views, circles = self.scene.views, self.scene.circles
        points = np.hstack(
            [views[name] * by for name, by in _VIEW_WEIGHTS.items() if name in views]
        )
        for circle in np.unique(circles):
            points[circles == circle] -= points[circles == circle].mean(axis=0)
        faiss.normalize_L2(points)
        return points

    @cached_property
    def _index(self) -> faiss.Index:
        points = self._points
        width, cells = points.shape[1], max(1, len(points) // _CELL)
        if cells <= _FEW_CELLS:
            index = _trained(points, cells)
        else:
            # So many centres would take too long to fit, or to compare all with all. They are a
            # sample of the points, in an index of their own.
            centres = points[np.random.default_rng(0).permutation(len(points))[:cells]]
            finder = _trained(centres, round(cells**0.5))
            finder.add(centres)
            finder.nprobe = _CELLS_SEARCHED
            index = faiss.IndexIVFFlat(finder, width, cells, faiss.METRIC_INNER_PRODUCT)
        index.add(points)
        return index

    def _alike(self, nodes: Ints) -> Ints:
        circles, counts = self.scene.circles, map(self._count, (_ALIKE_INSIDE, _ALIKE_ACROSS))
        inside, across = (np.empty((len(nodes), count), np.int64) for count in counts)
        cells = round(_CELLS_SEARCHED * self.effort)
        for circle in np.unique(circles[nodes]):
            rows = np.flatnonzero(circles[nodes] == circle)
            for found, allowed in ((inside, circles == circle), (across, circles != circle)):
                bits = np.packbits(allowed, bitorder="little")
                only = faiss.IDSelectorBitmap(bits)
                # Many equal points would make one huge cell, so the search is cut short.
                search = faiss.SearchParametersIVF(
                    sel=only, nprobe=cells, max_codes=8 * cells * _CELL
                )
                queries = self._points[nodes[rows]]
                found[rows] = self._index.search(queries, found.shape[1], params=search)[1]
        return np.hstack([inside, across])

    @cached_property
    def _by_degree(self) -> Ints:
        return np.argsort(-self.scene.graph.degrees, kind="stable")

    @cached_property
    def _leaders(self) -> Ints:
        """For each circle, the best-linked nodes inside it and outside it."""
        order, counts = (
            self._by_degree,
            [self._count(_POPULAR_INSIDE), self._count(_POPULAR_ACROSS)],
        )
        circles = self.scene.circles[order]

        def first(nodes: Ints, count: int) -> Ints:
            return np.pad(nodes[:count], (0, max(count - len(nodes), 0)), constant_values=-1)

        sides = ((circles == one, circles != one) for one in range(circles.max() + 1))
        return np.array(
            [
                np.r_[first(order[own], counts[0]), first(order[rest], counts[1])]
                for own, rest in sides
            ]
        )

    def _popular(self, nodes: Ints) -> Ints:
        return self._leaders[self.scene.circles[nodes]]

    @cached_property
    def _delegates(self) -> Ints:
        """As many places for each group as it has nodes, filled by its best-linked in turn."""
        codes = self.scene.graph.groups.codes
        order = self._by_degree[np.argsort(codes[self._by_degree], kind="stable")]
        starts = np.searchsorted(codes[order], codes[order])
        return order[starts + (np.arange(len(order)) - starts) % _LEADERS]

    def _spread(self, nodes: Ints) -> Ints:
        """From every group by its size, so that the floor on exposure can be reached."""
        count = self._count(_SPREAD)
        turns = (nodes[:, None] * _GOLDEN % 1 + np.arange(count)) / count
        return self._delegates[(turns * len(self._delegates)).astype(int)]


def _trained(points: Floats, cells: int) -> faiss.Index:
    index = faiss.index_factory(points.shape[1], f"IVF{cells},Flat", faiss.METRIC_INNER_PRODUCT)
    index.cp.niter, index.cp.min_points_per_centroid = 4, 1
    index.cp.max_points_per_centroid = 32
    index.train(points)
    return index


def _first(matrix: sp.csr_array, rows: Ints, count: int) -> Ints:
    """The columns of each row's first entries, and -1 where it has no more."""
    at = matrix.indptr[rows, None] + np.arange(count)
    found, within = np.full(at.shape, -1), at < matrix.indptr[rows + 1, None]
    found[within] = matrix.indices[at[within]]
    return found
