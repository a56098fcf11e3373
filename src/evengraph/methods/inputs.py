"""What a scorer sees of each node."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from evengraph.decide.rule import tie_breaks
from evengraph.graph.arrays import Floats, Ints, Matrix, one_hot
from evengraph.graph.features import Encoder
from evengraph.graph.graph import Graph
from evengraph.methods.view import View
from evengraph.nn.pruning import by_rows, largest

_REACH = 4.0  # standard deviations; values further out are drawn in, in their order
_PRIOR_WEIGHT = 2.0  # as if every node had this many neighbours with the average label
_WIDE, _SPARSE = 100, 0.1  # with more columns and fewer filled cells, a sparse product is cheaper
_MOST_AROUND = 128  # of a sparse table, the largest of the neighbours' means that a node keeps
_SIGNATURE = 128  # columns that stand for the id, on a graph without features


@dataclass(frozen=True, eq=False)
class Inputs:
    """One graph as numbers."""

    matrix: Matrix  # own features, the neighbours' means, and degree
    adjacency: sp.csr_array
    view: Callable[[], View]  # for named methods, which read only the features and the edges

    def labelled_neighbours(self, codes: Ints) -> tuple[Ints, Ints]:
        """How many of each node's neighbours have a label, and how many it has in all."""
        return (self.adjacency @ (codes >= 0)).astype(int), np.diff(self.adjacency.indptr)

    def with_labels(self, rows: Ints, codes: Ints, prior: Floats) -> Matrix:
        """`matrix[rows]`, and how far the labels one and two steps away lean from the `prior`.

        `codes` is -1 for a label that may not be seen. A node's own is never among them.
        """
        known = codes >= 0
        marks = np.column_stack(
            [one_hot(codes, len(prior))[:, 1:] - np.outer(known, prior[1:]), known]
        )
        # A step through a hub says less, and each walk that returns to its start is taken out.
        through = 1 / np.diff(self.adjacency.indptr).clip(1)
        near = self.adjacency @ marks
        nearby = self.adjacency[rows]
        far = nearby @ (near * through[:, None]) - (nearby @ through)[:, None] * marks[rows]
        leanings = [sums[:, :-1] / (sums[:, -1:] + _PRIOR_WEIGHT) for sums in (near[rows], far)]
        # Rounding erases the trace of the own label that the subtraction leaves.
        scaled = np.hstack(leanings).round(6) * _REACH + 0.0
        if sp.issparse(self.matrix):
            return sp.hstack([self.matrix[rows], sp.csr_array(scaled)], "csr", np.float32)
        return np.hstack([self.matrix[rows], scaled], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Reader:
    """Turns any graph into `Inputs` on the scale of the training graph."""

    encoder: Encoder
    groups: tuple[str, ...]  # the groups that are inputs; none for a blind model
    scale: Floats
    centre: Floats
    degree_centre: float
    degree_spread: float
    view_groups: tuple[str, ...] = ()  # the groups that a view shows; none for a blind model
    views_only: bool = False  # then `Inputs.matrix` has no columns
    sparse: bool = False  # then it is sparse, and so not centred

    @classmethod
    def fit(
        cls, graph: Graph, *, aware: bool, needs_groups: bool = False, views_only: bool = False
    ) -> tuple[Self, Inputs]:
        encoder = Encoder.fit(graph.nodes, graph.feature_columns)
        groups = graph.groups.names if aware else ()
        shown = graph.groups.names if needs_groups else ()
        if views_only:
            reader = cls(encoder, groups, np.empty(0), np.empty(0), 0.0, 1.0, shown, views_only)
            return reader, reader.read(graph)
        own, degrees = _thrifty(graph, encoder, groups), np.log1p(graph.degrees)
        centre, sparse = own.mean(axis=0), sp.issparse(own)
        spreads = np.sqrt((own.power(2).mean(axis=0) - centre**2).clip(0)) if sparse else own.std(0)
        # The root leaves standardised columns alone, and lifts a rare flag only part of the way.
        scale = spreads.clip(0.05) ** -0.5
        by_degree = float(degrees.mean()), max(float(degrees.std()), 0.1)
        reader = cls(encoder, groups, scale, centre, *by_degree, shown, sparse=sparse)
        return reader, reader._inputs(graph, own)

    def read(self, graph: Graph) -> Inputs:
        if self.views_only:
            return Inputs(np.empty((len(graph), 0)), graph.adjacency, partial(self.view, graph))
        encode = _sparse if self.sparse else _own
        return self._inputs(graph, encode(graph, self.encoder, self.groups))

    def view(self, graph: Graph) -> View:
        groups = graph.groups.codes_among(self.view_groups)
        return View.of(
            _features(graph, self.encoder, self.groups), graph.adjacency, groups, graph.ids
        )

    def _inputs(self, graph: Graph, own: Matrix) -> Inputs:
        degree = (np.log1p(graph.degrees)[:, None] - self.degree_centre) / self.degree_spread / 2
        counts = graph.degrees.clip(1)[:, None].astype(np.float32)
        if self.sparse:
            own.data = _drawn_in(own.data * self.scale[own.indices])
            mean = sp.csr_array(graph.adjacency / counts)
            around = by_rows(lambda rows: largest(mean[rows] @ own, _MOST_AROUND), len(graph))
            parts = [own, around.sorted_indices(), sp.csr_array(degree)]
            matrix = sp.hstack(parts, "csr", np.float32)
        else:
            own = _drawn_in((own - self.centre) * self.scale)
            matrix = np.hstack([own, graph.adjacency @ own / counts, degree], dtype=np.float32)
        return Inputs(matrix, graph.adjacency, partial(self.view, graph))

    def state(self) -> dict[str, Any]:
        return vars(self) | {"encoder": self.encoder.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        state = dict(state, encoder=Encoder.from_state(state["encoder"]))
        reader = cls(**state)
        return replace(reader, groups=tuple(reader.groups), view_groups=tuple(reader.view_groups))


def _features(graph: Graph, encoder: Encoder, groups: tuple[str, ...]) -> Floats | sp.csr_array:
    if not encoder.codings:
        # Papers give such a graph one column for each node. This is a random projection of those.
        signs = np.sign(tie_breaks(graph.ids, _SIGNATURE, 0) + np.log(np.log(2)))
        return np.hstack([signs, _own(graph, encoder, groups)], dtype=np.float32)
    return _thrifty(graph, encoder, groups)


def _thrifty(graph: Graph, encoder: Encoder, groups: tuple[str, ...]) -> Matrix:
    """Sparse, if that is cheaper."""
    if len(encoder.names) <= _WIDE:
        return _own(graph, encoder, groups)
    matrix = _sparse(graph, encoder, groups)
    return matrix if matrix.nnz < _SPARSE * np.prod(matrix.shape) else matrix.toarray()


def _sparse(graph: Graph, encoder: Encoder, groups: tuple[str, ...]) -> sp.csr_array:
    membership = sp.csr_array(one_hot(graph.groups.codes_among(groups), len(groups)))
    return sp.hstack([encoder.encode_sparse(graph.nodes), membership], "csr", np.float32)


def _drawn_in(values: Floats) -> Floats:
    far = np.abs(values) > _REACH
    values[far] = np.sign(values[far]) * (_REACH + np.log1p(np.abs(values[far]) - _REACH))
    return values


def _own(graph: Graph, encoder: Encoder, groups: tuple[str, ...]) -> Floats:
    membership = one_hot(graph.groups.codes_among(groups), len(groups))
    return np.hstack([encoder.encode(graph.nodes), membership], dtype=np.float32)
