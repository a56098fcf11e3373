"""Stage one: each node's group, label, circle and degree, from their joint distribution."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from evengraph.generate.values import CROWD
from evengraph.graph.arrays import Floats, Ints


class Nodes(NamedTuple):
    """Codes are -1 where there is no group, label or circle."""

    groups: Ints
    labels: Ints
    circles: Ints
    degrees: Ints


@dataclass(frozen=True, eq=False)
class Kinds:
    """Counts of nodes by kind. Degrees come in bands that each hold ten nodes or more."""

    kinds: Ints  # rows of group, label, circle and band
    counts: Ints
    band_means: Floats  # rounded, so that a hub's own degree cannot be worked out
    band_spreads: Floats

    @classmethod
    def fit(cls, nodes: Nodes) -> Self:
        bands = _bands(nodes.degrees)
        moments = [_moments(nodes.degrees[bands == band]) for band in range(bands.max() + 1)]
        rows = np.column_stack([nodes.groups, nodes.labels, nodes.circles, bands])
        kinds, counts = np.unique(rows, axis=0, return_counts=True)
        return cls(kinds, counts, *np.array(moments).T)

    @property
    def context_size(self) -> int:
        return int((self.kinds[:, :3].max(axis=0) + 1).sum()) + 1

    def context(self, nodes: Nodes) -> Floats:
        """The kinds of these nodes, as the networks read them."""
        tops = self.kinds.max(axis=0)
        marks = [codes[:, None] == np.arange(tops[at] + 1) for at, codes in enumerate(nodes[:3])]
        return np.hstack([*marks, np.log1p(nodes.degrees)[:, None] / 2], dtype=np.float32)

    def sample(self, size: int, rng: np.random.Generator) -> Nodes:
        """Each kind in its own share, as nearly as whole nodes allow."""
        places = (np.arange(size) + rng.random()) * self.counts.sum() / size
        rows = rng.permutation(np.searchsorted(self.counts.cumsum(), places, "right"))
        groups, labels, circles, bands = self.kinds[rows].T
        mean, spread = self.band_means[bands], self.band_spreads[bands]
        drawn = rng.gamma((mean / spread.clip(1e-3)).clip(0.5) ** 2)
        # The draws of a band share its total, so that a few hubs cannot change the edge count.
        drawn *= mean * np.bincount(bands)[bands] / np.bincount(bands, drawn)[bands].clip(1e-9)
        degrees = np.where(spread > 0, np.floor(drawn + rng.random(size)), mean.round())
        return Nodes(groups, labels, circles, degrees.clip(0, size - 1).astype(int))


def _bands(degrees: Ints) -> Ints:
    """Each node's band, counted off from the hubs down. A common degree has one to itself."""
    order = np.argsort(-degrees, kind="stable")
    falling, bands = -degrees[order], np.empty(len(degrees), int)
    start = band = 0
    while start < len(order):
        stop = min(start + CROWD, len(order))
        end_of_tie = int(np.searchsorted(falling, falling[stop - 1], "right"))
        if falling[start] == falling[stop - 1] or end_of_tie - stop < CROWD:
            stop = end_of_tie if len(order) - end_of_tie >= CROWD else len(order)
        bands[order[start:stop]] = band
        start, band = stop, band + 1
    return bands


def _moments(degrees: Ints) -> tuple[float, float]:
    spread = float(f"{degrees.std():.1g}")
    return float(f"{degrees.mean():.2g}" if spread else degrees[0]), spread
