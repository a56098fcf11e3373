"""Parts of equal size that each mirror the groups, with few edges between them.

The graph is halved again and again. Each halving lines the nodes up and cuts every group at the
same place, so the balance is exact and only the number of cut edges is a matter of search. The
line comes from the fair spectral embedding (after Kleindessner et al., 2019).
"""

import warnings

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, lobpcg

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.edges import mean_matrix, pairs_of
from evengraph.measure.bases import group_basis

_VECTORS = 3
_EIGEN_STEPS = 60  # a fixed number keeps the time linear, where convergence would not
_SMOOTHING = (8, 8, 4, 4, 4, *[2] * 5, *[1] * 10)  # steps of averaging, round by round


def fair_parts(adjacency: sp.csr_array, groups: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Each node's part, from 0. Parts differ by at most one node, in all and of any group.

    The nodes of unknown group (-1) are spread evenly too.
    """
    strata = np.unique(groups, return_inverse=True)[1]
    dealt = np.sort(strata) * count + np.arange(len(strata)) % count
    quotas = np.bincount(dealt, minlength=(strata.max() + 1) * count).reshape(-1, count)
    return _divided(adjacency.astype(np.float64), strata, quotas, rng)


def cut_edges(adjacency: sp.csr_array, parts: Ints) -> int:
    first, second = parts[pairs_of(adjacency)].T
    return int((first != second).sum())


def _divided(adjacency: sp.csr_array, groups: Ints, quotas: Ints, rng: np.random.Generator) -> Ints:
    """`quotas` holds how many nodes of each group (row) each part (column) gets."""
    parts, half = np.zeros(len(groups), int), quotas.shape[1] // 2
    if half:
        low = _halved(adjacency, groups, quotas[:, :half].sum(axis=1), rng)
        for side, first, own in ((low, 0, quotas[:, :half]), (~low, half, quotas[:, half:])):
            parts[side] = first + _divided(adjacency[side][:, side], groups[side], own, rng)
    return parts


def _halved(adjacency: sp.csr_array, groups: Ints, quota: Ints, rng: np.random.Generator) -> Mask:
    sizes = np.bincount(groups, minlength=len(quota))
    within_quota = np.arange(len(groups)) < np.repeat(sizes.cumsum() - sizes + quota, sizes)
    average = mean_matrix(adjacency)

    def lowest(line: Floats) -> Mask:
        low = np.empty(len(groups), bool)
        low[np.lexsort([line, groups])] = within_quota
        return low

    def cut(low: Mask) -> float:
        return low @ (adjacency @ ~low)

    def smoothed(low: Mask) -> Mask:
        """Nodes move toward their neighbours' side, as far as the quotas allow."""
        tried = [low]
        for steps in _SMOOTHING:
            line = np.where(tried[-1], -1.0, 1.0)
            for _ in range(steps):
                line = average @ line
            tried.append(lowest(line))
        return min(tried, key=cut)

    # Breadth-first order suits what eigenvectors find slowly: long chains, and separate pieces.
    lines = [np.argsort(reverse_cuthill_mckee(adjacency, symmetric_mode=True))]
    lines += list(_embedding(adjacency, groups, rng).T) if adjacency.nnz else []
    starts = (min(lowest(line), lowest(-line), key=cut) for line in lines)
    return min(map(smoothed, starts), key=cut)


def _embedding(adjacency: sp.csr_array, groups: Ints, rng: np.random.Generator) -> Floats:
    """Columns that vary little along edges, and have the same mean in every group."""
    size = len(groups)
    # The mean degree is added to each, or the leading vectors would only mark tiny components.
    roots = np.sqrt(np.diff(adjacency.indptr) + adjacency.nnz / size)[:, None]
    barred = np.linalg.qr(np.hstack([roots, group_basis(groups) / roots])).Q

    def allowed(vectors: Floats) -> Floats:
        return vectors - barred @ (barred.T @ vectors)

    def multiply(vectors: Floats) -> Floats:
        vectors = allowed(vectors.reshape(size, -1))
        return allowed(vectors + adjacency @ (vectors / roots) / roots)

    operator = LinearOperator((size, size), multiply, matmat=multiply, dtype=np.float64)
    start = rng.normal(size=(size, min(_VECTORS, size - 1)))
    with warnings.catch_warnings(action="ignore"):  # it reports that it stopped early
        return lobpcg(operator, start, tol=1e-4, maxiter=_EIGEN_STEPS)[1] / roots
