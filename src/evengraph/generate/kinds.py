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
        bands = np.searchsorted(_band_starts(nodes.degrees), nodes.degrees, "right") - 1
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


def _band_starts(degrees: Ints) -> Ints:
    """The lowest degree of each band, counted off from the hubs down."""
    starts, waiting = [], 0
    values, counts = np.unique(degrees, return_counts=True)
    for value, count in zip(values[::-1], counts[::-1], strict=True):
        waiting += int(count)
        if waiting >= CROWD:
            starts.append(value)
            waiting = 0
    return np.array([values[0], *starts[-2::-1]])


def _moments(degrees: Ints) -> tuple[float, float]:
    spread = float(f"{degrees.std():.1g}")
    return float(f"{degrees.mean():.2g}" if spread >= 10 else f"{degrees.mean():.4g}"), spread
