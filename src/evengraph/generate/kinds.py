"""Stage one: each node's group, label and degree, from their joint distribution."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from evengraph.generate.values import CROWD
from evengraph.graph.arrays import Floats, Ints, one_hot


class Nodes(NamedTuple):
    """Codes are -1 where there is no group or label."""

    groups: Ints
    labels: Ints
    degrees: Ints

    def context(self, groups: int, classes: int) -> Floats:
        columns = one_hot(self.groups, groups), one_hot(self.labels, classes)
        return np.column_stack([*columns, np.log1p(self.degrees) / 2]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Kinds:
    """A row for each group, label and range of degrees. Ten or more nodes stand behind a range."""

    groups: Ints
    labels: Ints
    counts: Ints
    mean_degrees: Floats  # rounded, so that a hub's own cannot be worked out
    spreads: Floats

    @classmethod
    def fit(cls, nodes: Nodes) -> Self:
        rows = []
        kind = (nodes.groups + 1) * (nodes.labels.max() + 2) + nodes.labels
        order = np.lexsort([nodes.degrees, kind])
        for members in np.split(order, np.flatnonzero(np.diff(kind[order])) + 1):
            group, label = nodes.groups[members[0]], nodes.labels[members[0]]
            if len(members) < CROWD:
                rows.append((group, label, len(members), *_moments(nodes.degrees)))
                continue
            degrees = nodes.degrees[members]
            rows += [(group, label, len(run), *_moments(run)) for run in _crowds(degrees)]
        return cls(*map(np.array, zip(*rows, strict=True)))

    def sample(self, size: int, rng: np.random.Generator) -> Nodes:
        """Each kind in its own share, as nearly as whole nodes allow."""
        places = (np.arange(size) + rng.random()) * self.counts.sum() / size
        rows = np.searchsorted(self.counts.cumsum(), places, "right")
        mean, spread = self.mean_degrees[rows], self.spreads[rows]
        shape = (mean / spread.clip(1e-3)).clip(0.5) ** 2
        drawn = rng.gamma(shape) / shape
        # The draws of a range share its total, so that a few hubs cannot change the edge count.
        drawn *= mean * np.bincount(rows)[rows] / np.bincount(rows, drawn)[rows].clip(1e-9)
        degrees = np.where(spread > 0, np.floor(drawn + rng.random(size)), mean.round())
        order = rng.permutation(size)
        degrees = degrees.clip(0, size - 1).astype(int)
        return Nodes(self.groups[rows][order], self.labels[rows][order], degrees[order])


def _crowds(degrees: Ints) -> list[Ints]:
    """Cuts sorted degrees into runs of ten or more, from the hubs down and never inside a tie."""
    runs, stop = [], len(degrees)
    while stop:
        start = int(np.searchsorted(degrees, degrees[max(stop - CROWD, 0)]))
        if degrees[start] < degrees[stop - 1] and start < stop - 3 * CROWD:
            start = stop - CROWD  # so a few hubs do not blur a large tie
        start = start if start >= CROWD else 0
        runs.append(degrees[start:stop])
        stop = start
    return runs


def _moments(degrees: Ints) -> tuple[float, float]:
    spread = float(f"{degrees.std():.1g}")
    return float(f"{degrees.mean():.2g}" if spread >= 10 else f"{degrees.mean():.3g}"), spread
