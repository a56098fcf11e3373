"""Each node's own columns as short vectors, on the scale of the training graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp
import torch

from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.features import Encoder
from evengraph.graph.graph import Graph
from evengraph.io.store import State
from evengraph.methods.links.paths import USUAL_ENDS, effort_for
from evengraph.nn.pruning import by_rows, largest

_SAMPLE = 20_000  # rows that the axes are found on
_WIDTHS, _VALUES = (64, 256), 2**26  # a large graph gets narrower vectors
_REACH = 5.0  # standard deviations
_MOST_COLUMNS = 32
MOST_MARKS, _MARKS_FOLLOWED = 64, 24


@dataclass(frozen=True, eq=False)
class Profiles:
    vectors: Floats  # the rows, with rare flags weighing most, along their main axes
    columns: Floats  # the few that are also compared one by one
    filled: Ints  # each row's count of values other than 0
    marks: sp.csr_array | None  # of a wide table, each row's weightiest values, which axes miss

    @cached_property
    def kin(self) -> sp.csr_array:
        """For each node, those that share the most marks with it, the nearest first."""
        assert self.marks is not None
        size = self.marks.shape[0]
        own = largest(self.marks, _MARKS_FOLLOWED)
        holders = largest(self.marks.T.tocsr(), round(USUAL_ENDS * effort_for(size)))
        return by_rows(lambda rows: largest(own[rows] @ holders, USUAL_ENDS), size)


@dataclass(frozen=True, eq=False)
class Profiler:
    encoder: Encoder
    weights: Floats
    centre: Floats
    axes: Floats
    compared: Ints

    @classmethod
    def fit(cls, graph: Graph, rng: np.random.Generator) -> tuple[Self, Profiles]:
        """It reads no edge, so one serves every fold."""
        encoder = Encoder.fit(graph.nodes, graph.feature_columns)
        encoded = encoder.encode_sparse(graph.nodes)
        size, width = encoded.shape
        filled = np.bincount(encoded.indices, minlength=width)
        flags = np.bincount(encoded.indices, encoded.data != 1, width) == 0
        weights = np.where(flags, np.log(size / filled.clip(1)), 1).astype(np.float32)
        sample = _unit_rows(encoded[rng.permutation(size)[:_SAMPLE]], weights)
        centre = sample.mean(axis=0)
        axes = _main_axes(sample, centre, int(np.clip(_VALUES // size, *_WIDTHS)), rng)
        # One flag of a wide table, such as a word, says too little on its own.
        compared = np.flatnonzero(~flags | (width <= _MOST_COLUMNS))[:_MOST_COLUMNS]
        profiler = cls(encoder, weights, centre, axes, compared)
        return profiler, profiler._profiles(encoded)

    def read(self, graph: Graph) -> Profiles:
        return self._profiles(self.encoder.encode_sparse(graph.nodes))

    def _profiles(self, encoded: sp.csr_array) -> Profiles:
        rows = _unit_rows(encoded, self.weights)
        vectors = rows @ self.axes - self.centre @ self.axes
        columns, marks = encoded[:, self.compared].toarray(), None
        if rows.shape[1] > vectors.shape[1]:
            marks = largest(rows.maximum(0), MOST_MARKS).sorted_indices()
        return Profiles(vectors, columns, np.diff(rows.indptr), marks)

    def state(self) -> State:
        return vars(self) | {"encoder": self.encoder.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        state = dict(state, encoder=Encoder.from_state(state["encoder"]))
        return cls(**state)


def _unit_rows(encoded: sp.csr_array, weights: Floats) -> sp.csr_array:
    rows = encoded.copy()
    rows.data = rows.data.clip(-_REACH, _REACH) * weights[rows.indices]
    lengths = np.sqrt(rows.power(2).sum(axis=1)).clip(1e-9)
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    return rows


def _main_axes(rows: sp.csr_array, centre: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Subspace iteration. The rows stay sparse, so their centre is taken off inside the product."""
    if rows.shape[1] <= count:
        return np.eye(rows.shape[1], dtype=np.float32)
    axes = rng.standard_normal((rows.shape[1], count), np.float32)
    for _ in range(4):
        along = rows @ axes - centre @ axes
        axes = torch.linalg.qr(torch.from_numpy(rows.T @ along)).Q.contiguous().numpy()
    return axes
