"""What a scorer sees of each node."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from evengraph.decide.rule import tie_breaks
from evengraph.graph.arrays import Floats, Ints, one_hot
from evengraph.graph.features import Encoder
from evengraph.graph.graph import Graph
from evengraph.methods.view import View

_REACH = 4.0  # standard deviations; values further out are drawn in, in their order
_PRIOR_WEIGHT = 2.0  # as if every node had this many neighbours with the average label
_WIDE, _SPARSE = 100, 0.1  # with more columns and fewer filled cells, a sparse product is cheaper
_SIGNATURE = 128  # columns that stand for the id, on a graph without features


@dataclass(frozen=True, eq=False)
class Inputs:
    """One graph as numbers."""

    matrix: Floats  # own features, the neighbours' means, and degree
    adjacency: sp.csr_array
    view: Callable[[], View]  # for named methods, which read only the features and the edges

    def labelled_neighbours(self, codes: Ints) -> tuple[Ints, Ints]:
        """How many of each node's neighbours have a label, and how many it has in all."""
        return (self.adjacency @ (codes >= 0)).astype(int), np.diff(self.adjacency.indptr)

    def with_labels(self, rows: Ints, codes: Ints, prior: Floats) -> Floats:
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
        own, degrees = _own(graph, encoder, groups), np.log1p(graph.degrees)
        # The root leaves standardised columns alone, and lifts a rare flag only part of the way.
        scale = own.std(axis=0).clip(0.05) ** -0.5
        spread = max(float(degrees.std()), 0.1)
        reader = cls(encoder, groups, scale, own.mean(axis=0), float(degrees.mean()), spread, shown)
        return reader, reader._inputs(graph, own)

    def read(self, graph: Graph) -> Inputs:
        if self.views_only:
            return Inputs(np.empty((len(graph), 0)), graph.adjacency, partial(self.view, graph))
        return self._inputs(graph, _own(graph, self.encoder, self.groups))

    def view(self, graph: Graph) -> View:
        groups = graph.groups.codes_among(self.view_groups)
        return View.of(
            _features(graph, self.encoder, self.groups), graph.adjacency, groups, graph.ids
        )

    def _inputs(self, graph: Graph, own: Floats) -> Inputs:
        own = (own - self.centre) * self.scale
        far = np.abs(own) > _REACH
        own[far] = np.sign(own[far]) * (_REACH + np.log1p(np.abs(own[far]) - _REACH))
        around = graph.adjacency @ own / graph.degrees.clip(1)[:, None].astype(np.float32)
        degree = (np.log1p(graph.degrees) - self.degree_centre) / self.degree_spread
        matrix = np.hstack([own, around, degree[:, None] / 2], dtype=np.float32)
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
    if len(encoder.names) <= _WIDE:
        return _own(graph, encoder, groups)
    membership = sp.csr_array(one_hot(graph.groups.codes_among(groups), len(groups)))
    matrix = sp.hstack([encoder.encode_sparse(graph.nodes), membership], "csr", np.float32)
    return matrix if matrix.nnz < _SPARSE * np.prod(matrix.shape) else matrix.toarray()


def _own(graph: Graph, encoder: Encoder, groups: tuple[str, ...]) -> Floats:
    membership = one_hot(graph.groups.codes_among(groups), len(groups))
    return np.hstack([encoder.encode(graph.nodes), membership], dtype=np.float32)
