"""FairAug (Kose and Shen, 2023), reconstructed: four steps, each aimed at one source of bias.

Nodes of unknown group are never sampled out, and their edges are left as they are.
"""

import numpy as np
import pandas as pd
import scipy.sparse as sp

from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.edges import adjacency_of
from evengraph.measure.counts import share
from evengraph.measure.structure import group_means
from evengraph.transforms.sides import Sides, degrees_in

KEEP_NODES = 0.25  # φ: the least share kept of a group's nodes without an edge to another group
KEEP_EDGES = 0.5  # the least chance that an edge inside a group stays
KAPPA = 0.0  # edges are added until the mean κ is this low
MASK = 0.2  # the chance of masking a column whose gap between groups is average

_MOST_MASKED = 0.9
_ATTEMPTS = 8  # rounds of drawing; only a graph with most crossing pairs linked needs them all


def sample_nodes(
    adjacency: sp.csr_array, groups: Ints, rng: np.random.Generator, keep_nodes: float = KEEP_NODES
) -> Ints:
    """The rows kept, in order: all with an edge to another group, and as many of the others."""
    pairs, _, across = Sides.of(adjacency, groups)
    kept = (degrees_in(pairs[across], len(groups)) > 0) | (groups < 0)
    boundary = np.bincount(groups[kept & (groups >= 0)], minlength=groups.max() + 1)
    others = rng.permutation(np.flatnonzero(~kept))
    others = others[np.argsort(groups[others], kind="stable")]
    sizes = np.bincount(groups[others], minlength=len(boundary))
    turn = np.arange(len(others)) - (sizes.cumsum() - sizes)[groups[others]]
    quota = np.maximum(boundary, np.ceil(keep_nodes * sizes))
    kept[others[turn < quota[groups[others]]]] = True
    return np.flatnonzero(kept)


def delete_edges(
    adjacency: sp.csr_array, groups: Ints, rng: np.random.Generator, keep_edges: float = KEEP_EDGES
) -> sp.csr_array:
    """Thins the edges inside each group toward the number that leave it."""
    pairs, inside, across = Sides.of(adjacency, groups)
    count = groups.max() + 1
    inward, outward = (degrees_in(groups[pairs[side]], count) for side in (inside, across))
    chances = np.ones(len(pairs))
    chances[inside] = share(outward, inward)[groups[pairs[inside, 0]]].clip(keep_edges, 1)
    return adjacency_of(pairs[rng.random(len(pairs)) < chances], len(groups))


def add_edges(
    adjacency: sp.csr_array,
    groups: Ints,
    rng: np.random.Generator,
    kappa: float = KAPPA,
    most: int | None = None,
) -> sp.csr_array:
    """Adds uniform edges between groups until the mean κ is `kappa`, or `most` have been added.

    `most` defaults to the number of edges that there are.
    """
    size, sizes = len(groups), np.bincount(groups[groups >= 0])
    if np.count_nonzero(sizes) < 2:
        return adjacency
    pairs, inside, across = Sides.of(adjacency, groups)
    new = _crossing_non_edges(pairs[across], groups, len(pairs) if most is None else most, rng)
    own = degrees_in(pairs[inside], size) + 1.0
    degrees = own + degrees_in(pairs[across], size)
    weights = np.where(groups >= 0, own / sizes[groups].clip(1), 0)
    allowed_trace = 1 + kappa * (np.count_nonzero(sizes) - 1)

    # Bisects for the shortest prefix that is enough. `degrees` always counts the first `low`.
    low, high = 0, len(new)
    while low < high:
        middle = (low + high) // 2
        trial = degrees + degrees_in(new[low:middle], size)
        if weights @ (1 / trial) <= allowed_trace + 1e-12:
            high = middle
        else:
            trial[new[middle]] += 1
            low, degrees = middle + 1, trial
    return adjacency_of(np.concatenate([pairs, new[:low]]), size)


def _crossing_non_edges(linked: Ints, groups: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Up to `count` distinct uniform pairs between groups that are not in `linked`."""
    size = len(groups)
    line = np.argsort(groups, kind="stable")[np.count_nonzero(groups < 0) :]
    sizes = np.bincount(groups[line])
    starts, outside = sizes.cumsum() - sizes, len(line) - sizes
    partners = sizes * outside
    wanted = min(len(linked) + count, int(partners.sum()) // 2)
    keys = linked[:, 0].astype(np.int64) * size + linked[:, 1]
    for _ in range(_ATTEMPTS):
        if len(keys) >= wanted:
            break
        group = rng.choice(len(sizes), count + count // 16 + 16, p=partners / partners.sum())
        first, second = starts[group] + rng.integers(sizes[group]), rng.integers(outside[group])
        first, second = line[first], line[second + sizes[group] * (second >= starts[group])]
        drawn = np.minimum(first, second) * size + np.maximum(first, second)
        keys = pd.unique(np.concatenate([keys, drawn]))  # keeps the order of drawing
    return np.column_stack(np.divmod(keys[len(linked) : wanted], size))


def column_gaps(features: Floats, groups: Ints) -> Floats:
    """How far apart the groups' means of each column are, in its standard deviations."""
    known = groups >= 0
    if not known.any():
        return np.zeros(features.shape[1])
    features = features if known.all() else features[known]
    centred = features - features[0]  # a constant column becomes exactly 0
    mean = group_means(np.unique(groups[known], return_inverse=True)[1])
    means = mean.astype(np.result_type(features, np.float32)) @ centred
    return np.nan_to_num(share(np.ptp(means, axis=0), centred.std(axis=0)))


def mask_chances(gaps: Floats, mask: float = MASK) -> Floats:
    relative = gaps / gaps.mean() if gaps.any() else np.ones(len(gaps))
    return np.minimum(_MOST_MASKED, mask * relative)
