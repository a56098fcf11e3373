"""A group-balanced walk generator: the nearest that FairGen can be specified from its paper."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy.sparse as sp
import torch

from evengraph.errors import InputError
from evengraph.generate.columns import ColumnDenoiser, fit_columns, sample_columns
from evengraph.generate.generator import Drawn, Generator, Real
from evengraph.generate.kinds import Kinds, Nodes
from evengraph.generate.layout import Layout
from evengraph.generate.schema import Schema
from evengraph.generate.synthetic import Dial
from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.neighbours import random_neighbours
from evengraph.nn.dots import dots
from evengraph.nn.skip_gram import skip_gram

_WALKS_PER_NODE, _LENGTH = 20, 10
_STRANGERS = 100  # uniform candidates for each node
_SIZE, _STEPS = 64, 300
_NODES_AT_ONCE = 10_000


@dataclass(eq=False, kw_only=True)
class BalancedWalks(Generator):
    """Rewires the real nodes so as to keep each group's structure equally well.

    The method makes only edges. So that no real row is written, columns come from the column
    diffusion, given each node's group, label and degree.
    """

    method: ClassVar[str] = "walks"
    can_save: ClassVar[bool] = False
    cautions: ClassVar[tuple[str, ...]] = (
        "For comparison only, and not for sharing: each node stands for a real one, with its real "
        "group and label and most of its real edges.",
    )

    def check_sampling(self, fairness: float | None, size: int | None) -> None:
        if fairness is not None or size is not None:
            raise InputError(
                "Method 'walks' rewires the real nodes and has no dial. Leave out --size and "
                "--fairness, or use --method fairwire."
            )

    def _fit(
        self, schema: Schema, real: Real, rng: np.random.Generator, device: torch.device
    ) -> None:
        self._real, self._context = real, Kinds.fit(real.nodes).context(real.nodes)
        self._denoiser = ColumnDenoiser(Layout(schema.features), self._context.shape[1]).to(device)
        fit_columns(self._denoiser, real.codes, self._context)
        self._vectors = _walk_vectors(real.graph.adjacency, real.nodes.groups, rng, device)

    def _draw(
        self, size: int, fairness: float | None, rng: np.random.Generator, device: torch.device
    ) -> Drawn:
        chunks = np.array_split(np.arange(size), 1 + size // _NODES_AT_ONCE)
        pairs = np.vstack([self._partners(chunk, rng) for chunk in chunks])
        order = rng.permutation(size)
        nodes = Nodes(*(codes[order] for codes in self._real.nodes))
        codes = sample_columns(self._denoiser.to(device), self._context[order])
        table = self.schema.table(nodes, codes, rng)
        return Drawn(nodes, table, np.argsort(order)[pairs], Dial(None, None))

    def _partners(self, nodes: Ints, rng: np.random.Generator) -> Ints:
        """Half of each node's degree, drawn by softmax without replacement."""
        adjacency = self._real.graph.adjacency
        size, rows = adjacency.shape[0], np.repeat(np.arange(len(nodes)), _STRANGERS)
        ends = rows, rng.integers(size, size=len(rows))
        strangers = sp.csr_array((np.ones(len(rows)), ends), (len(nodes), size))
        row, other = (adjacency[nodes] + strangers).nonzero()
        own = nodes[row]
        keys = dots(self._vectors, own, size + other[:, None])[:, 0] + rng.gumbel(size=len(own))
        order = np.lexsort([np.where(own == other, np.inf, -keys), own])
        rank = np.arange(len(own)) - np.searchsorted(own, own)
        chosen = order[rank < np.ceil(self._real.nodes.degrees[own] / 2)]
        return np.column_stack([own[chosen], other[chosen]])


def _walk_vectors(
    adjacency: sp.csr_array, groups: Ints, rng: np.random.Generator, device: torch.device
) -> Floats:
    """As `skip_gram` gives them, from walks whose first group is uniform."""
    size = adjacency.shape[0]
    start_odds = (groups >= 0) / np.bincount(groups + 1)[groups + 1] + 1e-12
    count = max(_WALKS_PER_NODE * size // _STEPS, 1)

    def walks() -> Ints:
        steps = [rng.choice(size, count, p=start_odds / start_odds.sum())]
        for _ in range(_LENGTH - 1):
            steps.append(random_neighbours(adjacency, steps[-1], rng))
        return np.column_stack(steps)

    return skip_gram(size, walks, window=1, width=_SIZE, steps=_STEPS, device=device)
