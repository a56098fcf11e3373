"""What averaging each node with its neighbours does to the gap between groups, column by column."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from evengraph.graph.arrays import Floats, Ints, Matrix
from evengraph.graph.edges import mean_matrix
from evengraph.measure.counts import share
from evengraph.measure.structure import Structure, group_means

_CELLS_AT_ONCE = 2**23  # so that a wide table is never held in double precision


@dataclass(frozen=True, eq=False)
class AggregationBias:
    """One entry a column. For the two groups of `pair`, `gap` = `delta` + `mixing` + `linking`."""

    pair: tuple[int, int]  # the groups that end up furthest apart
    delta: Floats  # the gap in their own values
    mixing: Floats  # what the share of edges between groups adds
    linking: Floats  # what the choice of neighbours within those shares adds
    gap: Floats
    rho_before: Floats  # the size of the correlation with the groups; 0 for a constant column
    rho: Floats
    bound: float  # the theorem's bound on the sum of rho; NaN unless there are two groups


def measure_aggregation(
    adjacency: sp.csr_array,
    groups: Ints,
    features: Matrix,
    structure: Structure,
    *,
    standardise: bool = True,
) -> AggregationBias:
    average, mean = mean_matrix(adjacency), group_means(groups)
    weights = np.bincount(groups) / len(groups)
    at_once = int(np.clip(_CELLS_AT_ONCE // len(groups), 8, 128))
    blocks, furthest = [], 0.0
    for start in range(0, features.shape[1], at_once):
        own = features[:, start : start + at_once].astype(np.float64)
        own = own.toarray(order="C") if sp.issparse(own) else own
        if standardise:
            own = np.nan_to_num(share(own - own.mean(axis=0), _spread(own)))
        mixed, means = average @ own, mean @ own
        furthest = max(furthest, np.abs(own - means[groups]).max())
        blocks.append((means, mean @ mixed, _spread(own), _spread(mixed)))
    before, after, spread_before, spread_after = map(np.hstack, zip(*blocks, strict=True))

    def correlation(means: Floats, spread: Floats) -> Floats:
        """The correlation ratio: for two groups, the size of Pearson's."""
        return np.nan_to_num(share(np.sqrt(weights @ (means - weights @ means) ** 2), spread))

    distances = np.array([np.abs(after - row).sum(axis=1) for row in after])
    np.fill_diagonal(distances, -1)
    a, b = sorted(divmod(int(distances.argmax()), len(weights)))
    delta, gap = before[a] - before[b], after[a] - after[b]
    mixing = (structure.reach[a] - structure.reach[b]) @ before - delta
    scale = np.nansum(share(np.sqrt(weights[0] * weights[1]), spread_after))
    gamma = np.maximum(structure.gamma1, structure.gamma2)
    return AggregationBias(
        pair=(a, b),
        delta=delta,
        mixing=mixing,
        linking=gap - delta - mixing,
        gap=gap,
        rho_before=correlation(before, spread_before),
        rho=correlation(after, spread_after),
        bound=float(scale * (np.abs(delta).sum() * gamma + 2 * len(groups) * furthest)),
    )


def _spread(columns: Floats) -> Floats:
    """Standard deviations, with rounding error on a constant column taken as 0."""
    spread = columns.std(axis=0)
    return np.where(spread > 1e-9, spread, 0)
